"""The collection folder: opening it, transactions on it, and the lock that keeps long jobs apart."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from indexer.errors import BusyError, PrintroomError
from indexer.store import arrays
from indexer.store.database import Cache, Database

FORMAT = 1
DATABASE = "collection.sqlite"
_WRITING_CACHE = 64_000  # kB: with the default of 2,000, a transaction writes many pages more than once
TIMEOUT_SECONDS = 120  # seconds that one transaction waits for another


class Store:
    """Safe to share between threads: each transaction has a connection of its own."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._cache: Cache = {}

    @property
    def exists(self) -> bool:
        if not (self.folder / DATABASE).is_file():
            return False
        with self._connected() as connection:
            return _format_of(connection) != 0

    def create(self) -> None:
        """Make the collection, unless it is there already."""
        if self.exists:
            return
        others = self.folder.is_file() or any(self.folder.glob("[!.]*"))
        if others and not (self.folder / DATABASE).exists():
            raise PrintroomError(f"{self.folder}: holds other files. Name a new or empty folder for the collection.")
        self.folder.mkdir(parents=True, exist_ok=True)
        with self._connected() as connection, self._lock():
            if _format_of(connection) == 0:
                connection.execute("PRAGMA journal_mode = WAL")
                schema = Path(__file__).with_name("schema.sql").read_text("utf-8")
                connection.executescript(f"""BEGIN; {schema}
                    INSERT INTO meta VALUES ('uuid', '"{os.urandom(16).hex()}"');
                    PRAGMA user_version = {FORMAT}; COMMIT;""")

    @contextmanager
    def reading(self) -> Iterator[Database]:
        """A view that stays the same while writers go on."""
        with self._opened() as connection:
            connection.execute("PRAGMA query_only = ON")
            yield self._begin_reading(connection)

    @contextmanager
    def writing(self) -> Iterator[Database]:
        """A transaction: all of it is committed, or none."""
        with self._opened() as connection:
            connection.execute(f"PRAGMA cache_size = -{_WRITING_CACHE}")
            connection.execute("BEGIN IMMEDIATE")
            yield Database(connection, self.folder, self._cache)
            connection.execute("COMMIT")

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Held by whoever indexes, annotates or removes. Readers and decisions never wait for it."""
        # An open connection also spares each transaction the checkpoint that the last one to close must make.
        with self._opened(), self._lock():
            yield
            with self.reading() as db:
                arrays.sweep(db)

    def _begin_reading(self, connection: sqlite3.Connection, attempts: int = 3) -> Database:
        connection.execute("BEGIN")
        db = Database(connection, self.folder, self._cache)
        try:
            for name in db.get("arrays", {}):
                arrays.mapped(db, name)
        except FileNotFoundError as error:  # a writer replaced it just now, unless it is really gone
            if attempts == 1:
                raise PrintroomError(f"{error.filename}: is gone. Restore the collection from a copy.") from error
            connection.execute("ROLLBACK")
            return self._begin_reading(connection, attempts - 1)
        return db

    @contextmanager
    def _lock(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        try:
            held = FileLock(self.folder / ".lock").acquire(timeout=0.2)
        except Timeout:
            raise BusyError(f"{self.folder}: another run is writing to it. Try again when that ends.") from None
        with held:
            yield

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        absent = PrintroomError(f"{self.folder}: no collection here. Make one with `printroom index FOLDER`.")
        if not (self.folder / DATABASE).is_file():
            raise absent
        with self._connected() as connection:
            found = _format_of(connection)
            if found == 0:
                raise absent
            if found > FORMAT:
                raise PrintroomError(f"{self.folder}: has format {found}, from a newer release. Upgrade printroom.")
            yield connection

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        # On a read-only disk SQLite cannot make its log files, and must be told that it needs none.
        address = (self.folder / DATABASE).as_uri() + ("" if os.access(self.folder, os.W_OK) else "?immutable=1")
        try:
            with closing(sqlite3.connect(address, TIMEOUT_SECONDS, isolation_level=None, uri=True)) as connection:
                yield connection
        except sqlite3.DatabaseError as error:
            remedy = _REMEDIES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
            if remedy is None:
                raise
            raise PrintroomError(f"{self.folder}: {error}. {remedy}") from error


_REMEDIES = {
    sqlite3.SQLITE_BUSY: "Try again when the other run ends.",
    sqlite3.SQLITE_FULL: "Free some space and run this again; finished work is kept.",
    sqlite3.SQLITE_IOERR: "Check the disk and its free space, and run this again; finished work is kept.",
    sqlite3.SQLITE_READONLY: "Ask for the right to write there.",
    sqlite3.SQLITE_CANTOPEN: "Check the folder's permissions.",
    sqlite3.SQLITE_CORRUPT: "Restore the collection from a copy.",
    sqlite3.SQLITE_NOTADB: "Restore the collection from a copy.",
}


def _format_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])
