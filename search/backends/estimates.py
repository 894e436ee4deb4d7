"""Roughly how much of a collection a selection keeps, from the sizes of its facets and without a scan."""

import math

from indexer.store import Snapshot
from search.backends.protocol import AllOf, Among, AnyOf, Has, Not, Selection

_UNKNOWN = 0.5


def share_of(selection: Selection, snapshot: Snapshot) -> float:
    match selection:
        case Has(facet, values):
            return min(sum(map(len, map(snapshot.facet(facet).rows_with, values))) / len(snapshot), 1)
        case Among(rows):
            return min(len(rows) / len(snapshot), 1)
        case AllOf(parts):
            return math.prod(share_of(part, snapshot) for part in parts)
        case AnyOf(parts):
            return min(sum(share_of(part, snapshot) for part in parts), 1)
        case Not(part):
            return 1 - share_of(part, snapshot)
    return _UNKNOWN
