"""Compound objects: a row for the whole, and a row for each part that names it as its parent."""

import re
from collections.abc import Mapping, Sequence

from mappings.text import fold

_PARENT = re.compile(
    r"parent(?:id|identifier|objectid|objectnumber|record|no)?|(?:dcterms)?ispartof|partof|fieldmemberof"
)


def parents_of(columns: Sequence[str], rows: Sequence[Mapping[str, str]]) -> dict[int, int]:
    """By row, its parent's. The column of ids is the one that has most of the parents' names, each once."""
    best: dict[int, int] = {}
    for column in (one for one in columns if _PARENT.fullmatch(re.sub("[^a-z]", "", fold(one)))):
        named = {at: row[column] for at, row in enumerate(rows) if column in row}
        for ids in (one for one in columns if one != column and named):
            pairs = [(row[ids], at) for at, row in enumerate(rows) if ids in row]
            if len(by_id := dict(pairs)) == len(pairs):
                found = {at: by_id[name] for at, name in named.items() if by_id.get(name, at) != at}
                best = max(best, found, key=len)
    return best
