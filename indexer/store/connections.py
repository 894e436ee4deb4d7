"""Connections to a collection's database, and SQLite's failures put as one line that names the folder."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from urllib.parse import quote

from indexer.errors import PrintroomError
from indexer.store import arrays
from indexer.store.migrations import FORMAT, format_of

DATABASE = "collection.sqlite"
TIMEOUT_SECONDS = 120  # that one transaction waits for another
MIN_SQLITE = (3, 35)  # for RETURNING
_REMEDIES = {
    sqlite3.SQLITE_BUSY: "Try again when the other run ends.",
    sqlite3.SQLITE_FULL: arrays.IF_FULL,
    sqlite3.SQLITE_IOERR: arrays.IF_FULL,
    sqlite3.SQLITE_READONLY: "Ask for the right to write there.",
    sqlite3.SQLITE_CANTOPEN: "Check the folder's permissions.",
    sqlite3.SQLITE_CORRUPT: "Restore the collection from a copy.",
    sqlite3.SQLITE_NOTADB: "Restore the collection from a copy.",
}


@contextmanager
def opened(folder: Path) -> Iterator[sqlite3.Connection]:
    absent = PrintroomError(f"{folder}: no collection here. Make one with `printroom index FOLDER`.")
    if not (folder / DATABASE).is_file():
        raise absent
    with reader(folder, folder / DATABASE) as connection:
        if (found := format_of(connection)) == 0:
            raise absent
        if found > FORMAT:
            raise PrintroomError(f"{folder}: has format {found}, from a newer release. Upgrade printroom.")
        yield connection


@contextmanager
def reader(folder: Path, file: Path) -> Iterator[sqlite3.Connection]:
    with ExitStack() as stack:
        connection = stack.enter_context(connect(folder, file, "mode=ro"))
        try:
            format_of(connection)
        except sqlite3.OperationalError:  # the disk is full or read-only, so the log cannot be indexed there
            stack.close()
            log = Path(f"{file}-wal")
            mode = "mode=ro&readonly_shm=1" if log.exists() and log.stat().st_size else "immutable=1"
            connection = stack.enter_context(connect(folder, file, mode))
        yield connection


@contextmanager
def connect(folder: Path, file: Path, mode: str) -> Iterator[sqlite3.Connection]:
    if sqlite3.sqlite_version_info < MIN_SQLITE:
        raise PrintroomError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and printroom needs 3.35. "
            "Install a Python that brings its own, as uv's and conda's do."
        )
    try:
        address = f"file:{quote(os.fsencode(file.as_posix()))}?{mode}"  # `as_uri` would import an HTTP client
        with closing(
            sqlite3.connect(address, timeout=TIMEOUT_SECONDS, isolation_level=None, uri=True, check_same_thread=False)
        ) as connection:
            yield connection
    except sqlite3.DatabaseError as error:
        remedy = _REMEDIES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
        if remedy is None:
            raise
        raise PrintroomError(f"{folder}: {error}. {remedy}") from error
