"""The works worth checking. Each probe is a guess at how query and source overlap, put as one nearest-neighbour search."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from indexer.features.patches import WHOLE, Window, layout_of, motifs_of
from indexer.store.database import Arrays
from mappings.arrays import Vectors
from mappings.vectors import to_bytes, to_unit
from search.backends.protocol import DEEPEST, Backend, Selection
from search.sources.views import View

# Where the query might lie, in the source's unit square.
_DETAILS: list[Window] = [(x, y, x + 0.55, y + 0.55) for x in (0.08, 0.37) for y in (0.08, 0.37)]
_SURROUNDED: Window = (-0.25, -0.25, 1.25, 1.25)
_SHARES = ((0, 2.4), (-1.4, 1), (-0.9, 1.9))  # along one axis: the source is the first, last or middle of two or three
_WHOLE_PLACES = 3  # in each round of the shortlist; a guess at a part has one


class Probe(NamedTuple):
    space: str
    vector: Vectors
    places: int = 1


def whole_probes(views: Sequence[View]) -> list[Probe]:
    """The source shows what the view does."""
    return [Probe("layout", layout_of(view.patches, WHOLE), _WHOLE_PLACES) for view in views]


def part_probes(views: Sequence[View], model: Arrays) -> list[Probe]:
    """The view is a detail of the source, or shows it within a surround, or beside other prints."""
    beside = [(start, 0, end, 1) if views[0].aspect > 1 else (0, start, 1, end) for start, end in _SHARES]
    windows = [*_DETAILS, _SURROUNDED, *beside]
    either_way = to_unit(motifs_of(views[0].patches, model)) + to_unit(motifs_of(views[-1].patches, model))
    placed = [Probe("layout", layout_of(view.patches, window)) for window in windows for view in views]
    return [Probe("motifs", to_bytes(either_way), 2 * _WHOLE_PLACES), *placed]


def shortlist(backend: Backend, probes: Sequence[Probe], selection: Selection, depth: int) -> list[int]:
    """The probes take turns, so that the many impressions that one finds leave room for another's source."""
    turns = []
    for probe in probes:
        rows = backend.nearest(probe.space, probe.vector, selection, min(depth, DEEPEST)).rows.tolist()
        turns += [rows[place :: probe.places] for place in range(probe.places)]
    return list(dict.fromkeys(row for turn in zip_longest(*turns) for row in turn if row is not None))[:depth]
