"""Snapshots that wait, with their connections, to be used again. Opening one takes as long as a small search."""

import os
import sqlite3
import threading
import weakref
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from indexer.store.snapshot import Snapshot

MAX_SPARES = 16


class Opened(NamedTuple):
    snapshot: Snapshot
    closing: ExitStack
    files: object  # as they were before it was opened
    version: int  # SQLite's, which changes when another connection commits


def state_of(database: Path) -> object:
    """It changes when the files are restored or replaced behind SQLite's back, and in a forked process."""
    try:
        found = [os.stat(f"{database}{suffix}") for suffix in ("", "-wal")]
    except OSError:
        return object()
    return os.getpid(), [(one.st_ino, one.st_size, one.st_mtime_ns, one.st_mode) for one in found]


def begin(snapshot: Snapshot) -> int:
    snapshot._db.run("BEGIN")
    return int(snapshot._db.value("PRAGMA data_version"))


class Spares:
    def __init__(self) -> None:
        self._idle: list[Opened] = []
        self._lock = threading.Lock()
        weakref.finalize(self, _close, self._idle)

    def take(self, files: object) -> Opened | None:
        """One that still shows the present, in a transaction."""
        with self._lock:
            with suppress(sqlite3.Error):  # a new connection will meet it too, and tell it
                if self._idle and (last := self._idle[-1]).files == files and begin(last.snapshot) == last.version:
                    return self._idle.pop()
            _close(self._idle)
        return None

    def put(self, opened: Opened) -> None:
        opened.snapshot._db.run("ROLLBACK")
        with self._lock:
            if len(self._idle) < MAX_SPARES and not opened.snapshot.damaged:
                self._idle.append(opened)
                return
        opened.closing.close()

    def close(self) -> None:
        with self._lock:
            _close(self._idle)


def _close(idle: list[Opened]) -> None:
    while idle:
        idle.pop().closing.close()
