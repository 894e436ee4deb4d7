"""Looking ahead: what an index run would change, and whether it would lose too much to go on unasked."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import orjson

from indexer.errors import LossError
from indexer.pipeline.files import list_sources
from indexer.pipeline.join.catalogues import read_together
from indexer.pipeline.join.plan import Plan, has_row, plan_join
from indexer.pipeline.losses import check_loss, is_large
from indexer.pipeline.options import IndexOptions, with_columns
from indexer.pipeline.run import Run, Summary
from indexer.reading.pictures.indexed import digest_of
from indexer.store.labelling import Spellings
from indexer.store.records import File, Record
from indexer.store.settings import Settings

if TYPE_CHECKING:
    from indexer.reading.iiif.walk import Walk


def refuse_large_loss(run: Run, settings: Settings, recatalogued: bool) -> None:
    with run.store.read() as snapshot:
        works = snapshot.records.all()
        present = [work.path for work in works if work.state == "present"]
        vanished = is_large(sum(path not in run.listing.files for path in present), len(present))
        if works and (vanished or recatalogued):
            _check(_plan(run, settings, works, snapshot.records.files(), exact=vanished), works)


def dry_run(run: Run, settings: Settings, options: IndexOptions, walks: dict[str, Walk]) -> Summary:
    """No picture is decoded or fetched, so a new one that will prove unreadable is counted as added."""
    spellings: Spellings = {}
    works, files, unreadable = [], {}, {}
    if run.store.exists:
        with run.store.read() as snapshot:
            spellings, unreadable = snapshot.spellings, snapshot.derived.unreadable()
            works, files = snapshot.records.all(), snapshot.records.files()
    run.listing, wanted = list_sources(settings.sources), 0
    if walks or settings.harvests:
        from indexer.pipeline.harvesting import foresee

        settings, wanted = foresee(run, settings, walks)
    settings, run.catalogues = with_columns(settings, options, spellings, run.catalogues)
    plan = _plan(run, settings, works, files, exact=bool(works))
    arrivals = [one for one in plan.arrivals if one.digest not in unreadable]
    kept = {work.row for work in works if work.state != "removed"}
    changed = sum(one.row in kept for one in arrivals)
    added = len(arrivals) - changed + wanted
    plan.findings.skipped |= run.listing.skipped
    summary = Summary(plan.settings, plan.findings, len(kept) - len(plan.mergers) + added, added, changed, plan.moved)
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


def _plan(run: Run, settings: Settings, works: Sequence[Record], known: Mapping[str, File], exact: bool) -> Plan:
    """Unless it is `exact`, new files are not read, and so a move looks like a loss and an arrival."""
    files = run.listing.files
    digests = {path: known[path].digest for path, facts in files.items() if path in known and known[path][:2] == facts}
    new = [path for path in files if path not in digests]
    for done, path in enumerate(new):
        if exact:
            run.progress("Checking files", done, len(new))
        digests[path] = str(digest_of(path)) if exact else path
    run.catalogues = run.catalogues or read_together(list(map(Path, settings.catalogue_files)), settings.chosen_roles)
    return plan_join(settings, run.catalogues, works, digests, run.listing)
