"""Bringing the works in line with the files and the catalogue.

Moves, absences and catalogue changes apply at once. New content waits until its picture is described.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from indexer.pipeline.files import harvest_folder, within
from indexer.pipeline.join.catalogues import cells_by_work, columns_of, infer_column, read_together
from indexer.pipeline.join.identity import copies_of_removed, identify, moved_by_copying
from indexer.pipeline.join.respelling import renamed_columns, renamed_labels
from indexer.pipeline.run import Findings, Run
from indexer.reading.catalogue.columns import Catalogue
from indexer.store import Transaction
from indexer.store.database import to_json
from indexer.store.labelling import Spellings
from indexer.store.log import CATALOGUE
from indexer.store.records import Arrival, Record
from indexer.store.settings import Settings
from indexer.store.vocabulary import key_of


def join_catalogues(run: Run, _: str) -> bool:
    with run.store.read() as snapshot:
        before, works, unopened = snapshot.stored_settings, snapshot.records.all(), snapshot.findings("scan")
        digests = {path: file.digest for path, file in snapshot.records.files().items()}
    catalogues = run.catalogues or read_together(list(map(Path, before.catalogue_files)), before.chosen_roles)
    inferred = {column: infer_column(catalogues, column, how) for column, how in before.chosen_labels.items()}
    roles = {role: column for one in catalogues for role, column in one.roles.items()}
    labels = {column: how for column, (how, _) in inferred.items()}
    spellings = {column: usual for column, (_, usual) in inferred.items()}
    settings = replace(before, columns=columns_of(catalogues), roles=roles, labels=labels)

    work_of = identify(works, digests)
    out = {path: work for path, work in work_of.items() if work.state == "removed" and not work.restored}
    left_out = {*out, *copies_of_removed(works, {path: digests[path] for path in digests.keys() - work_of.keys()})}
    found = {work.row for work in work_of.values()}
    gone = {work.row: work for work in works if work.row not in found and work.state != "removed"}
    in_place = {
        work.row: path for path, work in work_of.items() if work.state != "removed" and work.digest == digests[path]
    }
    deleted = [work for work in gone.values() if work.path not in unopened]
    mergers = list(moved_by_copying(deleted, [work_of[path] for path in in_place.values()], roles.get("file")))
    for original, copy in mergers:
        work_of[in_place[copy.row]] = gone.pop(original.row)

    paths, findings = sorted(digests.keys() - left_out), Findings(left_out=sorted(left_out))
    names = [work_of[path].at(path).paths if path in work_of else [path] for path in paths]
    cells = cells_by_work(catalogues, names + [["", *work.paths] for work in gone.values()], settings, findings)
    updates, arrivals, recatalogued = [work.at(path) for path, work in out.items() if work.path != path], [], []
    for path, work, row in zip(
        [*paths, *[""] * len(gone)], [*map(work_of.get, paths), *gone.values()], cells, strict=True
    ):
        text = to_json(row)
        if path and (not work or work.state == "removed" or work.digest != digests[path]):
            arrivals.append(Arrival(path, digests[path], work.row if work else None, text))
        if work and work.state != "removed":
            state = "present" if path or work.path in unopened else "missing"
            if (work.path, work.state, work.catalogue) != (path or work.path, state, text):
                updates.append(work.at(path or work.path)._replace(state=state, catalogue=text))
                run.summary.moved += path not in ("", work.path)
                recatalogued += [(work, row)] * (text != work.catalogue)
    run.summary.recatalogued += len(recatalogued)

    with run.store.write() as transaction:
        run.summary.respelt += _log_renamings(transaction, catalogues, spellings, recatalogued)
        for original, copy in mergers:
            transaction.records.merge(copy, into=original)
        transaction.records.update(updates)
        abandoned = transaction.records.awaited()
        transaction.records.expect(arrivals)
        transaction.derived.release(abandoned)
        held = [*paths, *(work.path for work in gone.values())]
        transaction.save_settings(_without_abandoned_sources(settings, held, run.store.folder))
        transaction.save_spellings(spellings)
        transaction.save_findings("join", vars(findings))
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
    return replace(settings, catalogues={source: settings.catalogues[source] for source in kept}, harvests=harvests)
