"""What is asked, and what is answered."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, get_args

from indexer.errors import QueryError, did_you_mean
from mappings.work import Work

Example = str | Path | bytes  # a work's id, a picture file, or the content of one
Sort = Literal["relevance", "date", "-date", "id"]

MAX_EXAMPLES = 50
MAX_COLOURS = 12
MAX_FILTERS = 500
MAX_WORDS_LENGTH = 1000  # characters


@dataclass(frozen=True, kw_only=True)
class Query:
    """Words and filters select works; examples and colours rank them."""

    words: str = ""
    meaning: bool = True  # whether words also find pictures that show them
    like: tuple[Example, ...] = ()
    unlike: tuple[Example, ...] = ()
    by: str | None = None  # the vectors that examples are compared by; None for the best that the collection has
    colours: tuple[str, ...] = ()  # each COLOUR[:PERCENT][@PLACE]
    where: tuple[str, ...] = ()
    facets: tuple[str, ...] | None = None  # None for the labels, the colours and whatever is filtered
    facet_limit: int = 20
    sort: Sort = "relevance"
    offset: int = 0
    limit: int | None = 20  # None for every match
    scores: bool = False  # whether each work comes with its score for every label
    histogram: bool = False  # whether to count the matches by date

    def __post_init__(self) -> None:
        if min(self.offset, self.limit or 0, self.facet_limit) < 0:
            raise QueryError("An offset or a limit cannot be negative.")
        if self.sort not in get_args(Sort):
            raise QueryError(f"Cannot sort by {self.sort!r}. {did_you_mean(self.sort, get_args(Sort))}")
        for size, most, what in (
            (len(self.like) + len(self.unlike), MAX_EXAMPLES, "examples"),
            (len(self.colours), MAX_COLOURS, "colours"),
            (len(self.where) + len(self.facets or ()), MAX_FILTERS, "filters and facets"),
            (len(self.words), MAX_WORDS_LENGTH, "characters of words"),
        ):
            if size > most:
                raise QueryError(f"A query may have {most:,} {what}, and this has {size:,}. Use fewer.")


@dataclass(frozen=True)
class Hit:
    work: Work
    why: list[str]
    ranked: bool  # False where nothing ranks it, or past the depth of ranking: it then comes in id order

    def as_dict(self) -> dict[str, Any]:
        return {**self.work.as_dict(), "why": self.why, "ranked": self.ranked}


@dataclass(frozen=True)
class Results:
    total: int
    hits: list[Hit]
    facets: dict[str, dict[str, int]]  # by field, then by value: the results there would be if it were chosen
    undated: int = 0  # works that only a date filter left out, for want of a date
    notices: list[str] = field(default_factory=list)
    histogram: list[dict[str, int]] = field(default_factory=list)  # `from`, `to` (included) and `count`, as for facets

    def as_dict(self) -> dict[str, Any]:
        return {**vars(self), "hits": [hit.as_dict() for hit in self.hits]}
