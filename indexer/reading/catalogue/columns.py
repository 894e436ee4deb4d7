"""A catalogue is the user's table, kept as typed, and the knowledge of which column plays which role."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import zip_longest
from pathlib import Path

from indexer.errors import CatalogueError, did_you_mean
from indexer.reading.catalogue.headings import (
    USUAL_HEADINGS,
    headings_by_role,
    is_picture_name,
    path_in_address,
    qualifier_headings,
)
from indexer.reading.catalogue.makers import makers_of
from indexer.reading.catalogue.tables import Table, read_table

ROLES = tuple(USUAL_HEADINGS)
QUALIFIED_MAKER = "maker with qualifier"
_OTHER_MEDIA = re.compile(r"\.(?:pdf|mp[34]|wav|mov)$", re.IGNORECASE)
_SMALL_COPY = re.compile("thumb|small|preview", re.IGNORECASE)


@dataclass(frozen=True)
class Catalogue:
    """Rows of trimmed text, without their empty cells."""

    path: Path
    columns: list[str]
    rows: list[dict[str, str]]
    lines: list[int]  # the line on which each row starts, or its place in a JSON list
    roles: dict[str, str]  # role -> column; a role that no column plays is absent
    notes: list[str] = field(default_factory=list)  # what the user should be told of how the file was read


def read_catalogue(path: Path, roles: Mapping[str, str] | None = None) -> Catalogue:
    """Read a CSV, TSV, Excel or JSON catalogue. `roles` names columns for any of ROLES, overriding the headings."""
    table = read_table(path)
    chosen = {role: _chosen_column(path, table, role, column) for role, column in (roles or {}).items()}
    recognised = _recognise(table, [column for column in table.columns if column not in chosen.values()])
    catalogue = Catalogue(path, table.columns, table.rows, table.lines, recognised | chosen, table.notes)
    for column in table.decimal_columns & {catalogue.roles.get("file"), catalogue.roles.get("inventory")}:
        catalogue.notes.append(f"{column!r} is stored as numbers, so 1925.10 reads as 1925.1; store it as text")
    return _with_qualifiers(catalogue) if "maker" in recognised and "maker" not in chosen else catalogue


def _with_qualifiers(catalogue: Catalogue) -> Catalogue:
    """Where "after" stands in a column of its own, add a column that has it with the name."""
    maker = catalogue.roles["maker"]
    for column in qualifier_headings(maker, catalogue.columns):
        cells = [_qualified(row.get(maker, ""), row.get(column, "")) for row in catalogue.rows]
        if QUALIFIED_MAKER not in catalogue.columns and cells != [row.get(maker, "") for row in catalogue.rows]:
            rows = [
                row | {QUALIFIED_MAKER: cell} if cell else row for row, cell in zip(catalogue.rows, cells, strict=True)
            ]
            roles = catalogue.roles | {"maker": QUALIFIED_MAKER}
            return replace(catalogue, columns=[*catalogue.columns, QUALIFIED_MAKER], rows=rows, roles=roles)
    return catalogue


def _qualified(names: str, qualifiers: str) -> str:
    pairs = zip_longest(names.split("|"), qualifiers.split("|")[: names.count("|") + 1], fillvalue="")
    return "|".join(f"{name} ({word.strip()})" if name and _is_qualifier(word) else name for name, word in pairs)


@lru_cache(maxsize=1024)
def _is_qualifier(word: str) -> bool:
    return any(name == "name" and qualifier for name, qualifier in makers_of(f"name ({word.strip()})"))


def _chosen_column(path: Path, table: Table, role: str, typed: str) -> str:
    if role not in ROLES:
        raise CatalogueError(f"{role!r} is not a role that a column can play. {did_you_mean(role, ROLES)}")
    if typed in table.columns:
        return typed
    alike = [column for column in table.columns if column.casefold() == typed.strip().casefold()]
    if len(alike) != 1:
        raise CatalogueError(f"{path} has no column {typed!r}. {did_you_mean(typed, table.columns)}")
    return alike[0]


def _recognise(table: Table, columns: list[str]) -> dict[str, str]:
    headed = headings_by_role(columns)
    roles = {
        role: next((name for name in names if any(name in row for row in table.rows)), names[0])
        for role, names in headed.items()
    }
    # Cells outrank headings: a column called "image" may hold "yes", and one called "id" the file names.
    for candidates in (headed.get("file", []), columns):
        ranks = {column: rank for column in candidates if (rank := _rank_as_files(table, column))}
        if ranks:
            return roles | {"file": max(ranks, key=ranks.__getitem__)}
    return roles


def _rank_as_files(table: Table, column: str) -> tuple[bool, bool, int] | None:
    """None unless most cells name files, many of them pictures. Files outrank addresses, and originals thumbnails."""
    cells = [row[column] for row in table.rows if column in row]
    addresses = [path_in_address(cell) for cell in cells]
    count = sum(is_picture_name(address or cell) for address, cell in zip(addresses, cells, strict=True))
    others = sum(bool(_OTHER_MEDIA.search(cell)) for cell in cells) if 0 < 2 * count <= len(cells) else 0
    if 2 * (count + others) <= len(cells) or 4 * count < len(cells):
        return None
    return not all(addresses), not _SMALL_COPY.search(column), count
