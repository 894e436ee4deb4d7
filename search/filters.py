"""Filters as users type them (`theme=Magi`, `subjects+=dove`, `date=1500..1550`), and the selections that they make."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from indexer.errors import NoSuchValueError, QueryError
from indexer.reading.catalogue.dates import parse_date
from indexer.store import Snapshot
from mappings.work import OPEN_END, SCORE_UNIT, closed
from search.backends.protocol import AllOf, Among, AnyOf, Filled, Has, Not, Overlaps, Scored, Selection
from search.names import DATE, ID, Names

DATED = Overlaps(-OPEN_END, OPEN_END)
_NUMBER = r"[-+]?(?:\d+(?:\.\d+)?|\.\d+)"
_RANGE = re.compile(rf"({_NUMBER})?\s*\.\.\s*({_NUMBER})?")
_MAX_VALUES = 65_536  # that Elasticsearch takes in one list

Operator = Literal["=", "!=", "+="]  # any of, none of, all of


@dataclass(frozen=True)
class Filter:
    field: str
    operator: Operator
    typed: str
    selection: Selection  # the works that have the value, whatever the operator

    @property
    def values(self) -> tuple[str, ...]:
        return self.selection.values if isinstance(self.selection, Has) else ()


def parse_filter(text: str, snapshot: Snapshot, names: Names, strict: bool = True) -> Filter:
    """Unless `strict`, asking for a value that no work has finds nothing. Excluding one is still taken for a slip."""
    # A column's name may hold an equals sign, so the first one that ends a known name is the operator.
    splits = [(text[: at.start()].strip(), at[0], text[at.end() :].strip()) for at in re.finditer("[!+]?=", text)]
    if not splits:
        raise QueryError(f"{text!r} is not a filter. Write FIELD=VALUE, FIELD!=VALUE or FIELD+=VALUE.")
    name, sign, value = next((split for split in splits if names.meanings(split[0])), splits[0])
    operator: Operator = "!=" if sign == "!=" else "+=" if sign == "+=" else "="
    if name.lower().startswith("scores.") and not names.meanings(name):
        column, label = names.scored_label(name.partition(".")[2])
        return Filter(f"scores.{column}.{label}", operator, value, _scored(column, label, value))
    field = names.field(name)
    if field == DATE:
        return Filter(field, operator, value, _dates(value) if value else Not(DATED))
    try:
        if field == ID:
            return Filter(field, operator, value, Among((snapshot.row_of(value),)))
        return Filter(field, operator, value, Has(field, _values(field, value, names)) if value else Not(Filled(field)))
    except NoSuchValueError:
        if strict or operator == "!=":
            raise
        return Filter(field, operator, value, AnyOf())


def select(filters: Iterable[Filter], unchosen: str | None = None) -> AllOf:
    """Values of one field are ORed, and fields are ANDed. The ORed values of the `unchosen` field are left out."""
    parts: list[Selection] = []
    alternatives: dict[str, list[Selection]] = {}
    for one in filters:
        if one.operator != "=":
            parts.append(Not(one.selection) if one.operator == "!=" else one.selection)
        elif one.field != unchosen:
            alternatives.setdefault(one.field, []).append(one.selection)
    return AllOf((*parts, *(found[0] if len(found) == 1 else AnyOf(tuple(found)) for found in alternatives.values())))


def _bounds(text: str) -> tuple[float, float] | None:
    found = _RANGE.fullmatch(text)
    if not found or not any(found.groups()):
        return None
    least, most = float(found[1] or "-inf"), float(found[2] or "inf")
    if least > most:
        raise QueryError(f"The range {text} runs backwards. Write {found[2]}..{found[1]}.")
    return least, most


def _values(field: str, typed: str, names: Names) -> tuple[str, ...]:
    bounds = _bounds(typed) if field.startswith("catalogue.") else None
    if bounds is None or typed in names.known_values(field):
        return tuple(names.values(field, typed))
    numbers = [value for value in names.known_values(field) if re.fullmatch(_NUMBER, value)]
    within = tuple(value for value in numbers if bounds[0] <= float(value) <= bounds[1])
    if not numbers or len(within) > _MAX_VALUES:
        cause = f"over {_MAX_VALUES:,} values in {typed}. Narrow it" if numbers else "no numbers. Name a value"
        raise QueryError(f"{names.short(field)} has {cause}.")
    return within


def _dates(typed: str) -> Overlaps:
    if bounds := _bounds(typed):
        return Overlaps(*(round(max(-OPEN_END, min(OPEN_END, year))) for year in bounds))
    if years := parse_date(typed):
        return Overlaps(*closed(years))
    raise QueryError(f"{typed!r} is not a date. Write a year or a range, such as 1500..1550 or ..1550.")


def _scored(column: str, label: str, typed: str) -> Scored:
    bounds = _bounds(typed)
    if bounds is None or bounds[0] > 1 or bounds[1] < 0:
        raise QueryError(f"{typed!r} is not a range of scores. They run from 0 to 1: write, for example, 0.8..")
    return Scored(column, label, *(round(max(0, min(1, bound)) * SCORE_UNIT) for bound in bounds))
