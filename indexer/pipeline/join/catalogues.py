"""From a catalogue file to each work's cells, and to how its label columns are read."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from indexer.errors import CatalogueError, did_you_mean
from indexer.pipeline.files import within
from indexer.pipeline.join.objects import described, without_labels
from indexer.pipeline.run import Findings
from indexer.reading.catalogue.columns import Catalogue, read_catalogue
from indexer.reading.catalogue.dates import date_of, shows_months
from indexer.reading.catalogue.iconclass import are_notations
from indexer.reading.catalogue.join import join, with_file_column
from indexer.reading.catalogue.lists import list_separators
from indexer.reading.catalogue.makers import makers_of, usual_spellings
from indexer.reading.catalogue.tables import read_table
from indexer.reading.pictures.parts import file_of
from indexer.store.labelling import Spellings
from indexer.store.settings import LabelColumn, Settings
from indexer.store.vocabulary import key_of
from mappings.fields import EMBEDDED_ROLES, MAIN_VIEW, MAX_VALUE_LENGTH, OBJECT, split_cell
from mappings.text import fold

_SAMPLE_CELLS = 500


def read_together(paths: Sequence[Path], chosen_roles: Mapping[str, str]) -> list[Catalogue]:
    """A column takes the heading that an earlier file has for it: the same name in another case, or the same role."""
    catalogues: list[Catalogue] = []
    for path in paths:
        headings = {fold(column) for column in read_table(path).columns} if chosen_roles and len(paths) > 1 else None
        own_roles = {role: name for role, name in chosen_roles.items() if headings is None or fold(name) in headings}
        catalogue = read_catalogue(path, own_roles)
        by_name = {fold(column): column for column in columns_of(catalogues)}
        by_role = {catalogue.roles.get(role): column for one in catalogues for role, column in one.roles.items()}
        renamed = {column: by_role.get(column) or by_name.get(fold(column), column) for column in catalogue.columns}
        if len(set(renamed.values())) < len(renamed):
            raise CatalogueError(f"{path}: two of its columns match one of {paths[0]}. Give the files like headings.")
        catalogues.append(catalogue.renamed(renamed))
    return catalogues


def columns_of(catalogues: Sequence[Catalogue]) -> list[str]:
    return list(dict.fromkeys(column for catalogue in catalogues for column in catalogue.columns))


def column_named(catalogues: Sequence[Catalogue], name: str) -> str:
    columns = list(dict.fromkeys([*columns_of(catalogues), EMBEDDED_ROLES["subjects"]]))
    matches = [name] if name in columns else [column for column in columns if fold(column) == fold(name.strip())]
    if len(matches) != 1:
        if not catalogues:
            raise CatalogueError(f"There is no catalogue to take {name!r} from. Name it with --catalogue.")
        raise CatalogueError(f"{catalogues[-1].path}: has no column {name!r} of labels. {did_you_mean(name, columns)}")
    return matches[0]


def infer_column(catalogues: Sequence[Catalogue], column: str, chosen: LabelColumn) -> tuple[LabelColumn, list[str]]:
    """Its kind, and its labels, each spelt the commonest way. Rows for one file are one cell."""
    cells: dict[object, list[str]] = defaultdict(list)
    for catalogue in catalogues:
        for line, row in zip(catalogue.lines, catalogue.rows, strict=True):
            if column in row:
                cells[catalogue.path, _named_by(catalogue, row) or line] += split_cell(row[column], chosen.separators)
    uses = Counter(label for cell in cells.values() for label in cell)
    keys = {label: key_of(label) for label in sorted(uses, key=lambda label: (-uses[label], label), reverse=True)}
    usual = sorted({key: label for label, key in keys.items()}.values())
    one_of = len(usual) > 1 and all(len({keys[label] for label in cell}) <= 1 for cell in cells.values())
    one_of = one_of and not are_notations(usual[:_SAMPLE_CELLS])  # a notation implies the broader ones
    return replace(chosen, one_of=one_of if chosen.one_of is None else chosen.one_of), usual


def as_read(settings: Settings, catalogues: Sequence[Catalogue]) -> tuple[Settings, Spellings]:
    """The settings with all that the catalogues show of how their cells are meant, and each label column's labels."""

    def cells(column: str | None) -> Iterator[str]:
        return (row[column] for one in catalogues if column in one.columns for row in one.rows if column in row)

    inferred = {column: infer_column(catalogues, column, how) for column, how in settings.chosen_labels.items()}
    roles = {role: column for one in catalogues for role, column in one.roles.items()}
    role_of = {column: role for role, column in roles.items()}
    role_of |= {column: "file" for one in catalogues for column in one.further_files}
    columns, named = columns_of(catalogues), settings.chosen_separators or ""
    marks = {column: list_separators(cells(column), role_of.get(column), named) for column in columns}
    lists = {column: f"|{found}" for column, found in marks.items() if found}
    separators, names = lists.get(roles.get("maker", ""), "|"), Counter[str]()
    for cell, uses in Counter(cells(roles.get("maker"))).items():
        names.update(
            dict.fromkeys([*split_cell(cell, separators), *(name for name, _ in makers_of(cell, separators))], uses)
        )
    settings = replace(
        settings,
        columns=columns,
        roles=roles,
        labels={column: how for column, (how, _) in inferred.items()},
        lists=lists,
        usual_names=usual_spellings(names),
        notations=[
            column
            for column in columns
            if role_of.get(column) in (None, "subjects") and _has_notations(cells(column), lists.get(column, "|"))
        ],
        months=shows_months(set(cells(roles.get("date")))),
    )
    return settings, {column: usual for column, (_, usual) in inferred.items()}


