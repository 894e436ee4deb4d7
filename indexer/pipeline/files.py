"""The files under a collection's sources, and their content hashes. A file is read only if its size or time is new."""

import hashlib
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from indexer.progress import Progress
from indexer.reading.pictures.folders import find_pictures
from indexer.store.folder import Store

Stats = dict[str, tuple[int, int]]  # path → size, time of modification
DIGEST_DIGITS = 32  # of SHA-256
HARVESTED_CATALOGUE = "catalogue.csv"
_WORTH_A_LOOK = 200_000_000  # bytes: a larger file's header is read first, lest it be hashed only to be refused
_FILES_PER_COMMIT = 500
_FILES_PER_THREAD = 25


def list_sources(sources: Sequence[str]) -> tuple[Stats, dict[str, str]]:
    """The picture files, in order of path, and what was passed over, with the cause."""
    files: Stats = {}
    skipped: dict[str, str] = {}
    for source in filter(os.path.exists, sources):
        listing = find_pictures(Path(source))
        files |= listing.files
        skipped |= listing.skipped
    return dict(sorted(files.items())), skipped


def is_address(source: object) -> bool:
    return isinstance(source, str) and source.lower().startswith(("http://", "https://"))


def harvest_folder(collection: Path, address: str) -> Path:
    """Where the pictures of a IIIF address are kept."""
    return collection / "iiif" / hashlib.sha256(address.encode(errors="replace")).hexdigest()[:16]


def within(sources: Sequence[str]) -> Callable[[str], bool]:
    """A test of whether a path is one of the sources, or lies under one."""
    starts = tuple(source.rstrip(os.sep) + os.sep for source in sources)
    return lambda path: (path + os.sep).startswith(starts)


def digest_of(path: str) -> str | OSError:
    try:
        with open(path, "rb", buffering=0) as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:DIGEST_DIGITS]
    except OSError as error:
        return error


def _size_refusal(path: str) -> str | None:
    from indexer.reading.pictures import size_refusal

    return size_refusal(Path(path))


def hash_files(store: Store, files: Stats, progress: Progress) -> tuple[dict[str, str], dict[str, str]]:
    """Digests by path, and the cause for each file that would not open."""
    with store.writing() as db:
        known = {path: ((size, time), digest) for path, size, time, digest in db.run("SELECT * FROM files")}
        db.run_many("DELETE FROM files WHERE path = ?", [(path,) for path in known.keys() - files.keys()])
    digests = {path: known[path][1] for path, stat in files.items() if path in known and known[path][0] == stat}
    new = [path for path in files if path not in digests]
    failed = {path: cause for path in new if files[path][0] > _WORTH_A_LOOK and (cause := _size_refusal(path))}
    new = [path for path in new if path not in failed]
    with ThreadPoolExecutor(4) as threads:
        for start in range(0, len(new), _FILES_PER_COMMIT):
            progress("Checking files", start, len(new))
            batch = new[start : start + _FILES_PER_COMMIT]
            parts = [batch[at : at + _FILES_PER_THREAD] for at in range(0, len(batch), _FILES_PER_THREAD)]
            for part in threads.map(lambda paths: {path: digest_of(path) for path in paths}, parts):
                digests |= {path: digest for path, digest in part.items() if isinstance(digest, str)}
                failed |= {path: f"{error.strerror}" for path, error in part.items() if isinstance(error, OSError)}
            with store.writing() as db:
                hashed = [(path, *files[path], digests[path]) for path in batch if path in digests]
                db.run_many("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)", hashed)
    return {path: digests[path] for path in files if path in digests}, failed
