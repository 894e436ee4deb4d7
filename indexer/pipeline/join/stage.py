"""Bringing the works in line with the files and the catalogue.

Moves, absences and catalogue changes apply at once. New content waits until its picture is described.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from indexer.pipeline.files import harvest_folder, within
from indexer.pipeline.illustrations import is_illustrated
from indexer.pipeline.join.catalogues import read_together
from indexer.pipeline.join.plan import Pictures, plan_join
from indexer.pipeline.join.respelling import renamed_columns, renamed_labels
from indexer.pipeline.run import Run
from indexer.reading.catalogue.columns import Catalogue
from indexer.store import Transaction
from indexer.store.labelling import Spellings
from indexer.store.log import CATALOGUE
from indexer.store.records import Record
from indexer.store.settings import Settings
from indexer.store.vocabulary import key_of


def join_catalogues(run: Run, _: str) -> bool:
    with run.store.read() as snapshot:
        before, works, unopened = snapshot.stored_settings, snapshot.records.all(), snapshot.findings("scan")
        digests = {path: file.digest for path, file in snapshot.records.files().items()}
        listing, illustrated = replace(run.listing, skipped=unopened), is_illustrated(before, run.store.folder)
        pictures = Pictures(listing, digests, snapshot.records.texts(), illustrated, snapshot.pages.amended())
    catalogues = run.catalogues or read_together(list(map(Path, before.catalogue_files)), before.chosen_roles)
    plan = plan_join(before, catalogues, works, pictures)
    run.summary.moved += plan.moved
    run.summary.recatalogued += len(plan.recatalogued)

    with run.store.write() as transaction:
        run.summary.respelt += _log_renamings(transaction, catalogues, plan.spellings, plan.recatalogued)
        for original, copy in plan.mergers:
            transaction.records.merge(copy, into=original)
        transaction.records.update(plan.updates)
        if plan.recut:
            transaction.records.remove([work.row for work in plan.recut], may_return=True)
        abandoned = [*transaction.records.awaited(), *(work.digest for work in plan.recut)]
        transaction.records.expect(plan.arrivals)
        transaction.derived.release(abandoned)
        transaction.save_settings(_without_abandoned_sources(plan.settings, plan.paths, run.store.folder))
        transaction.save_spellings(plan.spellings)
        transaction.save_findings("join", vars(plan.findings))
    return True


def _log_renamings(
    transaction: Transaction,
    catalogues: Sequence[Catalogue],
    spellings: Spellings,
    works: Sequence[tuple[Record, Mapping[str, str]]],
) -> Iterable[str]:
    before, old_spellings = transaction.labelling(), transaction.spellings
    renamed = renamed_columns(before.settings, old_spellings, catalogues)
    for old, labels in old_spellings.items():
        if (new := renamed.get(old, old)) not in spellings:
            continue
        changes: list[tuple[str | None, str]] = [*renamed_labels(before, (old, new), (labels, spellings[new]), works)]
        for label, to in changes + [(None, new)] * (key_of(old) != key_of(new)):
            detail = {"column": old, "label": label, "to": to}
            batch = transaction.log.record("respell", [(None, detail, before.refs("respell", detail))], CATALOGUE)
            yield f"{label or old} is now {to} (batch {batch})"


def _without_abandoned_sources(settings: Settings, paths: Sequence[str], collection: Path) -> Settings:
    """Forget a source once it is gone and all its works have been found elsewhere or removed."""
    kept = [one for one in settings.sources if os.path.exists(one) or any(map(within([one]), paths))]
    harvests = {url: zone for url, zone in settings.harvests.items() if str(harvest_folder(collection, url)) in kept}
    illustrated = [one for one in settings.illustrated if one in harvests or one in kept]
    catalogues = {source: settings.catalogues[source] for source in kept}
    return replace(settings, catalogues=catalogues, harvests=harvests, illustrated=illustrated)
