"""Works as the rows of a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Self

from indexer.errors import QueryError, did_you_mean
from indexer.store import Snapshot
from mappings import colour
from mappings.fields import CellValues
from mappings.text import fold
from mappings.work import Work
from search.query import Hit

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_PLAIN_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")


@dataclass(frozen=True)
class Columns:
    catalogue: list[str]
    roles: dict[str, str]
    labels: list[str]
    scored: list[tuple[str, str]]
    values_of: CellValues
    parts: list[str]  # the fields that only some collections use

    @classmethod
    def of(cls, snapshot: Snapshot) -> Self:
        settings = snapshot.settings
        return cls(
            settings.columns,
            settings.roles,
            snapshot.label_columns,
            snapshot.scored_labels,
            settings.values_of,
            ["page", "region"] * snapshot.remembered(Columns, snapshot.records.has_parts)
            + ["sets"] * bool(snapshot.facet("work.set").values)
            + ["notes"] * bool(snapshot.facet("work.noted").values),
        )

    def rows(self, hits: Iterable[Hit], scores: bool, words: bool, only: Sequence[str] = ()) -> Iterator[list[Any]]:
        """The headings, then a row for each hit. Predictions have columns of their own, named as such."""
        rows = self._all(hits, scores, words)
        return _only_columns(rows, only) if only else rows

    def _all(self, hits: Iterable[Hit], scores: bool, words: bool) -> Iterator[list[Any]]:
        scored = self.scored if scores else []
        yield [
            *("id", "file", "missing"),
            *(f"catalogue.{column}" for column in self.catalogue),
            *(f"{group}.{column}" for column in self.labels for group in ("labels", "predicted")),
            *(f"colour.{name}" for name in colour.VALUES),
            *(f"scores.{column}.{label}" for column, label in scored),
            *self.parts,
            *["match"] * words,
        ]
        for hit in hits:
            work = hit.work
            yield [
                *(work.id, work.file, "yes" if work.missing else "no"),
                *map(work.catalogue.get, self.catalogue),
                *(group.get(column) for column in self.labels for group in (work.labels, work.predicted)),
                *colour_cells(work.colour),
                *((work.scores or {}).get(column, {}).get(label) for column, label in scored),
                *(_cell(work, name) for name in self.parts),
                *[hit.match] * words,
            ]


def _cell(work: Work, name: str) -> object:
    if name == "notes":
        return [note["text"] for note in work.notes or ()]
    return ",".join(map(str, value)) if isinstance(value := getattr(work, name), tuple) else value


def _only_columns(rows: Iterator[list[Any]], typed: Sequence[str]) -> Iterator[list[Any]]:
    """These columns, in this order. A catalogue's column needs no prefix, and commas may part the names."""
    headings = next(rows)
    names = [one for text in typed for one in ([text] if _meanings(text, headings) else text.split(","))]
    chosen = []
    for name in names:
        if not (found := _meanings(name, headings)):
            raise QueryError(f"{name!r} is not a column. {did_you_mean(name, headings)}")
        chosen += found
    return ([row[at] for at in chosen] for row in chain([headings], rows))


def _meanings(name: str, headings: list[str]) -> list[int]:
    for form in (name.strip(), f"catalogue.{name.strip()}", f"colour.{name.strip()}"):
        if found := [at for at, one in enumerate(headings) if one == form] or [
            at for at, one in enumerate(headings) if fold(one) == fold(form)
        ]:
            return found
    return []


def as_records(rows: Iterator[list[Any]]) -> Iterator[dict[str, Any]]:
    headings = next(rows)
    return (dict(zip(headings, row, strict=True)) for row in rows)


def colour_cells(attributes: Mapping[str, Any]) -> list[Any]:
    return [attributes.get(name) for name in colour.VALUES]


def csv_lines(rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """Lists are joined with `|`. Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    for row in rows:
        line = io.StringIO()
        csv.writer(line).writerow(_as_text("|".join(cell) if isinstance(cell, list) else cell) for cell in row)
        yield line.getvalue()


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) and not _PLAIN_NUMBER.fullmatch(cell) else cell
