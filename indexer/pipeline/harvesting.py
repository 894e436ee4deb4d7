"""A IIIF address becomes an ordinary source: a folder of pictures within the collection, with a catalogue.

A file is named after its canvas and appears whole or not at all, so a harvest resumes by skipping what is there.
"""

import csv
import hashlib
import io
import os
from collections.abc import Container, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from indexer.errors import PrintroomError
from indexer.pipeline.files import HARVESTED_CATALOGUE, harvest_folder
from indexer.progress import Progress
from indexer.reading.iiif import FetchError
from indexer.reading.iiif.fetcher import MAX_DOCUMENT_BYTES, Fetcher, Link
from indexer.reading.iiif.images import fetch_picture
from indexer.reading.iiif.manifests import COLUMNS, FILE, IMAGE, MANIFEST
from indexer.reading.iiif.walk import Found, Walk, walk
from indexer.reading.iiif.zones import Zone
from indexer.reading.pictures.folders import PICTURE_SUFFIXES, suffix_of
from indexer.store import Store
from indexer.store.records import Record
from indexer.store.settings import Settings
from mappings.text import fold

CONNECTIONS = 2
MAX_COLUMNS = 200  # further labels share one
_OVERFLOW = "other metadata"
_NAME_DIGITS = 20
Rows = dict[str, dict[str, str]]  # by file name


def survey(addresses: Sequence[str], progress: Progress) -> dict[str, Walk]:
    """Read the manifests at addresses that the user has just named. Nothing is written."""
    walks = {}
    with closing(Fetcher()) as fetcher:
        for url in dict.fromkeys(addresses):
            try:
                walks[url] = walked = walk(fetcher, Link(url, Zone.SPECIAL), progress)
            except FetchError as error:
                raise FetchError(f"{url}: {error}.") from error
            if not walked.found:
                causes = "".join(f" {inner}: {cause}." for inner, cause in list(walked.unread.items())[:1])
                raise FetchError(f"{url}: leads to no pictures.{causes or ' Name a manifest of images.'}")
    return walks


def harvest(
    store: Store, settings: Settings, named: dict[str, Walk], progress: Progress
) -> tuple[Settings, dict[str, str]]:
    """Bring every harvest up to date. Returns the settings with their catalogues, and the cause of each failure."""
    settings = replace(settings, harvests=settings.harvests | {url: int(one.zone) for url, one in named.items()})
    for url in named:
        harvest_folder(store.folder, url).mkdir(parents=True, exist_ok=True)
    with store.write() as transaction:
        works = transaction.records.all()
        transaction.records.update(
            list(_strayed(works, [harvest_folder(store.folder, url) for url in settings.harvests]))
        )
        indexed = {os.path.basename(work.path) for work in works if work.state != "removed"}
        # So that a bare run resumes this one. Options that change existing works wait until they are checked.
        stored = transaction.stored_settings
        transaction.save_settings(
            replace(stored if indexed else settings, harvests=settings.harvests, server=stored.server)
        )
    failures: dict[str, str] = {}
    catalogues = dict(settings.catalogues)
    for url, zone in settings.harvests.items():
        folder = harvest_folder(store.folder, url)
        if not folder.is_dir():  # deleting it is how an address is given up
            continue
        try:
            with ThreadPoolExecutor(CONNECTIONS) as threads, closing(Fetcher()) as fetcher:
                walked = named.get(url) or walk(fetcher, Link(url, Zone(zone)), progress)
                failures |= _download(folder, walked, indexed, fetcher, threads, progress)
        except FetchError as error:
            failures[url] = str(error)
        except OSError as error:
            raise PrintroomError(f"{folder}: cannot be written ({error.strerror}). Mend that, and rerun.") from error
        if (catalogue := folder / HARVESTED_CATALOGUE).exists():
            catalogues[str(folder)] = [*catalogues[str(folder)], str(catalogue)]
    return replace(settings, catalogues=catalogues), failures


