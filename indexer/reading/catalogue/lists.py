"""Which columns hold lists, where a separator might as well be the punctuation of prose."""

from collections.abc import Iterable

from indexer.reading.catalogue.makers import IN_NAMES
from mappings.fields import split_cell

MAX_WORDS = 8  # in one value of a list
MAX_PROSE = 1 / 3  # share of a list column's cells that read as prose
_NEVER = ("file", "title", "date", "begin", "end", "period")
_ALWAYS = ("maker", "subjects")


def list_separators(cells: Iterable[str], role: str | None, named: str) -> str:
    """What parts a column's values besides `|`: the semicolon, or the separators that the user has `named`."""
    if role in ("maker", "inventory"):
        named = "".join(mark for mark in named if mark == ";" or mark not in IN_NAMES)
    marks = "".join(mark for mark in dict.fromkeys(f";{named}") if mark != "|" and role not in _NEVER)
    distinct, found = set(cells) if marks else set(), ""
    for mark in marks:
        parted = [values for cell in distinct if mark in cell and len(values := split_cell(cell, f"|{mark}")) > 1]
        if parted and (role in _ALWAYS or sum(map(_is_prose, parted)) <= MAX_PROSE * len(parted)):
            found += mark
    return found


def _is_prose(values: list[str]) -> bool:
    words = [len(value.split()) for value in values]
    is_sentence = values[-1].endswith(".") and sum(words) > len(words) + 2
    return is_sentence or max(words) > MAX_WORDS or sum(words) > MAX_WORDS * len(words) / 2
