"""The user's catalogue with what was decided and predicted beside it. Their own cells are never changed."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain, count
from pathlib import Path

from indexer.errors import CatalogueError
from indexer.pipeline.join.catalogues import cells_by_work, columns_of, read_together
from indexer.pipeline.run import Findings
from indexer.reading.catalogue.columns import Catalogue
from indexer.store import Snapshot
from indexer.store.labelling import Labelling
from indexer.store.settings import Settings
from mappings.work import Work
from printroom.tables import csv_lines

GROUPS = ("confirmed", "rejected", "predicted")
_POSITION = "\0position"  # a column that no catalogue has


@dataclass(frozen=True)
class Written:
    rows: int
    columns: list[str]  # those that were added
    without_row: list[str]  # files whose decisions are not in it, as the catalogue has no row for them


def amended_catalogue(snapshot: Snapshot, since: datetime | None) -> tuple[Iterator[str], Written]:
    """The lines of a CSV. Several catalogues follow one another, under one row of headings.

    With `since`, it has a line for each object whose decisions have changed: its number, and all that now stands.
    """
    settings = snapshot.stored_settings
    if not settings.catalogue_files:
        raise CatalogueError("This collection has no catalogue. `printroom export --format csv` lists its labels.")
    catalogues = read_together(list(map(Path, settings.catalogue_files)), settings.chosen_roles)
    columns, rows = columns_of(catalogues), [row for catalogue in catalogues for row in catalogue.rows]
    labelling, label_columns = snapshot.labelling(), snapshot.label_columns
    works_of: dict[int, list[Work]] = defaultdict(list)
    without_row, revised = [], snapshot.log.revised_since(since) if since else None
    for work, positions in _rows_of_works(snapshot, settings, catalogues):
        for position in positions:
            works_of[position].append(work)
        if not positions and (any(labelling.of(work.id, {})) if revised is None else work.id in revised):
            without_row.append(work.file)
    groups = GROUPS if revised is None else GROUPS[:2]
    if revised is not None:
        columns = [settings.roles.get("inventory") or settings.roles.get("file") or columns[0]]
        objects: dict[str, list[Work]] = defaultdict(list)
        for position, works in sorted(works_of.items()):
            objects[rows[position].get(columns[0], "")] += works
        without_row += [work.file for work in objects.pop("", ()) if work.id in revised]
        changed = {number: works for number, works in objects.items() if any(work.id in revised for work in works)}
        rows, works_of = [{columns[0]: number} for number in changed], dict(enumerate(changed.values()))
    added = [_unused(f"{group}.{column}", columns) for column in label_columns for group in groups]

    def lines() -> Iterator[str]:
        yield _line(columns, added)
        for position, row in enumerate(rows):
            said = (_said(works_of[position], column, labelling) for column in label_columns)
            cells = [cell for found in said for cell in found[: len(groups)]]
            yield _line([row.get(column, "") for column in columns], cells)

    return lines(), Written(len(rows), added, without_row)


def _rows_of_works(
    snapshot: Snapshot, settings: Settings, catalogues: list[Catalogue]
) -> Iterator[tuple[Work, list[int]]]:
    """Each row carries its position through the very join that an index run makes."""
    positions = count()
    marked = [replace(one, rows=[row | {_POSITION: str(next(positions))} for row in one.rows]) for one in catalogues]
    known = [work for work in snapshot.records.all() if work.state != "removed"]
    known.sort(key=lambda work: work.path)
    paths = [[*([""] if work.state == "missing" else []), *work.paths] for work in known]
    cells = cells_by_work(marked, paths, settings, Findings())
    for (_, work), its_cells in zip(snapshot.works(work.row for work in known), cells, strict=True):
        yield work, [int(position) for position in its_cells.get(_POSITION, "").split("|") if position]


def _said(works: list[Work], column: str, labelling: Labelling) -> list[str]:
    """A cell for each of GROUPS. A row may have several works, as the views of one object.

    That a verso or one page lacks a label says nothing of its object. What it shows counts, if the main view agrees.
    """
    mains = [work for work in works if not work.main_view] or works
    rejected = (
        [
            one
            for one in mains[0].rejected.get(column, [])
            if all(one in work.rejected.get(column, []) for work in mains)
        ]
        if mains
        else []
    )
    has = {label for work in mains for label in work.labels.get(column, [])}
    is_taken = has and labelling.settings.label_column(column).one_of
    confirmed = [
        label
        for work in works
        for label in labelling.of(work.id, {})[0].get(column, [])
        if label in has or not (is_taken or label in rejected)
    ]
    rejected = [label for label in rejected if label not in has]
    settled = {*rejected, *has, *confirmed}
    predicted = [label for work in mains for label in work.predicted.get(column, []) if label not in settled]
    separator = labelling.settings.label_column(column).separators[:1] or "|"
    return [separator.join(dict.fromkeys(labels)) for labels in (confirmed, rejected, predicted)]


def _unused(heading: str, taken: list[str]) -> str:
    """The catalogue may itself be one that was written here."""
    return next(name for name in chain([heading], (f"{heading} {number}" for number in count(2))) if name not in taken)


def _line(typed: list[str], added: list[str]) -> str:
    """Only the added cells are guarded against being run as formulas."""
    line = io.StringIO()
    csv.writer(line).writerow(typed)
    return line.getvalue().removesuffix("\r\n") + "," * bool(added) + next(csv_lines([added]))
