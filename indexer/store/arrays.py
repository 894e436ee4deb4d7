"""Large arrays as raw files that readers memory-map.

A file is appended to with ordinary writes and synced, and only then is its row count committed; bytes past that
count belong to a run that died, and are written over. Nothing is written through a mapping, where a full disk
would kill the process.
"""

import os
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from indexer.errors import PrintroomError
from indexer.store.database import Database

if TYPE_CHECKING:
    from numpy.typing import NDArray

Header = dict[str, Any]
FOLDER = "arrays"
IF_FULL = "Check the disk and its free space, and run this again; finished work is kept."


def mapped(db: Database, name: str) -> NDArray[Any] | None:
    """None if there is no such array, or if its file is gone or cut short."""
    header = db.get("arrays", {}).get(name)
    if header is None:
        return None
    stamp = header["file"], header["shape"][0]
    entry = db.mapped.get(name) or db.cache.get(f"arrays/{name}")
    if entry is None or entry[0] != stamp:
        try:
            entry = stamp, _map(db, header)
        except FileNotFoundError, ValueError:
            return None
    db.mapped[name] = db.cache[f"arrays/{name}"] = entry
    return cast("NDArray[Any]", entry[1])


def _map(db: Database, header: Header) -> NDArray[Any]:
    if 0 in header["shape"]:
        return np.zeros(header["shape"], header["dtype"])
    return np.asarray(np.memmap(db.folder / FOLDER / header["file"], header["dtype"], "r", shape=header["shape"]))


def append(db: Database, name: str, rows: NDArray[Any]) -> None:
    adopt(db, {name: written(db, name, [rows], appended=True)})


def written(db: Database, name: str, blocks: Iterable[NDArray[Any]], appended: bool = False) -> Header:
    """A new file, or a longer one, that counts only once it is adopted. This keeps no other transaction waiting."""
    header: Header = db.get("arrays", {}).get(name, {}) if appended else {}
    for rows in map(np.ascontiguousarray, blocks):
        new = {"file": f"{name.rstrip('+')}-{os.urandom(6).hex()}.bin", "dtype": rows.dtype.str, "checksum": 0}
        header = header or new | {"shape": [0, *rows.shape[1:]]}
        count, *row_shape = header["shape"]
        path = db.folder / FOLDER / header["file"]
        try:
            _write(path, count, rows)
        except OSError as error:
            raise PrintroomError(f"{path}: {error.strerror}. {IF_FULL}") from error
        header = header | {"shape": [count + len(rows), *row_shape], "modified": path.stat().st_mtime_ns}
        if "checksum" in header:
            header["checksum"] = zlib.crc32(rows, header["checksum"])
    return header


def adopt(db: Database, headers: Mapping[str, Header]) -> None:
    """An empty header discards the array."""
    db.put("arrays", {name: header for name, header in {**db.get("arrays", {}), **headers}.items() if header})


def spilled(folder: Path, array: NDArray[Any]) -> NDArray[Any]:
    """An equal array in a file without a name, which the system keeps in memory only while there is room."""
    try:
        with TemporaryFile(dir=folder if os.access(folder, os.W_OK) else None) as file:
            file.write(np.ascontiguousarray(array).data)
            file.flush()
            return np.asarray(np.memmap(file, array.dtype, "r", shape=array.shape))
    except OSError as error:
        raise PrintroomError(f"{folder}: {error.strerror}. {IF_FULL}") from error


def verify(db: Database) -> list[str]:
    """The arrays that are gone or altered. One is read only if its file's time is not that of our last write."""
    headers, damaged = dict(db.get("arrays", {})), []
    for name, header in headers.items():
        try:
            content, modified = _map(db, header), (db.folder / FOLDER / header["file"]).stat().st_mtime_ns
        except FileNotFoundError, ValueError:
            damaged.append(name)
            continue
        if modified != header.get("modified"):
            checksum = zlib.crc32(content)
            damaged += [name] * (checksum != header.get("checksum", checksum))  # format 1 kept none
            headers[name] = header | {"modified": modified, "checksum": checksum}
    if headers != db.get("arrays", {}):
        db.put("arrays", headers)
    return damaged


def _write(path: Path, start: int, rows: NDArray[Any]) -> None:
    path.parent.mkdir(exist_ok=True)
    path.touch()
    with path.open("r+b") as file:
        file.seek(start * rows[:1].nbytes)
        file.write(rows.data if rows.size else b"")
        file.flush()
        os.fsync(file.fileno())
    if start == 0 and os.name == "posix":  # a new file's name must survive a power cut too
        descriptor = os.open(path.parent, os.O_RDONLY)
        os.fsync(descriptor)
        os.close(descriptor)


def discard(db: Database, *names: str) -> None:
    """The next append starts a new file; the old one serves current readers until it is swept."""
    adopt(db, {name: {} for name in names})


def sweep(db: Database) -> None:
    """Delete the files that nothing refers to. Only the holder of the writer's lock may."""
    in_use = {header["file"] for header in db.get("arrays", {}).values()}
    for path in (db.folder / FOLDER).glob("*.bin"):
        if path.name not in in_use:
            with suppress(PermissionError):  # Windows keeps a file that a reader has mapped
                path.unlink()


def copy_to(db: Database, folder: Path) -> None:
    """As much of each as this moment has, from mappings that outlast a writer's sweeping."""
    for name, header in db.get("arrays", {}).items():
        if (array := mapped(db, name)) is not None:
            _write(folder / FOLDER / header["file"], 0, array)
