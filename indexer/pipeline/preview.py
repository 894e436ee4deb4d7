"""Looking ahead: what an index run would change, and whether it would lose too much to go on unasked."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import orjson

from indexer.errors import LossError
from indexer.pipeline.files import list_sources
from indexer.pipeline.illustrations import is_illustrated
from indexer.pipeline.join.catalogues import read_together
from indexer.pipeline.join.plan import Pictures, Plan, has_row, plan_join
from indexer.pipeline.losses import check_loss, is_large
from indexer.pipeline.options import IndexOptions, with_columns
from indexer.pipeline.run import Run, Summary
from indexer.reading.pictures.indexed import Content, contents_of
from indexer.reading.pictures.parts import Part, file_of
from indexer.store import Snapshot
from indexer.store.records import Record
from indexer.store.settings import Settings

if TYPE_CHECKING:
    from indexer.reading.iiif.walk import Walk


def refuse_large_loss(run: Run, settings: Settings, recatalogued: bool) -> None:
    with run.store.read() as snapshot:
        works = snapshot.records.all()
        present = [work.path for work in works if work.state == "present"]
        vanished = is_large(sum(file_of(path) not in run.listing.files for path in present), len(present))
        if works and (vanished or recatalogued):
            _check(_plan(run, settings, snapshot, exact=vanished), works)


def dry_run(run: Run, settings: Settings, options: IndexOptions, walks: dict[str, Walk]) -> Summary:
    """No picture is decoded or fetched, so a new one that will prove unreadable is counted as added."""
    run.listing, wanted = list_sources(settings.sources), 0
    if walks or settings.harvests:
        from indexer.pipeline.harvesting import foresee

        settings, wanted = foresee(run, settings, walks)
    with run.store.read() if run.store.exists else nullcontext() as snapshot:
        works, unreadable = (
            (snapshot.records.all(), snapshot.derived.unreadable()) if snapshot is not None else ([], {})
        )
        spellings = snapshot.spellings if snapshot is not None else {}
        settings, run.catalogues = with_columns(settings, options, spellings, run.catalogues)
        plan = _plan(run, settings, snapshot, exact=True)
    arrivals = [one for one in plan.arrivals if one.digest not in unreadable]
    kept = {work.row for work in works if work.state != "removed"}
    changed = sum(one.row in kept for one in arrivals)
    added = len(arrivals) - changed + wanted
    summary = Summary(
        plan.settings,
        plan.findings,
        len(kept) - len(plan.mergers) - len(plan.recut) + added,
        added,
        changed,
        plan.moved,
    )
    summary.recatalogued, summary.missing = len(plan.recatalogued), plan.missing
    try:
        _check(plan, works)
    except LossError as error:
        summary.would_stop = None if options.allow_loss else str(error)
    return summary


def _check(plan: Plan, works: Sequence[Record]) -> None:
    check_loss(plan.lost_files, sum(work.state == "present" for work in works), "file", "the pictures are in place")
    if plan.lost_rows and plan.settings.catalogue_files:  # to forget the catalogue is to ask for this
        with_row = sum(work.state != "removed" and has_row(orjson.loads(work.catalogue)) for work in works)
        check_loss(plan.lost_rows, with_row, "catalogue row", "the catalogue is whole")


def _plan(run: Run, settings: Settings, snapshot: Snapshot | None, exact: bool) -> Plan:
    """Unless it is `exact`, new files are not read, and so a move looks like a loss and an arrival."""
    files, listing = run.listing.files, replace(run.listing, skipped=dict(run.listing.skipped))
    works, known = (snapshot.records.all(), snapshot.records.files()) if snapshot is not None else ([], {})
    texts, pages = (snapshot.records.texts(), snapshot.pages.amended()) if snapshot is not None else ({}, {})
    digests = {path: file.digest for path, file in known.items() if files.get(file_of(path)) == file[:2]}
    new = sorted(files.keys() - map(file_of, digests))
    books = {part.file for work in works if (part := Part.of(work.path)).page}
    for done, path in enumerate(new):
        if exact:
            run.progress("Checking files", done, len(new))
        found = contents_of(path) if exact or path in books else {path: Content(path)}
        if isinstance(found, str):
            listing.skipped[path] = found
        else:
            digests |= {page: content.digest for page, content in found.items()}
            texts |= {page: content.text for page, content in found.items()}
    run.catalogues = run.catalogues or read_together(list(map(Path, settings.catalogue_files)), settings.chosen_roles)
    pictures = Pictures(listing, digests, texts, is_illustrated(settings, run.store.folder), pages)
    plan = plan_join(settings, run.catalogues, works, pictures)
    plan.findings.skipped |= listing.skipped
    return plan
