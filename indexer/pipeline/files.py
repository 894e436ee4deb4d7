"""The files under a collection's sources, and their content hashes. A file is read only if its size or time is new."""

import hashlib
import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import batched, chain
from pathlib import Path

from indexer.pipeline.run import Run
from indexer.pipeline.workers import Workers
from indexer.reading.catalogue.tables import SUFFIXES
from indexer.reading.pictures import size_refusal
from indexer.reading.pictures.folders import Listing, find_pictures, suffix_of
from indexer.reading.pictures.indexed import Content, contents_of
from indexer.reading.pictures.parts import file_of
from indexer.store.folder import DOWNLOADS
from indexer.store.records import File

HARVESTED_CATALOGUE = "catalogue.csv"
_WORTH_A_LOOK = 200_000_000  # bytes: a larger file's header is read first, lest it be hashed only to be refused
_FILES_PER_COMMIT = 500
_FILES_PER_THREAD = 25


def list_sources(sources: Sequence[str]) -> Listing:
    listing = Listing()
    for source in filter(os.path.exists, sources):
        found = find_pictures(Path(source))
        listing.files.update(found.files)
        listing.skipped.update(found.skipped)
        listing.sidecars.update(found.sidecars)
    return replace(listing, files=dict(sorted(listing.files.items())))


def is_address(source: object) -> bool:
    return isinstance(source, str) and source.lower().startswith(("http://", "https://"))


def is_harvested(source: str) -> bool:
    """A IIIF address, or a catalogue whose pictures are addresses."""
    return is_address(source) or (source.lower().endswith(SUFFIXES) and not os.path.isdir(source))


def harvest_folder(collection: Path, address: str) -> Path:
    """Where the pictures of a harvested source are kept."""
    return collection / DOWNLOADS / hashlib.sha256(address.encode(errors="replace")).hexdigest()[:16]


def within(sources: Sequence[str]) -> Callable[[str], bool]:
    """A test of whether a path is one of the sources, or lies under one."""
    starts = tuple(source.rstrip(os.sep) + os.sep for source in sources)
    return lambda path: (path + os.sep).startswith(starts)


def hash_files(run: Run, _: str) -> bool:
    files = run.listing.files
    with run.store.write() as transaction:
        known = transaction.records.files()
        outdated = {path for path, file in known.items() if files.get(file_of(path)) != file[:2]}
        transaction.records.save_files({}, gone=outdated)
    current = set(map(file_of, known.keys() - outdated))
    new = [path for path in files if path not in current]
    large = [path for path in new if files[path][0] > _WORTH_A_LOOK and suffix_of(path) != "pdf"]
    failed = {path: cause for path in large if (cause := size_refusal(Path(path)))}
    books = [path for path in new if suffix_of(path) == "pdf"]
    new = [path for path in new if path not in failed and suffix_of(path) != "pdf"]

    def save(found: Mapping[str, dict[str, Content] | str]) -> None:
        failed.update({path: cause for path, cause in found.items() if isinstance(cause, str)})
        pages = [page for one in found.values() if not isinstance(one, str) for page in one.items()]
        with run.store.write() as transaction:
            transaction.records.save_files({path: File(*files[file_of(path)], one.digest) for path, one in pages})
            transaction.records.save_texts({path: one.text for path, one in pages if one.text})

    with Workers() as workers:  # a damaged PDF may crash its reader
        for done, (path, contents) in enumerate(workers.map(contents_of, books)):
            run.progress("Checking PDFs", done, len(books))
            save({path: contents or "it crashed the decoder"})
    with ThreadPoolExecutor(4) as threads:
        for start in range(0, len(new), _FILES_PER_COMMIT):
            run.progress("Checking files", start, len(new))
            parts = batched(new[start : start + _FILES_PER_COMMIT], _FILES_PER_THREAD, strict=False)
            save(dict(chain.from_iterable(threads.map(lambda part: [(one, contents_of(one)) for one in part], parts))))
    with run.store.write() as transaction:
        transaction.save_findings("scan", run.listing.skipped | failed)
    return not failed