def _has_notations(cells: Iterable[str], separators: str) -> bool:
    return are_notations({value for cell in islice(cells, _SAMPLE_CELLS) for value in split_cell(cell, separators)})


def cells_by_work(
    catalogues: Sequence[Catalogue], paths: Sequence[Sequence[str]], settings: Settings, findings: Findings
) -> list[dict[str, str]]:
    """Each work's cells. `paths` has each work's path ("" if it is gone), then those that it had before."""
    homes = [file_of(names[0] or names[1]) for names in paths]
    files = {home: names for home, names in zip(reversed(homes), reversed(paths), strict=True) if not names[0]}
    files |= {home: names for home, names in zip(homes, paths, strict=True) if names[0]}
    named = [list(dict.fromkeys(map(file_of, names))) for _, names in sorted(files.items())]
    cells, parts = (
        dict(zip(sorted(files), _cells_by_file(catalogues, named, settings, findings), strict=True)),
        Counter(homes),
    )
    for home in (home for home, count in parts.items() if count > 1):
        cells[home] = {OBJECT: home[-MAX_VALUE_LENGTH:]} | without_labels(cells[home], settings.labels)
        cells[home].pop(MAIN_VIEW, None)
    return [cells[home] for home in homes]


def _cells_by_file(
    catalogues: Sequence[Catalogue], paths: Sequence[Sequence[str]], settings: Settings, findings: Findings
) -> list[dict[str, str]]:
    rows_of: list[list[dict[str, str]]] = [[] for _ in paths]
    for catalogue in catalogues:
        sources = [source for source, files in settings.catalogues.items() if str(catalogue.path) in files]
        is_described = within(sources)
        works = [work for work, names in enumerate(paths) if is_described(names[0] or names[1])]
        place = f"{catalogue.path.name}, " if len(catalogues) > 1 else ""
        catalogue = with_file_column(catalogue, [paths[work][0] or paths[work][1] for work in works])
        joined, views = _joined(catalogue, [paths[work] for work in works], place, findings)
        files = [paths[work][0] or paths[work][1] for work in works]
        for work, rows in described(catalogue, joined, files, views, settings.labels):
            # Where several catalogues describe a file, the first says which object it belongs to.
            known = rows_of[works[work]][0].keys() & {OBJECT, MAIN_VIEW} if rows_of[works[work]] else set()
            rows_of[works[work]] += (
                [{name: one[name] for name in one if name not in known} for one in rows] if known else rows
            )
        findings.notes += [place + note for note in catalogue.notes]
    separators = settings.separators
    cells = [rows[0] if len(rows) == 1 else _merged(rows, separators) for rows in rows_of]
    if catalogues:
        findings.pictures_without_row = [
            names[0] for names, rows in zip(paths, rows_of, strict=True) if names[0] and not rows
        ]
    dating = {role: name for role, name in settings.roles.items() if role in ("date", "begin", "end", "period")}
    dates = [dict(zip(dating, one, strict=True)) for one in {tuple(map(row.get, dating.values())) for row in cells}]
    unread = {one.get("date") for one in dates if date_of(one, settings.months)[0] is None}
    findings.unread_dates = sorted(filter(None, unread))
    return cells


