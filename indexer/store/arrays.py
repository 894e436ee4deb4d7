"""Large arrays as raw files that readers memory-map.

A file is appended to with ordinary writes and synced, and only then is its row count committed; bytes past that
count belong to a run that died, and are written over. Nothing is written through a mapping, where a full disk
would kill the process.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from indexer.errors import PrintroomError
from indexer.store.database import Database

if TYPE_CHECKING:
    from numpy.typing import NDArray

FOLDER = "arrays"


def mapped(db: Database, name: str) -> "NDArray[Any] | None":
    header = db.get("arrays", {}).get(name)
    if header is None:
        return None
    stamp = header["file"], header["shape"][0]
    entry = db.mapped.get(name) or db.cache.get(f"arrays/{name}")
    if entry is None or entry[0] != stamp:
        entry = stamp, _map(db, header)
    db.mapped[name] = db.cache[f"arrays/{name}"] = entry
    return cast("NDArray[Any]", entry[1])


def _map(db: Database, header: dict[str, Any]) -> "NDArray[Any]":
    if 0 in header["shape"]:
        return np.zeros(header["shape"], header["dtype"])
    return np.asarray(np.memmap(db.folder / FOLDER / header["file"], header["dtype"], "r", shape=header["shape"]))


def append(db: Database, name: str, rows: "NDArray[Any]") -> None:
    headers = db.get("arrays", {})
    header = headers.get(name) or {
        "file": f"{name}-{os.urandom(6).hex()}.bin",
        "dtype": rows.dtype.str,
        "shape": [0, *rows.shape[1:]],
    }
    count, *row_shape = header["shape"]
    path = db.folder / FOLDER / header["file"]
    try:
        _write(path, count, rows)
    except OSError as error:
        remedy = "Check the disk and its free space, and run this again; finished work is kept."
        raise PrintroomError(f"{path}: {error.strerror}. {remedy}") from error
    db.put("arrays", {**headers, name: {**header, "shape": [count + len(rows), *row_shape]}})


def _write(path: Path, start: int, rows: "NDArray[Any]") -> None:
    path.parent.mkdir(exist_ok=True)
    path.touch()
    with path.open("r+b") as file:
        file.seek(start * rows[:1].nbytes)
        file.write(np.ascontiguousarray(rows).data)
        file.flush()
        os.fsync(file.fileno())
    if start == 0 and os.name == "posix":  # a new file's name must survive a power cut too
        descriptor = os.open(path.parent, os.O_RDONLY)
        os.fsync(descriptor)
        os.close(descriptor)


def discard(db: Database, name: str) -> None:
    """The next append starts a new file; the old one serves current readers until it is swept."""
    db.put("arrays", {other: header for other, header in db.get("arrays", {}).items() if other != name})


def sweep(db: Database) -> None:
    """Delete the files that nothing refers to. Only the holder of the writer's lock may."""
    in_use = {header["file"] for header in db.get("arrays", {}).values()}
    for path in (db.folder / FOLDER).glob("*.bin"):
        if path.name not in in_use:
            with suppress(PermissionError):  # Windows keeps a file that a reader has mapped
                path.unlink()
