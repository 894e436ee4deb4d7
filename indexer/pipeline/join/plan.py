"""What a join would change, worked out without changing anything."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import orjson

from indexer.pipeline.join.catalogues import as_read, cells_by_work
from indexer.pipeline.join.identity import copies_of_removed, identify, moved_by_copying
from indexer.pipeline.run import Findings
from indexer.reading.catalogue.columns import Catalogue
from indexer.reading.pictures.embedded import sidecar_text
from indexer.reading.pictures.folders import Listing
from indexer.store.database import to_json
from indexer.store.labelling import Spellings
from indexer.store.records import Arrival, Record
from indexer.store.settings import Settings
from mappings.fields import EMBEDDED


@dataclass
class Plan:
    settings: Settings
    spellings: Spellings
    findings: Findings
    paths: list[str]  # of all the works that there will be
    mergers: list[tuple[Record, Record]]
    updates: list[Record]
    arrivals: list[Arrival] = field(default_factory=list)
    recatalogued: list[tuple[Record, dict[str, str]]] = field(default_factory=list)
    moved: int = 0
    missing: int = 0  # in all
    lost_files: int = 0
    lost_rows: int = 0


def has_row(cells: Mapping[str, str]) -> bool:
    return not all(column.startswith(EMBEDDED) for column in cells)


def plan_join(
    before: Settings,
    catalogues: Sequence[Catalogue],
    works: Sequence[Record],
    digests: Mapping[str, str],
    listing: Listing,
) -> Plan:
    """`digests` are by path. A file that the `listing` has skipped is not taken for gone."""
    settings, spellings = as_read(before, catalogues)
    work_of = identify(works, digests)
    out = {path: work for path, work in work_of.items() if work.state == "removed" and not work.restored}
    left_out = {*out, *copies_of_removed(works, {path: digests[path] for path in digests.keys() - work_of.keys()})}
    found = {work.row for work in work_of.values()}
    gone = {work.row: work for work in works if work.row not in found and work.state != "removed"}
    in_place = {
        work.row: path for path, work in work_of.items() if work.state != "removed" and work.digest == digests[path]
    }
    deleted = [work for work in gone.values() if work.path not in listing.skipped]
    staying = [work_of[path] for path in in_place.values()]
    mergers = list(moved_by_copying(deleted, staying, settings.roles.get("file")))
    for original, copy in mergers:
        work_of[in_place[copy.row]] = gone.pop(original.row)

    paths, findings = sorted(digests.keys() - left_out), Findings(left_out=sorted(left_out))
    names = [work_of[path].at(path).paths if path in work_of else [path] for path in paths]
    cells = cells_by_work(catalogues, names + [["", *work.paths] for work in gone.values()], settings, findings)
    updates = [work.at(path) for path, work in out.items() if work.path != path]
    plan = Plan(settings, spellings, findings, [*paths, *(work.path for work in gone.values())], mergers, updates)
    for path, work, row in zip(
        [*paths, *[""] * len(gone)], [*map(work_of.get, paths), *gone.values()], cells, strict=True
    ):
        text = to_json(row := row | _beside(path, work, listing, findings))
        if path and (not work or work.state == "removed" or work.digest != digests[path]):
            plan.arrivals.append(Arrival(path, digests[path], work.row if work else None, text))
        if work and work.state != "removed":
            state = "present" if path or work.path in listing.skipped else "missing"
            plan.missing += state == "missing"
            if (work.path, work.state, work.catalogue) != (path or work.path, state, text):
                updates.append(work.at(path or work.path)._replace(state=state, catalogue=text))
                plan.moved += path not in ("", work.path)
                plan.lost_files += (work.state, state) == ("present", "missing")
                plan.lost_rows += not has_row(row) and has_row(orjson.loads(work.catalogue))
                plan.recatalogued += [(work, row)] * (text != work.catalogue)
    return plan


def _beside(path: str, work: Record | None, listing: Listing, findings: Findings) -> dict[str, str]:
    """The cells from a picture's sidecar. Where that cannot be read, or the picture is away, they stay as they were."""
    if path and path not in listing.sidecars:
        return {}
    if path:
        sidecar, *_ = listing.sidecars[path]
        try:
            return {EMBEDDED + name: text for name, text in sidecar_text(sidecar).items()}
        except ValueError as error:
            findings.skipped[sidecar] = str(error)
    cells = orjson.loads(work.catalogue) if work else {}
    return {column: cell for column, cell in cells.items() if column.startswith(EMBEDDED)}
