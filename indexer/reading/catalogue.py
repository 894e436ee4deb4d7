"""A catalogue is the user's table, kept as typed, and the knowledge of which column plays which role."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from indexer.errors import CatalogueError, did_you_mean
from indexer.reading.headings import USUAL_HEADINGS, headings_by_role, is_picture_name
from indexer.reading.tables import Table, read_table

ROLES = tuple(USUAL_HEADINGS)


@dataclass(frozen=True)
class Catalogue:
    """Rows of trimmed text, without their empty cells."""

    path: Path
    columns: list[str]
    rows: list[dict[str, str]]
    lines: list[int]  # the line on which each row starts
    roles: dict[str, str]  # role -> column; a role that no column plays is absent
    notes: list[str] = field(default_factory=list)  # what the user should be told of how the file was read


def read_catalogue(path: Path, roles: Mapping[str, str] | None = None) -> Catalogue:
    """Read a CSV or TSV catalogue. `roles` names columns for file, title, maker or date, overriding the headings."""
    table = read_table(path)
    chosen = {role: _chosen_column(path, table, role, column) for role, column in (roles or {}).items()}
    recognised = _recognise(table, [column for column in table.columns if column not in chosen.values()])
    return Catalogue(path, table.columns, table.rows, table.lines, recognised | chosen, table.notes)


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
        counts = {column: _count_picture_names(table, column) for column in candidates}
        if any(counts.values()):
            return roles | {"file": max(counts, key=counts.__getitem__)}
    return roles


def _count_picture_names(table: Table, column: str) -> int:
    """Zero unless most of the column's cells are picture names. A web address names no file of the user's."""
    cells = [row[column] for row in table.rows if column in row]
    count = sum(is_picture_name(cell) and not cell.startswith(("http://", "https://")) for cell in cells)
    return count if 2 * count > len(cells) else 0
