"""One transaction on a collection's SQLite file: its tables, its JSON settings and its named blobs."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np
import orjson

from mappings.arrays import Arrays

Cache = dict[str, tuple[object, object]]  # name → (stamp, what was parsed or mapped)
NONE = -1  # no slot, or no score
AMONG = "IN (SELECT value FROM json_each(?))"  # takes a list, through `to_json`


def to_json(value: object) -> str:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode()


class Database:
    """Everything read through one of these belongs to the same moment."""

    def __init__(self, connection: sqlite3.Connection, folder: Path, cache: Cache, frozen: bool = False) -> None:
        """`frozen` promises that nothing is written through it."""
        self.connection, self.folder, self.cache = connection, folder, cache
        self.mapped: Cache = {}  # holds array files open, even if a writer deletes them meanwhile
        self.changed: dict[tuple[str, ...], set[int]] = {}
        self.released = False  # whether some picture's derived data was dropped
        self._meta: dict[str, Any] = {}
        self._loaded: dict[str, Any] | None = {} if frozen else None

    def mark(self, rows: Iterable[int], facets: tuple[str, ...] = ()) -> None:
        """Have the commit publish these rows. `facets` begin the names of all that changed, if it is only those."""
        self.changed.setdefault(facets, set()).update(rows)

    def run(self, sql: str, *parameters: object) -> sqlite3.Cursor:
        return self.connection.execute(sql, parameters)

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self.connection.executemany(sql, rows)

    def value(self, sql: str, *parameters: object) -> Any:
        found = self.run(sql, *parameters).fetchone()
        return found[0] if found else None

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [value for (value,) in self.run(sql, *parameters)]

    def get(self, key: str, default: Any = None) -> Any:
        if key not in self._meta:
            self._meta[key] = orjson.loads(self.value("SELECT value FROM meta WHERE key = ?", key) or "null")
        return default if self._meta[key] is None else self._meta[key]

    def put(self, key: str, value: object) -> None:
        self.run("INSERT OR REPLACE INTO meta VALUES (?, ?)", key, to_json(value))
        self._meta.pop(key, None)

    def advance(self, counter: str) -> int:
        self.put(counter, self.get(counter, 0) + 1)
        return int(self.get(counter))

    def blob_names(self, prefix: str) -> list[str]:
        names = self.run("SELECT name FROM blobs WHERE substr(name, 1, ?) = ? ORDER BY name", len(prefix), prefix)
        return [name.removeprefix(prefix) for (name,) in names]

    def load[Parsed](self, name: str, parse: Callable[[Arrays], Parsed]) -> Parsed | None:
        """A blob's read-only arrays, as `parse` makes them up. Parsed once for as long as the blob stays the same."""
        if self._loaded is not None and name in self._loaded:
            return cast(Parsed, self._loaded[name])
        stamp = self.value("SELECT stamp FROM blobs WHERE name = ?", name)
        if stamp is None:
            return None
        entry = self.cache.get(name)
        if entry is None or entry[0] != stamp:
            entry = self.cache[name] = stamp, parse(_unpack(self.value("SELECT data FROM blobs WHERE name = ?", name)))
        if self._loaded is not None:
            self._loaded[name] = entry[1]
        return cast(Parsed, entry[1])

    def save(self, name: str, arrays: Arrays) -> None:
        self.run("INSERT OR REPLACE INTO blobs VALUES (?, ?, ?)", name, int.from_bytes(os.urandom(7)), _pack(arrays))

    def drop(self, *names: str) -> None:
        self.run(f"DELETE FROM blobs WHERE name {AMONG}", to_json(names))


class Part:
    """The tables of one topic. Its writing methods work only within a Transaction."""

    def __init__(self, db: Database) -> None:
        self._db = db


def _pack(arrays: Arrays) -> bytes:
    """A JSON line of names, types and shapes, then the raw arrays. Unlike .npz, it is read without copying."""
    parts = [json.dumps([(name, array.dtype.str, array.shape) for name, array in arrays.items()]).encode() + b"\n"]
    parts += [array.tobytes() for array in arrays.values()]
    return b"".join(part + bytes(-len(part) % 8) for part in parts)


def _unpack(data: bytes) -> Arrays:
    end, arrays = data.index(b"\n") + 1, {}
    for name, dtype, shape in json.loads(data[:end]):
        start = end + -end % 8
        arrays[name] = np.ndarray(shape, dtype, data, start)
        end = start + arrays[name].nbytes
    return arrays
