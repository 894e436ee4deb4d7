"""The collection folder: making it, opening it, and transactions on it."""

import os
import shutil
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from indexer.errors import BusyError, PrintroomError
from indexer.store import arrays
from indexer.store.connections import DATABASE, connect, opened, reader
from indexer.store.database import Cache, Database
from indexer.store.families import Pair
from indexer.store.log import Log
from indexer.store.migrations import FORMAT, create, format_of, migrate
from indexer.store.snapshot import Snapshot
from indexer.store.spares import Opened, Spares, begin, state_of
from indexer.store.transaction import Transaction

DOWNLOADS = "iiif"
_WRITING_CACHE = 64_000  # kB: with the default of 2,000, a transaction writes many pages more than once


class Store:
    """Safe to share between threads: each transaction has a connection of its own."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._file = folder, folder / DATABASE
        self._cache: Cache = {}
        self._spares = Spares()

    @property
    def exists(self) -> bool:
        if not self._file.is_file():
            return False
        with reader(self.folder, self._file) as connection:
            return format_of(connection) != 0

    def create(self) -> None:
        """Make the collection, unless it is there already."""
        if self.exists:
            return
        if (self.folder.is_file() or any(self.folder.glob("[!.]*"))) and not self._file.exists():
            raise PrintroomError(f"{self.folder}: holds other files. Name a new or empty folder for the collection.")
        self.folder.mkdir(parents=True, exist_ok=True)
        with self.turn(wait=True), connect(self.folder, self._file, "mode=rwc") as connection:
            create(connection)

    @contextmanager
    def read(self) -> Iterator[Snapshot]:
        """A view that stays the same while writers go on."""
        reading = self._spares.take(files := state_of(self._file)) or self._open(files)
        with ExitStack() as stack:
            stack.enter_context(reading.closing)
            yield reading.snapshot
            stack.pop_all()
        self._spares.put(reading)

    def _open(self, files: object) -> Opened:
        with ExitStack() as stack:
            connection = stack.enter_context(opened(self.folder))
            if format_of(connection) < FORMAT:
                stack.close()
                connection = stack.enter_context(reader(self.folder, self._migrated()))
            for _ in range(3):  # a writer may replace an array before it is mapped
                connection.rollback()
                version = begin(snapshot := Snapshot(Database(connection, self.folder, self._cache, frozen=True)))
                if not snapshot.damaged:
                    break
            stack.callback(snapshot._remembered.clear)  # what it remembers may refer back to it
            return Opened(snapshot, stack.pop_all(), files, version)

    @contextmanager
    def read_log(self) -> Iterator[Log]:
        """The decisions alone, in any format up to ours, with no need for free space or derived data."""
        with opened(self.folder) as connection:
            connection.execute("BEGIN")
            yield Log(Database(connection, self.folder, {}))

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        """All of it is committed and published, or none."""
        self._spares.close()
        with opened(self.folder), connect(self.folder, self._file, "mode=rw") as connection:
            # The log files stay, as those who may only read cannot make them.
            connection.setconfig(sqlite3.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE)
            migrate(connection, self.folder)
            connection.execute(f"PRAGMA cache_size = -{_WRITING_CACHE}")
            connection.execute("BEGIN IMMEDIATE")
            transaction = Transaction(Database(connection, self.folder, self._cache))
            yield transaction
            transaction.commit()
            with suppress(sqlite3.OperationalError):  # it is committed, even if the disk is now full
                connection.executescript("PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Held for the whole of a long job, such as an index run. A second one is refused."""
        from filelock import FileLock, Timeout

        try:
            with opened(self.folder):  # a mistyped folder is refused, and not made
                held = FileLock(self.folder / ".run").acquire(timeout=0.2)
        except Timeout:
            raise BusyError(f"{self.folder}: another run is writing to it. Try again when that ends.") from None
        with held:
            yield

    @contextmanager
    def turn(self, wait: bool) -> Iterator[bool]:
        """The right to write derived data. Without `wait`, False if another has it or is waiting for it."""
        from filelock import FileLock, Timeout

        try:
            with FileLock(self.folder / ".queue").acquire(timeout=-1 if wait else 0.1):
                held = FileLock(self.folder / ".lock").acquire(blocking=wait)
        except Timeout:
            held = None
        if held is None:
            yield False
            return
        with held:
            yield True
            with self.read() as snapshot:
                arrays.sweep(snapshot._db)

    def keep_traced(self, models: tuple[int, ...], found: Mapping[Pair, bytes]) -> None:
        """Unless the collection is read-only, or its models have been fitted anew since this was found."""
        if found:
            with suppress(PrintroomError), self.write() as transaction:
                if transaction.derived.model_ids() == models:
                    transaction.families.save_traced(found)

    def back_up(self, target: Path) -> None:
        """One moment of it, while others go on writing. The copy gets its name only when it is whole."""
        if os.path.lexists(target) or target.is_relative_to(self.folder):
            raise PrintroomError(f"{target}: exists already, or lies within the collection. Name a new folder.")
        target.parent.mkdir(parents=True, exist_ok=True)
        with self.read() as snapshot, TemporaryDirectory(prefix=".printroom-", dir=target.parent) as scratch:
            (draft := Path(scratch, "collection")).mkdir()
            with connect(self.folder, draft / DATABASE, "mode=rwc") as copy:
                snapshot._db.connection.backup(copy)
            arrays.copy_to(snapshot._db, draft)
            if (self.folder / DOWNLOADS).is_dir():
                shutil.copytree(self.folder / DOWNLOADS, draft / DOWNLOADS, ignore_dangling_symlinks=True)
            draft.rename(target)

    def _migrated(self) -> Path:
        """The database in today's format: the collection's own if that can be written, else a temporary copy."""
        with suppress(PrintroomError), self.write():
            return self._file
        stamp = [path.stat().st_mtime_ns for path in (self._file, Path(f"{self._file}-wal")) if path.exists()]
        entry: Any = self._cache.get("migrated")
        if entry is None or entry[0] != stamp:
            entry = stamp, TemporaryDirectory(prefix="printroom-")
            with (
                opened(self.folder) as original,
                connect(self.folder, Path(entry[1].name, DATABASE), "mode=rwc") as connection,
            ):
                original.backup(connection)
                migrate(connection, self.folder)
            self._cache["migrated"] = entry
        return Path(entry[1].name, DATABASE)
