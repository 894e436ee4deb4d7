"""What a join would change, worked out without changing anything."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import orjson

from indexer.pipeline.illustrations import cut_out
from indexer.pipeline.join.catalogues import as_read, cells_by_work
from indexer.pipeline.join.identity import copies_of_removed, identify, moved_by_copying
from indexer.pipeline.run import Findings
from indexer.reading.catalogue.columns import Catalogue
from indexer.reading.pictures.embedded import sidecar_text
from indexer.reading.pictures.folders import Listing
from indexer.reading.pictures.parts import Part, file_of
from indexer.store.database import to_json
from indexer.store.labelling import Spellings
from indexer.store.pages import Page
from indexer.store.records import Arrival, Record
from indexer.store.settings import Settings
from mappings.fields import EMBEDDED, OBJECT


@dataclass
class Plan:
    settings: Settings
    spellings: Spellings
    findings: Findings
    paths: list[str]  # of all the works that there will be
    mergers: list[tuple[Record, Record]]
    updates: list[Record]
    recut: list[Record]
    arrivals: list[Arrival] = field(default_factory=list)
    recatalogued: list[tuple[Record, dict[str, str]]] = field(default_factory=list)
    moved: int = 0
    missing: int = 0  # in all
    lost_files: int = 0
    lost_rows: int = 0


class Pictures(NamedTuple):
    """What the sources hold. A file that the `listing` has skipped is not taken for gone."""

    listing: Listing
    digests: Mapping[str, str]  # by the path of each file or page
    texts: Mapping[str, str]
    is_illustrated: Callable[[str], bool]
    pages: Mapping[str, Page]


def has_row(cells: Mapping[str, str]) -> bool:
    return not all(column.startswith(EMBEDDED) or column == OBJECT for column in cells)


def plan_join(
    before: Settings,
    catalogues: Sequence[Catalogue],
    works: Sequence[Record],
    pictures: Pictures,
) -> Plan:
    settings, spellings = as_read(before, catalogues)
    listing, (digests, waiting) = pictures.listing, cut_out(pictures.digests, pictures.is_illustrated, pictures.pages)

    def is_unopened(work: Record) -> bool:
        return file_of(work.path) in listing.skipped or Part.of(work.path).whole in waiting

    work_of = identify(works, digests)
    out = {path: work for path, work in work_of.items() if work.state == "removed" and not work.restored}
    left_out = {*out, *copies_of_removed(works, {path: digests[path] for path in digests.keys() - work_of.keys()})}
    found = {work.row for work in work_of.values()}
    gone = {work.row: work for work in works if work.row not in found and work.state != "removed"}
    # A page gives way to its illustrations, and an illustration to a decision on its box.
    recut = [
        gone.pop(row)
        for row, work in list(gone.items())
        if Part.of(work.path).whole in pictures.digests and not is_unopened(work)
    ]
    in_place = {
        work.row: path for path, work in work_of.items() if work.state != "removed" and work.digest == digests[path]
    }
    deleted = [work for work in gone.values() if not is_unopened(work)]
    staying = [work_of[path] for path in in_place.values()]
    mergers = list(moved_by_copying(deleted, staying, settings.roles.get("file")))
    for original, copy in mergers:
        work_of[in_place[copy.row]] = gone.pop(original.row)

    paths, findings = sorted(digests.keys() - left_out), Findings(left_out=sorted(left_out))
    names = [work_of[path].at(path).paths if path in work_of else [path] for path in paths]
    cells = cells_by_work(catalogues, names + [["", *work.paths] for work in gone.values()], settings, findings)
    updates = [work.at(path) for path, work in out.items() if work.path != path]
    plan = Plan(
        settings, spellings, findings, [*paths, *(work.path for work in gone.values())], mergers, updates, recut
    )
    for path, work, row in zip(
        [*paths, *[""] * len(gone)], [*map(work_of.get, paths), *gone.values()], cells, strict=True
    ):
        text = to_json(row := row | _beside(path, work, pictures, findings))
        if path and (not work or work.state == "removed" or work.digest != digests[path]):
            plan.arrivals.append(Arrival(path, digests[path], work.row if work else None, text))
        if work and work.state != "removed":
            state = "present" if path or is_unopened(work) else "missing"
            is_settled = path and (work.digest == digests[path] or not Part.of(path).region)  # else its box has moved
            plan.missing += state == "missing"
            if (work.path, work.state, work.catalogue) != (path or work.path, state, text):
                updates.append(work.at(path if is_settled else work.path)._replace(state=state, catalogue=text))
                plan.moved += path != "" and Part.of(path).whole != Part.of(work.path).whole
                plan.lost_files += (work.state, state) == ("present", "missing")
                plan.lost_rows += not has_row(row) and has_row(orjson.loads(work.catalogue))
                plan.recatalogued += [(work, row)] * (text != work.catalogue)
    return plan


def _beside(path: str, work: Record | None, pictures: Pictures, findings: Findings) -> dict[str, str]:
    """The cells from a sidecar or a text layer. Where those cannot be read, they stay as they were."""
    if path:
        text = pictures.texts and pictures.texts.get(Part.of(path).whole)
        sidecar, *_ = pictures.listing.sidecars.get(file_of(path), ("",))
        try:
            found = (sidecar_text(sidecar) if sidecar else {}) | ({"text": text} if text else {})
            return {EMBEDDED + name: cell for name, cell in found.items()}
        except ValueError as error:
            findings.skipped[sidecar] = str(error)
    cells = orjson.loads(work.catalogue) if work else {}
    return {column: cell for column, cell in cells.items() if column.startswith(EMBEDDED)}
