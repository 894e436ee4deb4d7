"""The search for sources: a first look at the whole query, then closer ones unless one work explains all of it.

A closer look cuts a part out, sets it straight, takes its colour and joints away, and searches again. That is what
finds a panel photographed obliquely with its wall, and each of the prints that a panel was assembled from. While
nothing convinces, it guesses again: the middle, a turn, a small panel, a small detail.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from indexer.matching.geometry import onto
from indexer.matching.tiles import panel_frames
from indexer.reading.pictures import Picture
from indexer.store import Snapshot
from mappings.arrays import Floats, Mask
from search.backends.protocol import AllOf, Among, Backend, Not, Selection
from search.sources.alignments import Alignment
from search.sources.details import small_details
from search.sources.indexed import as_linked
from search.sources.matches import CONVINCING, Match, match_of
from search.sources.parts import next_lead, strips_left
from search.sources.scores import likeliest, weigh
from search.sources.shortlist import (
    Probe,
    detail_probes,
    motif_probe,
    panel_probes,
    shortlist,
    texture_probes,
    whole_probes,
)
from search.sources.views import Reader, Region, Subject, View, with_reversed

SIDE = 13  # patches along a view's side
_LOOK_ALIKES = 30
_MIDDLE = onto(0.2, 0.2, 0.6, 0.6)  # where people put what they photograph
_CLOSER_LOOKS = 3
_TURNS = [np.linalg.matrix_power(np.array([[0.0, -1, 1], [1, 0, 0], [0, 0, 1]]), count) for count in (1, 2, 3)]
_GLANCE = 8  # works checked for each guess at a turn
_SLID = 100  # works that a small detail is slid over
_DOUBT = 1.15


def find_sources(
    snapshot: Snapshot,
    backend: Backend,
    query: Picture | int,
    selection: Selection,
    region: Region | None = None,
    depth: int = 100,
    read: Reader | None = None,
) -> list[Match]:
    """The selected works that were checked against a picture, or against an indexed work's row, best first.

    `depth` works are checked against the whole query; closer looks may add some. `read` decodes a `region` of the
    picture afresh, in more detail than `query` holds.
    """
    subject = Subject(snapshot, query, region, read)
    alignments = examine(snapshot, backend, subject, selection, depth)
    if subject.row is not None and region is None:
        alignments = as_linked(snapshot, backend, subject.row, alignments, selection)
    by_row = {found.row: found for found in alignments if found.score}
    return [match_of(by_row[row], work, subject.to_pixels) for row, work in snapshot.works(by_row)]


def examine(
    snapshot: Snapshot, backend: Backend, subject: Subject, selection: Selection, depth: int
) -> list[Alignment]:
    """Each checked work's best finding, best first."""
    others = AllOf() if subject.row is None else Not(Among((subject.row,)))
    filtered, wanted = selection != AllOf(), AllOf((selection, others))

    def look(views: Sequence[View], guesses: list[Probe], depth: int, *leads: int) -> list[Alignment]:
        whole = whole_probes(views)
        rows = shortlist(backend, whole + guesses, wanted, depth)
        alike = shortlist(backend, whole + guesses[:1], others, _LOOK_ALIKES) if filtered else rows
        return weigh(snapshot, views, [*rows, *leads], alike)

    def look_at(frame: Floats, unglazed: bool, *leads: int) -> list[Alignment]:
        both = subject.both_ways(frame, SIDE, unglazed)
        return look(both, [motif_probe(both, subject.model)], few, *leads)

    def look_again() -> Iterator[list[Alignment]]:
        yield look_at(_MIDDLE, True)
        turned = [view for turn in _TURNS for view in with_reversed(subject.view(turn, SIDE))]
        if lead := likeliest(snapshot, backend, turned, wanted, _GLANCE):
            yield sure(look_at(lead.view.frame, False, lead.row))
        for frame in panel_frames(subject.pixels):
            yield sure(look_at(frame, True))
        yield small_details(
            snapshot,
            subject,
            views[0],
            shortlist(backend, texture_probes(views[0], subject), wanted, min(depth, _SLID)),
        )

    def sure(found: list[Alignment]) -> list[Alignment]:
        """Each further guess gives chance another try, so more is asked of it."""
        return [one._replace(score=one.score**_DOUBT) for one in found]

    views, few = subject.both_ways(np.eye(3), SIDE), min(depth, _LOOK_ALIKES)
    alignments = look(views, [motif_probe(views, subject.model), *detail_probes(views), *panel_probes(views)], depth)
    further = look_again()
    while not any(one.score >= CONVINCING for one in alignments) and (found := next(further, None)) is not None:
        alignments += found
    tried: list[Mask] = []
    while len(tried) < _CLOSER_LOOKS and (lead := next_lead(_best(alignments), tried)):
        tried.append(lead.covered())
        alignments += look([subject.view(lead.straightened()[0], SIDE, unglazed=True)], [], few, lead.row)
    for strip in strips_left(alignments):
        alignments += look_at(strip, True)
    return _best(alignments)


def _best(alignments: Sequence[Alignment]) -> list[Alignment]:
    by_row = {alignment.row: alignment for alignment in sorted(alignments, key=lambda alignment: alignment.score)}
    return sorted(by_row.values(), key=lambda alignment: (-alignment.score, alignment.row))