def _strayed(works: list[Record], folders: list[Path]) -> Iterator[Record]:
    """When the collection has moved, so have its harvested works, the missing and the removed among them."""
    for folder in folders:
        ending, here = os.path.join("", *folder.parts[-2:], ""), os.path.join(folder, "")
        moved = (work for work in works if ending in work.path and not work.path.startswith(here))
        yield from (work._replace(path=here + os.path.basename(work.path)) for work in moved)


def _download(
    folder: Path,
    walked: Walk,
    indexed: Container[str],
    fetcher: Fetcher,
    threads: ThreadPoolExecutor,
    progress: Progress,
) -> dict[str, str]:
    before, present = _read_rows(folder / HARVESTED_CATALOGUE), set(os.listdir(folder))
    found = {_file_name(one): one for one in walked.found}
    rows = {name: _row(name, one) for name, one in found.items()}
    failures = walked.unread | dict.fromkeys(walked.without_pictures, "has no pictures")

    def download(name: str) -> FetchError | None:
        try:
            _write_whole(folder / name, fetch_picture(fetcher, found[name].canvas, found[name].origin))
        except FetchError as error:
            return error
        return None

    wanted = [name for name, row in rows.items() if name not in present or before.get(name, row)[IMAGE] != row[IMAGE]]
    for done, (name, error) in enumerate(zip(wanted, threads.map(download, wanted), strict=True), 1):
        progress("Downloading pictures", done, len(wanted))
        if error:
            failures[rows[name][IMAGE]] = str(error)
            del rows[name]

    def may_remain(name: str) -> bool:
        return name in found or not walked.listed_all or before.get(name, {}).get(MANIFEST) in walked.unread

    gone = {name for name in present if suffix_of(name) in PICTURE_SUFFIXES and not may_remain(name)}
    kept = present - gone
    # A missing work keeps its row for as long as it is in the collection.
    rows = {name: row for name, row in before.items() if name in indexed or name in kept} | rows
    _write_whole(folder / HARVESTED_CATALOGUE, _table(rows))
    for name in gone:
        (folder / name).unlink()
    return failures


def _file_name(found: Found) -> str:
    """No character of it is the server's choice."""
    canvas = found.canvas
    suffix = "" if canvas.service else suffix_of(canvas.picture.partition("?")[0])
    name = hashlib.sha256(f"{found.manifest} {canvas.key}".encode()).hexdigest()[:_NAME_DIGITS]
    return f"{name}.{suffix if suffix in PICTURE_SUFFIXES else 'jpg'}"


def _row(name: str, found: Found) -> dict[str, str]:
    image = found.origin.to(found.canvas.service or found.canvas.picture).url
    return found.canvas.cells | {FILE: name, MANIFEST: found.manifest, IMAGE: image}


def _read_rows(path: Path) -> Rows:
    if not path.exists():
        return {}
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_BYTES))
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        return {row[FILE]: row for row in csv.DictReader(file) if row.get(FILE) and row.get(IMAGE)}


def _table(rows: Rows) -> bytes:
    """Labels that differ only in case or accents are one column."""
    headings = {fold(column): column for column in (*COLUMNS, _OVERFLOW)}
    column_of: dict[str, str | None] = {}
    table = []
    for row in rows.values():
        cells: dict[str, str] = {}
        for label, cell in row.items():
            if not label or not cell:
                continue
            if label not in column_of:
                if len(headings) < MAX_COLUMNS:
                    headings.setdefault(fold(label), label)
                column = headings.get(fold(label))
                column_of[label] = None if column in COLUMNS and label != column else column
            column = column_of[label] or _OVERFLOW
            cell = cell if column_of[label] else f"{label}: {cell}"
            cells[column] = f"{cells[column]}; {cell}" if column in cells else cell
        table.append(cells)
    filled = {FILE, *(column for cells in table for column in cells)}
    text = io.StringIO()
    writer = csv.DictWriter(text, [column for column in headings.values() if column in filled], quoting=csv.QUOTE_ALL)
    writer.writeheader()
    writer.writerows(table)
    return text.getvalue().encode("utf-8-sig")


def _write_whole(path: Path, content: bytes) -> None:
    partial = path.with_name(f".{path.name}.part")
    with partial.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)
