"""From a catalogue file to each work's cells, and to how its label columns are read."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from indexer.errors import CatalogueError, did_you_mean
from indexer.pipeline.summary import Findings
from indexer.reading.catalogue import Catalogue
from indexer.reading.dates import parse_date
from indexer.reading.joining import join
from indexer.store.settings import LabelColumn
from mappings.fields import split_cell
from mappings.text import fold


def column_named(catalogue: Catalogue, name: str) -> str:
    matches = [column for column in catalogue.columns if fold(column) == fold(name.strip())]
    if name in catalogue.columns or len(matches) == 1:
        return name if name in catalogue.columns else matches[0]
    raise CatalogueError(f"{catalogue.path}: has no column {name!r} of labels. {did_you_mean(name, catalogue.columns)}")


def infer_column(catalogue: Catalogue, column: str, options: LabelColumn) -> LabelColumn:
    """Labels that differ only in case or spacing are one, spelt the commonest way."""
    cells = [split_cell(row[column], options.separators) for row in catalogue.rows if column in row]
    uses = Counter(label for cell in cells for label in cell)
    usual: dict[str, str] = {}
    spelt = {
        label: usual.setdefault(" ".join(label.casefold().split()), label)
        for label in sorted(uses, key=lambda label: (-uses[label], label))
    }
    one_of = len(usual) > 1 and all(len({spelt[label] for label in cell}) <= 1 for cell in cells)
    return replace(
        options,
        one_of=options.one_of if options.kind_chosen else one_of,
        spellings={typed: label for typed, label in spelt.items() if typed != label},
    )


def cells_by_work(
    catalogue: Catalogue, paths: Sequence[Sequence[str]], separators: Mapping[str, str], findings: Findings
) -> list[dict[str, str]]:
    """Each work's cells. `paths` has each work's file ("" if it is gone), then the paths that it had before.

    A row that names no present file may still name a former path: moving a file does not cost it its catalogue.
    """
    present = [work for work, names in enumerate(paths) if names[0]]
    first = join(catalogue, [paths[work][0] for work in present])
    rows_of = {present[picture]: rows for picture, rows in first.rows.items()}
    left = first.without_picture
    former = [(work, name) for work, names in enumerate(paths) if work not in rows_of for name in names[1:]]
    if left and former:
        remainder = replace(
            catalogue, rows=[catalogue.rows[row] for row in left], lines=[catalogue.lines[row] for row in left]
        )
        for picture, rows in join(remainder, [name for _, name in former]).rows.items():
            rows_of.setdefault(former[picture][0], []).extend(left[row] for row in rows)

    def described(row: int) -> str:
        return f"line {catalogue.lines[row]}: {catalogue.rows[row].get(catalogue.roles['file'], 'no file named')}"

    findings.notes = catalogue.notes
    joined = {row for rows in rows_of.values() for row in rows}
    findings.rows_without_picture = [described(row) for row in left if row not in joined]
    findings.ambiguous_rows = [
        f"{described(row)} could be {' or '.join(paths[present[picture]][0] for picture in pictures[:3])}"
        for row, pictures in first.ambiguous.items()
    ]
    findings.pictures_without_row = [paths[work][0] for work in present if work not in rows_of]
    cells = [_merged([catalogue.rows[row] for row in rows_of.get(work, ())], separators) for work in range(len(paths))]
    dates = {cell[column] for cell in cells if (column := catalogue.roles.get("date", "")) in cell}
    findings.unread_dates = sorted(date for date in dates if parse_date(date) is None)
    return cells


def _merged(rows: Iterable[dict[str, str]], separators: Mapping[str, str]) -> dict[str, str]:
    """Several rows for one picture, such as a row for each subject, make one list in each column."""
    merged: dict[str, dict[str, None]] = {}
    for row in rows:
        for column, cell in row.items():
            merged.setdefault(column, {})[cell] = None
    return {column: separators.get(column, "|")[0].join(cells) for column, cells in merged.items()}
