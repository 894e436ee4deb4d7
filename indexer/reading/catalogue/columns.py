"""A catalogue is the user's table, kept as typed, and the knowledge of which column plays which role."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from indexer.errors import CatalogueError, did_you_mean
from indexer.reading.catalogue.dates import parse_date, year_in
from indexer.reading.catalogue.headings import (
    USUAL_HEADINGS,
    files_in,
    headings_by_role,
    is_picture_name,
    path_in_address,
    qualifier_headings,
)
from indexer.reading.catalogue.makers import with_qualifiers
from indexer.reading.catalogue.parents import parents_of
from indexer.reading.catalogue.tables import SAMPLE_ROWS, Table, read_table

ROLES = tuple(USUAL_HEADINGS)
QUALIFIED_MAKER = "maker with qualifier"
_OTHER_MEDIA = re.compile(r"\.(?:pdf|mp[34]|wav|mov)$", re.IGNORECASE)
_SMALL_COPY = re.compile("thumb|small|preview", re.IGNORECASE)
_OTHER_WORK = re.compile("relat|source|compar|similar|cop[iy]|after|parent|artist|maker|creator|logo", re.IGNORECASE)
MAX_DISAGREEMENT = 15  # years: museums widen "circa" by up to ten, and no artist begins as a child


class Rank(NamedTuple):
    """Of a column of files. Files outrank addresses, and originals thumbnails."""

    local: bool
    original: bool
    pictures: int


@dataclass(frozen=True)
class Catalogue:
    """Rows of trimmed text, without their empty cells."""

    path: Path
    columns: list[str]
    rows: list[dict[str, str]]
    lines: list[int]  # the line on which each row starts, or its place in a JSON list
    roles: dict[str, str]  # role -> column; a role that no column plays is absent
    notes: list[str] = field(default_factory=list)  # what the user should be told of how the file was read
    parents: dict[int, int] = field(default_factory=dict)  # by row, that of the whole that it is part of
    file_is_chosen: bool = False
    further_files: list[str] = field(default_factory=list)  # columns that name further views
    addresses: str | None = None  # the column from which pictures can be fetched

    def renamed(self, names: Mapping[str, str]) -> Catalogue:
        if list(names) == list(names.values()):
            return self
        return replace(
            self,
            columns=[names[column] for column in self.columns],
            rows=[{names[column]: cell for column, cell in row.items()} for row in self.rows],
            roles={role: names[column] for role, column in self.roles.items()},
            further_files=[names[column] for column in self.further_files],
            addresses=self.addresses and names[self.addresses],
        )

    def pictures_named(self, row: Mapping[str, str]) -> list[str]:
        return files_in(row.get(self.roles.get("file", ""), ""))

    def addresses_in(self, row: Mapping[str, str]) -> list[str]:
        columns = [self.addresses or "", *(self.further_files if self.addresses == self.roles.get("file") else ())]
        named = (one for column in columns for one in files_in(row.get(column, "")))
        return [one for one in named if (path := path_in_address(one)) is not None and not _OTHER_MEDIA.search(path)]


def read_catalogue(path: Path, roles: Mapping[str, str] | None = None) -> Catalogue:
    """Read a catalogue in any format. `roles` names columns for any of ROLES, overriding the headings."""
    table = read_table(path)
    chosen = {role: _chosen_column(path, table, role, column) for role, column in (roles or {}).items()}
    ranks = {column: rank for column in table.columns if (rank := _rank_as_files(table, column))}
    recognised = _recognise(table, [column for column in table.columns if column not in chosen.values()], ranks)
    roles = recognised | chosen
    if not chosen.keys() & {"begin", "end"} and not _date_the_works(table, roles):
        roles = {role: column for role, column in roles.items() if role not in ("begin", "end")}
    catalogue = Catalogue(
        path, table.columns, table.rows, table.lines, roles, table.notes, parents_of(table.columns, table.rows)
    )
    catalogue = _with_file_columns(catalogue, ranks, "file" in chosen)
    for column in table.decimal_columns & {catalogue.roles.get("file"), catalogue.roles.get("inventory")}:
        catalogue.notes.append(
            f"{column!r} is stored as numbers, so 1925.10 reads as 1925.1; store it as text, or save as .xlsx"
        )
    return _with_qualifiers(catalogue) if "maker" in recognised and "maker" not in chosen else catalogue


def _with_qualifiers(catalogue: Catalogue) -> Catalogue:
    """Where "after" stands in a column of its own, add a column that has it with the name."""
    maker = catalogue.roles["maker"]
    cells = typed = [row.get(maker, "") for row in catalogue.rows]
    for column in qualifier_headings(maker, catalogue.columns):
        cells = [_qualified(cell, row.get(column, "")) for cell, row in zip(cells, catalogue.rows, strict=True)]
    if QUALIFIED_MAKER in catalogue.columns or cells == typed:
        return catalogue
    rows = [row | {QUALIFIED_MAKER: cell} if cell else row for row, cell in zip(catalogue.rows, cells, strict=True)]
    roles = catalogue.roles | {"maker": QUALIFIED_MAKER}
    return replace(catalogue, columns=[*catalogue.columns, QUALIFIED_MAKER], rows=rows, roles=roles)


def _qualified(names: str, qualifiers: str) -> str:
    pairs = zip_longest(names.split("|"), qualifiers.split("|")[: names.count("|") + 1], fillvalue="")
    return "|".join(with_qualifiers(name, [word]) for name, word in pairs)


def _chosen_column(path: Path, table: Table, role: str, typed: str) -> str:
    if role not in ROLES:
        raise CatalogueError(f"{role!r} is not a role that a column can play. {did_you_mean(role, ROLES)}")
    if typed in table.columns:
        return typed
    alike = [column for column in table.columns if column.casefold() == typed.strip().casefold()]
    if len(alike) != 1:
        raise CatalogueError(f"{path} has no column {typed!r}. {did_you_mean(typed, table.columns)}")
    return alike[0]


def _recognise(table: Table, columns: list[str], ranks: Mapping[str, Rank]) -> dict[str, str]:
    headed = headings_by_role(columns)
    roles = {
        role: next((name for name in names if any(name in row for row in table.rows)), names[0])
        for role, names in headed.items()
    }
    # Cells outrank headings: a column called "image" may hold "yes", and one called "id" the file names.
    for candidates in (headed.get("file", []), columns):
        if ranked := [column for column in candidates if column in ranks]:
            return roles | {"file": max(ranked, key=ranks.__getitem__)}
    return roles


def _rank_as_files(table: Table, column: str) -> Rank | None:
    """None unless most cells name files, many of them pictures."""
    cells = [row[column] for row in table.rows if column in row]
    named = [(files_in(cell)[-1] if "//" in cell else cell) for cell in cells]
    addresses = [path_in_address(name) for name in named]
    names = (address or name for address, name in zip(addresses, named, strict=True))
    count = sum(
        is_picture_name(name) and not ("//" in cell and _OTHER_MEDIA.search(name))
        for name, cell in zip(names, cells, strict=True)
    )
    others = sum(bool(_OTHER_MEDIA.search(cell)) for cell in cells) if 0 < 2 * count <= len(cells) else 0
    if 2 * (count + others) <= len(cells) or 4 * count < len(cells):
        return None
    return Rank(not all(addresses), not _SMALL_COPY.search(column), count)


def _with_file_columns(catalogue: Catalogue, ranks: Mapping[str, Rank], is_chosen: bool) -> Catalogue:
    main = catalogue.roles.get("file", "")
    rank = ranks.get(main)
    further = [
        column
        for column, other in ranks.items()
        if rank and not is_chosen and column != main and other[:2] == (rank.local, True)
        if not _OTHER_WORK.search(column)
    ]
    remote = sorted((column for column in ranks if not ranks[column].local), key=ranks.__getitem__, reverse=True)
    if not (remote and remote[0] != main and (rank is None or rank.local)) or is_chosen:
        remote = [main] * any(path_in_address(row.get(main, "")) is not None for row in catalogue.rows) + remote
    return replace(catalogue, file_is_chosen=is_chosen, further_files=further, addresses=next(iter(remote), None))


def _date_the_works(table: Table, roles: Mapping[str, str]) -> bool:
    """Whether the columns of begin and end years agree with the dates. In some exports they are the artist's life."""
    if not {"begin", "end"} <= roles.keys():
        return False
    sample = table.rows[:: len(table.rows) // SAMPLE_ROWS + 1]
    pairs = [(year_in(row.get(roles["begin"], "")), parse_date(row.get(roles.get("date", ""), ""))) for row in sample]
    gaps = [abs(begin - years[0]) for begin, years in pairs if begin is not None and years and years[0] is not None]
    return 2 * sum(gap > MAX_DISAGREEMENT for gap in gaps) <= len(gaps)
