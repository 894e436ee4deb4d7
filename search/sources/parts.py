"""Which parts of the query deserve a closer look: where a work seems to fit, and what is left beside those that do."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from indexer.matching.geometry import onto
from mappings.arrays import Floats, Mask
from search.sources.alignments import COVER_GRID, Alignment
from search.sources.matches import CONVINCING

_PROMISING = 0.25  # the least score that earns a closer look
_SMALLEST, _LARGEST = 0.06, 0.7  # of the query's area
_SAME = 0.5  # intersection over union
_OVERLAP = 0.35  # the most of a part that may be explained already
_NARROWEST_STRIP = 0.25  # of the query's side


def next_lead(alignments: Sequence[Alignment], tried: Sequence[Mask]) -> Alignment | None:
    """The first of some findings, best first, in a part that has not been `tried` and that no better one explains."""
    explained = np.zeros(COVER_GRID, bool)
    for alignment in alignments:
        if alignment.score < _PROMISING:
            break
        covered = alignment.covered()
        if explained[covered].sum() > _OVERLAP * covered.sum():
            continue
        fresh = all((covered & other).sum() < _SAME * (covered | other).sum() for other in tried)
        if fresh and _SMALLEST < covered.mean() <= _LARGEST:
            return alignment
        if alignment.score >= CONVINCING:
            explained |= covered
    return None


def strips_left(alignments: Sequence[Alignment]) -> list[Floats]:
    """The frames of strips, from edge to edge, that lie beside the convincing findings: other prints of a panel."""
    explained = np.zeros(COVER_GRID, bool)
    for alignment in alignments:
        if alignment.score >= CONVINCING:
            explained |= alignment.covered()
    if explained.mean(axis=0).max() > _LARGEST:
        return [onto(start, 0, length, 1) for start, length in _gaps(explained.mean(axis=0))]
    if explained.mean(axis=1).max() > _LARGEST:
        return [onto(0, start, 1, length) for start, length in _gaps(explained.mean(axis=1))]
    return []


def _gaps(explained: Floats) -> list[tuple[float, float]]:
    """The start and length, in sides, of each wide run of lines that are mostly unexplained."""
    count = len(explained)
    runs = [list(lines) for free, lines in groupby(range(count), lambda line: explained[line] < _OVERLAP) if free]
    return [(run[0] / count, len(run) / count) for run in runs if len(run) >= _NARROWEST_STRIP * count]
