"""From the loose arguments that Python callers give to an exact Query."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypedDict

from search.query import Example, Query, Sort

PathLike = str | os.PathLike[str]
Pictures = PathLike | bytes | Iterable[PathLike | bytes]
Where = str | Iterable[str] | Mapping[str, object]


class Asked(TypedDict, total=False):
    """The fields of a Query, with lists for tuples, and one thing for a list of one."""

    meaning: bool
    like: Pictures
    unlike: Pictures
    by: str | None
    colours: str | Iterable[str]
    where: Where
    facets: str | Iterable[str] | None
    facet_limit: int
    sort: Sort
    offset: int
    limit: int | None
    scores: bool


def query_of(words: str | Query, asked: Asked, **defaults: Any) -> Query:
    given: dict[str, Any] = dict(asked)
    for name in {"like", "unlike"} & given.keys():
        given[name] = tuple(map(example_of, listed(given[name])))
    if "where" in given:
        given["where"] = filters_of(given["where"])
    for name in ("facets", "colours"):
        if given.get(name) is not None:
            given[name] = tuple(listed(given[name]))
    return Query(**(vars(words) if isinstance(words, Query) else {"words": words, **defaults}) | given)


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
