"""What is asked, and what is answered."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self, get_args

from indexer.errors import QueryError, did_you_mean
from mappings.shown import Shown
from mappings.work import Region, Work

PathLike = str | os.PathLike[str]
Example = str | Path | bytes  # a work's id, a picture file, or the content of one
Where = str | Iterable[str] | Mapping[str, object]
Match = Literal["catalogue", "picture", "weaker"]  # the work has the words, shows them, or may show them
Sort = Literal["relevance", "date", "-date", "id"]


class Parameter(NamedTuple):
    """How the command line and HTTP offer a field of the query."""

    help: str
    name: str | None = None  # where it is not the field's
    form: str | None = None  # of a value
    most: int | None = None  # values in a list, or characters of text
    choices: tuple[str, ...] = ()


class _Unasked(int):
    """A limit that nobody chose: it sizes a page, and does not cut an export short."""


def _field(default: Any, *parameter: Any, **more: Any) -> Any:
    return field(default=default, metadata={"parameter": Parameter(*parameter, **more)})


@dataclass(frozen=True, kw_only=True)
class Query:
    """Words and filters select works; examples and colours rank them."""

    words: str = _field("", "Words.", "q", most=1000)
    meaning: bool = _field(True, "Whether words also find the pictures that show them.")
    weaker: bool = _field(False, "Add the pictures that show the words less surely.")
    like: tuple[Example, ...] = _field((), "Rank by likeness to this example.", form="PICTURE|ID", most=50)
    unlike: tuple[Example, ...] = _field((), "Rank against this example.", form="PICTURE|ID", most=50)
    by: str | None = _field(None, "What examples are compared by, or a mix such as hue:2,lightness.", form="FEATURE")
    colours: tuple[str, ...] = _field((), "Rank by this colour.", "colour", "COLOUR[:PERCENT][@PLACE]", 12)
    where: tuple[str, ...] = _field(
        (), "A filter. Also !=, += (required), FIELD= (empty) and A..B.", None, "FIELD=VALUE", 500
    )
    sort: Sort = _field("relevance", "The order.", choices=get_args(Sort))
    # None counts the labels, the colours and whatever is filtered.
    facets: tuple[str, ...] | None = _field(None, "Count this field's values.", "facet", "FIELD", 500)
    facet_limit: int = _field(20, "Values to count in each field.")
    offset: int = _field(0, "Matches to pass over.")
    limit: int | None = _field(_Unasked(20), "Works to a page.")  # None for every match
    scores: bool = _field(False, "Add each work's score for every label.")
    histogram: bool = _field(False, "Count the matches by date.")

    def __post_init__(self) -> None:
        if min(self.offset, self.limit or 0, self.facet_limit) < 0:
            raise QueryError("An offset or a limit cannot be negative.")
        for name, parameter in PARAMETERS.items():
            given = getattr(self, name)
            if parameter.choices and given not in parameter.choices:
                raise QueryError(f"Cannot {name} by {given!r}. {did_you_mean(given, parameter.choices)}")
            if parameter.most and len(given or ()) > parameter.most:
                what = "characters" if isinstance(given, str) else "values"
                raise QueryError(
                    f"A query's `{name}` may have {parameter.most:,} {what}, not {len(given):,}. Use fewer."
                )

    @classmethod
    def of(cls, words: str | Self, asked: Mapping[str, Any], paged: bool = True) -> Self:
        """From what Python callers give: lists for tuples, one thing for a list of one, a dictionary of filters."""
        given: dict[str, Any] = dict(vars(words)) if isinstance(words, Query) else {"words": words}
        for name, value in asked.items():
            if name == "where":
                value = filters_of(value)
            elif name in LISTS and value is not None:
                value = tuple(map(example_of, listed(value)) if name in EXAMPLES else listed(value))
            given[name] = value
        if not paged and isinstance(given.get("limit", cls.limit), _Unasked):
            given["limit"] = None
        return cls(**given)


PARAMETERS: dict[str, Parameter] = {one.name: one.metadata["parameter"] for one in fields(Query)}
LISTS = tuple(one.name for one in fields(Query) if "tuple[" in str(one.type))
EXAMPLES = ("like", "unlike")
MATCHING = (
    "meaning",
    "weaker",
    *EXAMPLES,
    "by",
    "colours",
    "where",
    "sort",
)  # with the words, these say which works, in order


def example_of(given: PathLike | bytes) -> Example:
    """Text is an id if it looks like one and names no file."""
    if isinstance(given, bytes):
        return given
    if isinstance(given, str) and re.fullmatch("[0-9a-fA-F]{12}", given) and not os.path.exists(given):
        return given
    return Path(given).expanduser()


def filters_of(where: Where) -> tuple[str, ...]:
    """`{"theme": ["Magi", "Flight"], "maker": None}` is `theme=Magi`, `theme=Flight` and `maker=`."""
    if not isinstance(where, Mapping):
        return tuple(listed(where))
    return tuple(f"{name}={'' if value is None else value}" for name in where for value in listed(where[name]))


def listed(given: object) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str | bytes) else [given]


@dataclass(frozen=True)
class Hit(Shown):
    work: Work
    why: list[str]
    ranked: bool  # False where nothing ranks it, or past the depth of ranking: it then comes in id order
    match: Match | None = None  # how it matches the words, if there are any
    seen_at: Region | None = None  # where the picture shows them, if that is in one part of it

    def __repr__(self) -> str:
        return f"Hit({self.work!r}, why={self.why!r})"

    def as_dict(self) -> dict[str, Any]:
        return self.work.as_dict() | {name: value for name, value in vars(self).items() if name != "work"}


@dataclass(frozen=True)
class Results(Shown):
    total: int
    hits: list[Hit]
    facets: dict[str, dict[str, int]]  # by field, then by value: the results there would be if it were chosen
    undated: int = 0  # works that only a date filter left out, for want of a date
    notices: list[str] = field(default_factory=list)
    histogram: list[dict[str, int]] = field(default_factory=list)  # `from`, `to` (included) and `count`, as for facets
    matches: dict[Match, int] = field(default_factory=dict)  # with words; the weaker are counted even if left out

    def __repr__(self) -> str:
        return f"<Results: {len(self.hits):,} of {self.total:,} works>"

    def as_dict(self) -> dict[str, Any]:
        return {**vars(self), "hits": [hit.as_dict() for hit in self.hits]}
