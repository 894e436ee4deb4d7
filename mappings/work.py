"""The published form of a work: what is searched, exported and sent to Elasticsearch."""

import os
from dataclasses import dataclass, field
from typing import Any, Literal, SupportsInt, TypedDict

from mappings.shown import Shown

Years = tuple[int | None, int | None]  # earliest and latest; None is an open end
ByColumn = dict[str, list[str]]
# A scholar's verdict on two pictures.
Relation = Literal["same-plate", "copy", "version", "common-model", "partial", "unrelated"]
Direction = Literal["from-source", "from-query", "unknown"]  # which of them the other was made from
Region = tuple[int, int, int, int]  # x, y, width, height

ID_DIGITS = 12  # hexadecimal
CIRCA_YEARS = 5  # on either side
OPEN_END = 99_999  # stands for an open end wherever a year must be a number
SCORE_UNIT = 1_000_000  # scores are kept as whole millionths, so that both back ends compare them alike
_OPTIONAL = ("page", "region", "iconclass", "sets", "notes", "scores", "tiles")


class Notation(TypedDict):
    path: list[str]  # from the top of Iconclass down to it
    text: dict[str, str]  # by language


class Note(TypedDict):
    batch: int
    text: str
    region: list[int] | None
    who: str
    made: str


@dataclass(frozen=True)
class Work(Shown):
    """One picture with all that is known of it. `labels` are catalogued or confirmed; `predicted` never are."""

    id: str
    file: str
    folders: list[str]  # from the indexed source down to the file's own folder
    missing: bool
    width: int
    height: int
    catalogue: dict[str, str]
    date: Years | None
    colour: dict[str, Any]
    labels: ByColumn = field(default_factory=dict)
    rejected: ByColumn = field(default_factory=dict)
    predicted: ByColumn = field(default_factory=dict)
    support: dict[str, ByColumn] = field(default_factory=dict)  # column → predicted label → ids of known works
    makers: list[dict[str, str | None]] = field(default_factory=list)  # `name`, and `qualifier` such as "after"
    main_view: str | None = None  # for a further view of an object, the file of its main one
    page: int | None = None  # counted from 1, in a file of several
    region: Region | None = None  # where on the page an illustration lies
    object: str | None = None  # the sheet, album or book: its inventory number, or else its file
    blank: bool = False
    iconclass: dict[str, dict[str, Notation]] | None = None  # by column, then by value or label
    sets: list[str] | None = None
    notes: list[Note] | None = None
    circa: bool = False  # the date is approximate
    method: str | None = None
    plate: str | None = None  # shared by impressions of one block or plate; None for a work that stands alone
    family: str | None = None  # shared by all versions of one composition, impressions included
    scores: dict[str, dict[str, float]] | None = None
    tiles: dict[str, list[list[int]]] | None = None  # descriptor → each tile's code, by row and column

    @property
    def span(self) -> Years | None:
        """The years by which a filter finds it."""
        if not self.date or not self.circa:
            return self.date
        earliest, latest = self.date
        return earliest and earliest - CIRCA_YEARS, latest and latest + CIRCA_YEARS

    def __repr__(self) -> str:
        return f"Work({self.id!r}, {os.path.basename(self.file)!r})"

    def as_dict(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key not in _OPTIONAL or value is not None}


def id_of(number: SupportsInt) -> str:
    return f"{int(number):0{ID_DIGITS}x}"


def closed(years: Years) -> tuple[int, int]:
    earliest, latest = years
    return -OPEN_END if earliest is None else earliest, OPEN_END if latest is None else latest


def sorting_year(years: Years) -> int:
    """The middle of an interval, or its one known end."""
    known = [year for year in years if year is not None]
    return sum(known) // len(known)
