"""A IIIF address, or a catalogue of addresses, becomes an ordinary source: a folder within the collection.

A file is named after its canvas or its address, and appears whole or not at all, so a harvest resumes by skipping what
is there.
"""

import csv
import hashlib
import io
import os
from collections.abc import Container, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from indexer.errors import PrintroomError
from indexer.pipeline.files import HARVESTED_CATALOGUE, harvest_folder, is_address
from indexer.pipeline.losses import check_loss
from indexer.pipeline.run import Run
from indexer.progress import Progress
from indexer.reading.catalogue.columns import read_catalogue
from indexer.reading.catalogue.headings import NAME_DIGITS, download_name
from indexer.reading.iiif import FetchError
from indexer.reading.iiif.fetcher import MAX_DOCUMENT_BYTES, Fetcher, Link
from indexer.reading.iiif.images import fetch_picture
from indexer.reading.iiif.manifests import COLUMNS, FILE, IMAGE, MANIFEST, Canvas
from indexer.reading.iiif.walk import Found, Walk, walk
from indexer.reading.iiif.zones import Zone
from indexer.reading.pictures.folders import PICTURE_SUFFIXES, suffix_of
from indexer.reading.pictures.parts import file_of
from indexer.store import Store
from indexer.store.records import Record
from indexer.store.settings import Settings
from mappings.text import fold

CONNECTIONS = 2
MAX_COLUMNS = 200  # further labels share one
_OVERFLOW = "other metadata"
Rows = dict[str, dict[str, str]]  # by file name


def survey(sources: Sequence[str], progress: Progress, settings: Settings) -> dict[str, Walk]:
    """Read the manifests or catalogues that the user has just named. Nothing is written."""
    walks = {}
    with closing(Fetcher(settings.fetch_from)) as fetcher:
        for url in dict.fromkeys(sources):
            try:
                walks[url] = walked = _walk(fetcher, url, Zone.SPECIAL, settings.chosen_roles, progress)
            except FetchError as error:
                raise FetchError(f"{url}: {error}.") from error
            if not walked.found:
                causes = "".join(f" {inner}: {cause}." for inner, cause in list(walked.unread.items())[:1])
                remedy = "a manifest of images" if is_address(url) else "their folder, and this file with --catalogue"
                raise FetchError(f"{url}: leads to no pictures.{causes or f' Name {remedy}.'}")
    return walks


def harvest(
    store: Store, settings: Settings, named: dict[str, Walk], progress: Progress, allow_loss: bool
) -> tuple[Settings, dict[str, str]]:
    """Bring every harvest up to date. Returns the settings with their catalogues, and the cause of each failure."""
    settings = _with_harvests(settings, named)
    failures: dict[str, str] = {}
    changes = list(_changes(store.folder, settings, named, progress, failures))
    for change in () if allow_loss else changes:
        check_loss(len(change.gone), len(change.present), "file", f"{change.source} is whole")
    for change in changes:
        change.folder.mkdir(parents=True, exist_ok=True)
    with store.write() as transaction:
        works = transaction.records.all()
        transaction.records.update(
            list(_strayed(works, [harvest_folder(store.folder, url) for url in settings.harvests]))
        )
        indexed = {os.path.basename(file_of(work.path)) for work in works if work.state != "removed"}
        # So that a bare run resumes this one. Options that change existing works wait until they are checked.
        stored = (
            transaction.stored_settings if indexed else replace(settings, server=transaction.stored_settings.server)
        )
        transaction.save_settings(
            replace(
                stored, harvests=settings.harvests, illustrated=settings.illustrated, fetch_from=settings.fetch_from
            )
        )
    for change in changes:
        try:
            with ThreadPoolExecutor(CONNECTIONS) as threads, closing(Fetcher(settings.fetch_from)) as fetcher:
                failures |= _download(change, indexed, fetcher, threads, progress)
        except OSError as error:
            cause = f"cannot be written ({error.strerror})"
            raise PrintroomError(f"{change.folder}: {cause}. Mend that, and rerun.") from error
    return _with_catalogues(store.folder, settings, named), failures


def foresee(run: Run, settings: Settings, named: dict[str, Walk]) -> tuple[Settings, int]:
    """For a dry run: takes what would be deleted from its listing, and counts the new pictures."""
    settings, new = _with_harvests(settings, named), 0
    for change in _changes(run.store.folder, settings, named, run.progress, run.listing.skipped):
        new += len(change.found.keys() - change.present)
        for name in change.gone:
            run.listing.files.pop(str(change.folder / name), None)
    return _with_catalogues(run.store.folder, settings, named), new


