"""What a back end must do, and the small language in which it is asked.

Works are named by their row, a number that the collection never uses twice. Everything else about searching
(names, tiers, blending, paging) is written once, above this protocol.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

from mappings.arrays import Floats, Integers, Vectors

MAX_NEIGHBOURS = 10_000  # the most neighbours that Elasticsearch returns
# A clause is met by any of its phrases. A phrase is terms with spaces between, or the start of one and a star.
Clauses = tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Has:
    """Works with any of these values in a facet, named in full. The facet may hold nothing at all."""

    facet: str
    values: tuple[str, ...]


@dataclass(frozen=True)
class Filled:
    facet: str


@dataclass(frozen=True)
class Overlaps:
    """Dated works whose interval meets this one, ends included."""

    earliest: int
    latest: int


@dataclass(frozen=True)
class Scored:
    """Works whose score for a label, in millionths, lies between these, ends included."""

    column: str
    label: str
    least: int
    most: int


@dataclass(frozen=True)
class Mentions:
    """Works whose searchable text meets every clause, of which there is at least one."""

    clauses: Clauses


@dataclass(frozen=True)
class Among:
    rows: tuple[int, ...]


@dataclass(frozen=True)
class AllOf:
    """With no parts, every work."""

    parts: tuple[Selection, ...] = ()


@dataclass(frozen=True)
class AnyOf:
    """With no parts, no work."""

    parts: tuple[Selection, ...] = ()


@dataclass(frozen=True)
class Not:
    part: Selection


Selection = Has | Filled | Overlaps | Scored | Mentions | Among | AllOf | AnyOf | Not


@dataclass(frozen=True)
class ByScore:
    column: str
    label: str


# Dates sort by `sorting_year`, scores highest first. Works without one come last, and ties go in id order.
Order = Literal["id", "date", "-date"] | ByScore


@dataclass(frozen=True)
class FacetRequest:
    """Asks for the `limit` commonest values within a selection, and for those in `always`, even at zero."""

    facet: str
    selection: Selection
    limit: int
    always: tuple[str, ...] = ()


class Counts(NamedTuple):
    totals: list[int]
    facets: list[dict[str, int]]  # among equally common values, those first in code-point order are kept


class Ranking(NamedTuple):
    """Best first; ties in row order."""

    rows: Integers
    scores: Floats


Task = Callable[[], None]  # work that may be done early, or left for later


class Backend(Protocol):
    def count(
        self, selections: Sequence[Selection], facets: Sequence[FacetRequest] = (), meanwhile: Task | None = None
    ) -> Counts:
        """Exact counts, in one round trip. A back end that has to wait for them does the task `meanwhile`."""

    def years(self) -> tuple[int, int] | None:
        """The first and last year that any work's date names."""

    def ordered(self, selection: Selection, order: Order, offset: int, limit: int) -> Integers:
        """A slice of the selected rows, at any depth."""

    def by_words(self, clauses: Clauses, selection: Selection, limit: int) -> Ranking:
        """The selected works that meet every clause, by BM25."""

    def nearest(self, space: str, vector: Vectors, selection: Selection, limit: int) -> Ranking:
        """The selected works nearest to a vector, with their cosines; `limit` is at most MAX_NEIGHBOURS."""