def _joined(
    catalogue: Catalogue, paths: Sequence[Sequence[str]], place: str, findings: Findings
) -> tuple[dict[int, list[int]], dict[int, str]]:
    """Each work's rows, and for a further view of an object the file of its main one.

    A missing file keeps its row, and no namesake takes it. A row that names no present file may name a former path:
    moving a file does not cost it its row.
    """
    present = [work for work, names in enumerate(paths) if names[0]]
    first = join(catalogue, [paths[work][0] for work in present])
    rows_of = {present[picture]: rows for picture, rows in first.rows.items()}
    views = {present[view]: paths[present[main]][0] for view, main in first.views.items()}
    if len(present) < len(paths):
        last_seen = [names[0] or names[1] for names in paths]
        whole = join(catalogue, last_seen)
        away = {work: rows for work, rows in whole.rows.items() if not paths[work][0]}
        folder_of = {row: os.path.dirname(last_seen[work]) for work, rows in away.items() for row in rows}
        for work, rows in list(rows_of.items()):
            folder, own = os.path.dirname(last_seen[work]), whole.rows.get(work, ())
            rows_of[work] = [row for row in rows if row in own or folder_of.get(row, folder) == folder]
        rows_of = {work: rows for work, rows in rows_of.items() if rows} | away
        views = {view: main for view, main in views.items() if view in rows_of}
        views |= {view: last_seen[main] for view, main in whole.views.items() if view in away}
    left = first.without_picture
    former = [(work, name) for work, names in enumerate(paths) if work not in rows_of for name in names[1:]]
    if former and (sought := sorted([*left, *(row for row, found in first.ambiguous.items() if len(found) == 1)])):
        remainder = replace(catalogue, rows=[catalogue.rows[row] for row in sought])
        for picture, rows in join(remainder, [name for _, name in former]).rows.items():
            rows_of.setdefault(former[picture][0], []).extend(sought[row] for row in rows)

    def named(row: int) -> str:
        return f"{place}line {catalogue.lines[row]}: {_named_by(catalogue, catalogue.rows[row]) or 'no file named'}"

    joined = {row for rows in rows_of.values() for row in rows}
    joined |= {catalogue.parents[row] for row in joined if row in catalogue.parents}
    findings.rows_without_picture += [named(row) for row in left if row not in joined]
    findings.ambiguous_rows += [
        f"{named(row)} could be {' or '.join(paths[present[picture]][0] for picture in pictures[:3])}"
        for row, pictures in first.ambiguous.items()
        if row not in joined
    ]
    return rows_of, views


def _named_by(catalogue: Catalogue, row: dict[str, str]) -> str | None:
    return row.get(catalogue.roles.get("file", "")) or row.get(catalogue.roles.get("inventory", ""))


def _merged(rows: Iterable[dict[str, str]], separators: Mapping[str, str]) -> dict[str, str]:
    """Several rows for one picture, such as a row for each subject, make one list in each column."""
    merged: dict[str, dict[str, None]] = {}
    for row in rows:
        for column, cell in row.items():
            merged.setdefault(column, {})[cell] = None
    return {column: separators.get(column, "|")[0].join(cells) for column, cells in merged.items()}
