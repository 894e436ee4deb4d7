"""Sorting the chosen works into groups by a column, a period or a colour facet.

A work with several values belongs to each of their groups. A work with none takes no part in the study.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from indexer.errors import QueryError
from indexer.store import Snapshot
from indexer.store.postings import Postings
from mappings.arrays import Integers
from mappings.fields import FIXED_FACETS
from mappings.text import fold
from search.backends.embedded import EmbeddedBackend
from search.engine import Search
from search.names import DATE, ID, Names
from search.query import Query

PERIODS = {"decade": 10, "century": 100}  # years
VAGUEST_DATE = 2  # ours, in periods: the middle of a wider interval says little
MAX_GROUPS = 5000


@dataclass(frozen=True)
class Grouping:
    by: str  # as it is printed
    field: str  # in full
    rows: Integers  # the works that are in some group
    members: dict[str, Integers]  # by group, in reading order: positions in `rows`
    left_out: int  # works that pass the filters and are in no group

    @property
    def memberships(self) -> Integers:
        """(rows,): how many groups each work is in."""
        return np.bincount(np.concatenate(list(self.members.values())))

    def groups_by_row(self) -> dict[int, list[str]]:
        found: dict[int, list[str]] = {}
        for name, members in self.members.items():
            for row in self.rows[members].tolist():
                found.setdefault(row, []).append(name)
        return found

    def largest(self, count: int) -> list[str]:
        """The names of the largest groups, in reading order."""
        kept = set(sorted(self.members, key=lambda name: -len(self.members[name]))[:count])
        return [name for name in self.members if name in kept]

    def one_per_plate(self, plates: Postings) -> Grouping:
        """Without each group's later impressions of a plate, which would pass for further evidence."""
        plate_of = dict(zip(plates.rows.tolist(), np.repeat(plates.values, np.diff(plates.starts)), strict=True))
        firsts: dict[object, int] = {}
        groups = self.groups_by_row()
        for position, row in enumerate(self.rows.tolist()):
            firsts.setdefault((plate_of.get(row, row), *groups[row]), position)
        kept = np.zeros(len(self.rows), bool)
        kept[list(firsts.values())] = True
        renumbered = kept.cumsum() - 1
        members = {name: renumbered[at[kept[at]]] for name, at in self.members.items()}
        return replace(self, rows=self.rows[kept], members={**members})

    def exclusive(self, names: Sequence[str], fewest: int) -> tuple[Integers, list[str]]:
        """The rows that are in one group only, and the group of each, of such groups as keep `fewest` works."""
        single = self.memberships == 1
        kept = {name: self.members[name][single[self.members[name]]] for name in names}
        pairs = sorted(
            (at, name) for name, members in kept.items() if len(members) >= fewest for at in members.tolist()
        )
        return self.rows[[at for at, _ in pairs]], [name for _, name in pairs]


def group_works(snapshot: Snapshot, by: str, filters: tuple[str, ...]) -> Grouping:
    """Group the works that pass the filters."""
    field, rows_by_value = _values(snapshot, by)
    name = field if field.startswith("rejected.") else field.partition(".")[2]
    chosen = Search(snapshot, EmbeddedBackend(snapshot), Query(where=filters)).rows()
    if not len(chosen):
        remedy = "Loosen the filters." if filters else "Index some pictures first."
        raise QueryError(f"There is no work to study. {remedy}")
    wanted, grouped = np.zeros((2, snapshot.size), bool)
    wanted[chosen] = True
    groups = {value: kept for value, rows in rows_by_value.items() if len(kept := rows[wanted[rows]])}
    if not groups:
        raise QueryError(f"None of the {len(chosen):,} works has a {name}. Study them by something else.")
    if len(groups) > MAX_GROUPS:
        raise QueryError(f"{name} has {len(groups):,} values, and a study takes {MAX_GROUPS:,}. Add a filter.")
    grouped[np.concatenate(list(groups.values()))] = True
    rows = chosen[grouped[chosen]]
    position = np.zeros(snapshot.size, np.int64)
    position[rows] = np.arange(len(rows))
    members: dict[str, Integers] = {value: np.sort(position[kept]) for value, kept in groups.items()}
    return Grouping(name, field, rows, members, len(chosen) - len(rows))


def _values(snapshot: Snapshot, by: str) -> tuple[str, dict[str, Integers]]:
    """The field's full name, and the rows of each value."""
    names = Names(snapshot)
    if (period := fold(by.strip()).removeprefix("date.")) in PERIODS:
        if names.meanings(by):
            raise QueryError(f"{by!r} has more than one meaning here. Write date.{period} or catalogue.{by}.")
        return f"date.{period}", _periods(snapshot, PERIODS[period])
    field = names.field(by)
    kind, _, column = field.partition(".")
    if field in (DATE, ID):
        raise QueryError(f"{by!r} does not make groups. Study by decade, century or a column.")
    if kind == "predicted":
        raise QueryError(f"Predictions are made from the pictures, so they prove nothing. Write labels.{column}.")
    postings = snapshot.facet(f"labels.{column}" if kind == "either" else field)
    scale = FIXED_FACETS[field].vocabulary if field in FIXED_FACETS else ()
    return field, {value: postings.rows_with(value) for value in scale or sorted(postings.values, key=fold)}


def _periods(snapshot: Snapshot, years: int) -> dict[str, Integers]:
    dates = snapshot.rows
    rows = np.flatnonzero(dates.dated & (dates.latest - dates.earliest <= VAGUEST_DATE * years))
    starts = dates.year[rows] // years * years
    return {f"{start} to {start + years - 1}": rows[starts == start] for start in np.unique(starts).tolist()}