@dataclass(frozen=True)
class _Change:
    source: str
    folder: Path
    found: dict[str, Found]  # by file name
    before: Rows
    present: set[str]
    gone: set[str]


def _with_harvests(settings: Settings, named: dict[str, Walk]) -> Settings:
    return replace(settings, harvests=settings.harvests | {url: int(one.zone) for url, one in named.items()})


def _with_catalogues(collection: Path, settings: Settings, named: Container[str]) -> Settings:
    catalogues = dict(settings.catalogues)
    for source in settings.harvests:
        folder = harvest_folder(collection, source)
        own = str(folder / HARVESTED_CATALOGUE) if is_address(source) else source
        if (folder.is_dir() or source in named) and os.path.exists(own):
            catalogues[str(folder)] = list(dict.fromkeys([*catalogues[str(folder)], own]))
    return replace(settings, catalogues=catalogues)


def _walk(fetcher: Fetcher, source: str, zone: Zone, roles: Mapping[str, str], progress: Progress) -> Walk:
    if is_address(source):
        return walk(fetcher, Link(source, zone), progress)
    # The file may have come from anywhere, so it is trusted no more than a public server.
    catalogue, origin = read_catalogue(Path(source), roles), Link("", Zone.PUBLIC)
    addresses = dict.fromkeys(address for row in catalogue.rows for address in catalogue.addresses_in(row))
    return Walk(Zone.PUBLIC, [Found(Canvas(one, one, "", {}), source, origin) for one in addresses])


def _changes(
    collection: Path, settings: Settings, named: dict[str, Walk], progress: Progress, failures: dict[str, str]
) -> Iterator[_Change]:
    for source, zone in settings.harvests.items():
        folder = harvest_folder(collection, source)
        if source not in named and not folder.is_dir():  # deleting it is how an address is given up
            continue
        try:
            with closing(Fetcher(settings.fetch_from)) as fetcher:
                walked = named.get(source) or _walk(fetcher, source, Zone(zone), settings.chosen_roles, progress)
        except FetchError as error:
            failures[source] = str(error)
            continue
        failures |= walked.unread | dict.fromkeys(walked.without_pictures, "has no pictures")
        if not (walked.found or walked.unread or walked.without_pictures):
            failures[source] = "lists nothing"
        before, doubtful = _read_rows(folder / HARVESTED_CATALOGUE), {*walked.unread, *walked.without_pictures}
        found = {_file_name(one): one for one in walked.found}
        present = {path.name for path in folder.glob("*") if suffix_of(path.name) in PICTURE_SUFFIXES}
        unlisted = present - found.keys() if walked.listed_all else ()
        gone = {name for name in unlisted if before.get(name, {}).get(MANIFEST) not in doubtful}
        yield _Change(source, folder, found, before, present, gone)


def _strayed(works: list[Record], folders: list[Path]) -> Iterator[Record]:
    """When the collection has moved, so have its harvested works, the missing and the removed among them."""
    for folder in folders:
        ending, here = os.path.join("", *folder.parts[-2:], ""), os.path.join(folder, "")
        moved = (work for work in works if ending in work.path and not work.path.startswith(here))
        yield from (work._replace(path=here + work.path.rpartition(ending)[2]) for work in moved)


def _download(
    change: _Change, indexed: Container[str], fetcher: Fetcher, threads: ThreadPoolExecutor, progress: Progress
) -> dict[str, str]:
    folder, found, before, present = change.folder, change.found, change.before, change.present
    rows, failures = {name: _row(name, one) for name, one in found.items()}, {}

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

    if is_address(change.source):
        kept = present - change.gone
        # A missing work keeps its row for as long as it is in the collection.
        rows = {name: row for name, row in before.items() if name in indexed or name in kept} | rows
        _write_whole(folder / HARVESTED_CATALOGUE, _table(rows))
    for name in change.gone:
        (folder / name).unlink()
    return failures


def _file_name(found: Found) -> str:
    """No character of it is the server's choice."""
    canvas = found.canvas
    if not is_address(found.manifest):
        return download_name(canvas.picture)
    suffix = "" if canvas.service else suffix_of(canvas.picture.partition("?")[0])
    name = hashlib.sha256(f"{found.manifest} {canvas.key}".encode()).hexdigest()[:NAME_DIGITS]
    return f"{name}.{suffix if suffix in PICTURE_SUFFIXES else 'jpg'}"


def _row(name: str, found: Found) -> dict[str, str]:
    image = found.origin.to(found.canvas.service or found.canvas.picture).url
    image += f"#rotation={found.canvas.rotation}" * bool(found.canvas.rotation)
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
