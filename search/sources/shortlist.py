"""The works worth checking. A probe is a guess at how query and source overlap, put as a vector."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from indexer.features.patches import WHOLE, Window, grid_vector, motifs_of
from mappings.arrays import Arrays, Vectors
from mappings.vectors import to_bytes, to_unit
from search.backends.protocol import MAX_NEIGHBOURS, Backend, Selection
from search.sources.views import Subject, View

# Where the query might lie, in the source's unit square.
_DETAILS: list[Window] = [(x, y, x + 0.55, y + 0.55) for x in (0.08, 0.37) for y in (0.08, 0.37)]
_SHARES = ((0, 2.4), (-1.4, 1), (-0.9, 1.9))  # along one axis: the source is the first, last or middle of two or three
_WHOLE_PLACES = 6  # in each round of the shortlist; a guess at a part has one


class Probe(NamedTuple):
    space: str
    vector: Vectors
    places: int = 1


def whole_probes(views: Sequence[View]) -> list[Probe]:
    """The source shows what the view does."""
    return [Probe("layout", grid_vector(view.patches, WHOLE), _WHOLE_PLACES) for view in views]


def motif_probe(views: Sequence[View], model: Arrays) -> Probe:
    """The source has the same things in it, anywhere and at any size. One probe serves both orientations."""
    either_way = to_unit(np.stack([motifs_of(view.patches, model) for view in views])).sum(axis=0)
    return Probe("motifs", to_bytes(either_way), _WHOLE_PLACES)


def texture_probes(view: View, subject: Subject) -> list[Probe]:
    """The view is so small a part of the source that only its manner is left."""
    return [motif_probe([view], subject.model), Probe("composition", view.composition, _WHOLE_PLACES)]


def detail_probes(views: Sequence[View]) -> list[Probe]:
    """The view is a detail of the source."""
    return _placed(views, _DETAILS)


def panel_probes(views: Sequence[View]) -> list[Probe]:
    """The view shows the source beside other prints, along its longer side."""
    return _placed(views, [(start, 0, end, 1) if views[0].aspect > 1 else (0, start, 1, end) for start, end in _SHARES])


def _placed(views: Sequence[View], windows: Sequence[Window]) -> list[Probe]:
    return [Probe("layout", grid_vector(view.patches, window)) for window in windows for view in views]


def shortlist(backend: Backend, probes: Sequence[Probe], selection: Selection, depth: int) -> list[int]:
    """The probes take turns, so that the many impressions that one finds leave room for another's source."""
    turns = []
    for probe in probes:
        rows = backend.nearest(probe.space, probe.vector, selection, min(depth, MAX_NEIGHBOURS)).rows.tolist()
        turns += [rows[place :: probe.places] for place in range(probe.places)]
    return list(dict.fromkeys(row for turn in zip_longest(*turns) for row in turn if row is not None))[:depth]
