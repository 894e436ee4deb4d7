"""The search for sources: a first look at the whole query, then closer ones unless one work explains all of it.

A closer look cuts a part out, sets it straight, takes its colour and joints away, and searches again. That is what
finds a panel photographed obliquely with its wall, and each of the prints that a panel was assembled from.
"""

from collections.abc import Sequence

import numpy as np

from indexer.matching.geometry import onto
from indexer.reading.pictures import Picture
from indexer.store import Snapshot
from mappings.arrays import Mask
from search.backends.protocol import AllOf, Among, Backend, Not, Selection
from search.sources.alignments import Alignment
from search.sources.matches import CONVINCING, Match, match_of
from search.sources.parts import next_lead, strips_left
from search.sources.scores import weigh
from search.sources.shortlist import Probe, detail_probes, motif_probe, panel_probes, shortlist, whole_probes
from search.sources.views import Reader, Region, Subject, View

SIDE = 13  # patches along a view's side
_LOOK_ALIKES = 30
_MIDDLE = onto(0.2, 0.2, 0.6, 0.6)  # where people put what they photograph
_CLOSER_LOOKS = 3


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
    alignments = {found.row: found for found in examine(snapshot, backend, subject, selection, depth) if found.score}
    return [match_of(alignments[row], work, subject.to_pixels) for row, work in snapshot.works(alignments)]


def examine(
    snapshot: Snapshot, backend: Backend, subject: Subject, selection: Selection, depth: int
) -> list[Alignment]:
    """Each checked work's best finding, best first."""
    others = AllOf() if subject.row is None else Not(Among((subject.row,)))
    filtered = selection != AllOf()

    def look(views: Sequence[View], guesses: list[Probe], depth: int, *leads: int) -> list[Alignment]:
        whole = whole_probes(views)
        rows = shortlist(backend, whole + guesses, AllOf((selection, others)), depth)
        alike = shortlist(backend, whole + guesses[:1], others, _LOOK_ALIKES) if filtered else rows
        return weigh(snapshot, views, [*rows, *leads], alike)

    views, few = subject.both_ways(np.eye(3), SIDE), min(depth, _LOOK_ALIKES)
    alignments = look(views, [motif_probe(views, subject.model), *detail_probes(views), *panel_probes(views)], depth)
    if not any(alignment.score >= CONVINCING for alignment in alignments):
        middle = subject.both_ways(_MIDDLE, SIDE, unglazed=True)
        alignments += look(middle, [motif_probe(middle, subject.model)], few)
    tried: list[Mask] = []
    while len(tried) < _CLOSER_LOOKS and (lead := next_lead(_best(alignments), tried)):
        tried.append(lead.covered())
        alignments += look([subject.view(lead.straightened()[0], SIDE, unglazed=True)], [], few, lead.row)
    for strip in strips_left(alignments):
        both = subject.both_ways(strip, SIDE, unglazed=True)
        alignments += look(both, [motif_probe(both, subject.model)], few)
    return _best(alignments)


def _best(alignments: Sequence[Alignment]) -> list[Alignment]:
    by_row = {alignment.row: alignment for alignment in sorted(alignments, key=lambda alignment: alignment.score)}
    return sorted(by_row.values(), key=lambda alignment: (-alignment.score, alignment.row))
