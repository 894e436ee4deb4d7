"""From what was measured of a pair to how surely it is one plate, or one composition.

Any two portraits agree a good deal, and any two battles very little. So each picture has a yardstick, which is what
its unrelated look-alikes achieve, and a pair is held against the yardsticks of both.
"""

from typing import Any, NamedTuple

import numpy as np

from mappings.arrays import Floats, Integers

SAME_LINES = 0.67  # impressions of one woodblock lie around 0.8, and close recuts around 0.5
COPIED_LINES, COPIED_EVIDENCE = 0.23, 0.35  # a look-alike with more of either is no yardstick
RANKS = slice(2, 8)  # among a picture's look-alikes; the first may yet be copies
USUAL, MIN_YARDSTICK = 0.09, 0.04  # the first stands in for the look-alikes that a picture lacks
LINES_WEIGHT = 3
MIN_LINES = 0.05  # with less nothing convinces: two pages of text agree in all but their lines
CONVINCING_RATIO = 2.45
MIN_PLATE_COVER, MIN_FAMILY_COVER = 0.7, 0.55  # a detail, or one of two prints on a sheet, covers less
STRONGEST = 1.5  # so that one excellent pair cannot outvote several failures


class Measures(NamedTuple):
    evidence: float  # that the patches obey one map
    lines: float  # their correlation
    cover: float  # the share of a picture that the other lies over, whichever is less
    fit: Floats  # (3, 3), from the first one's unit square to the second's

    @property
    def mirrored(self) -> bool:
        return bool(np.linalg.det(self.fit) < 0)


def yardsticks(count: int, ends: Integers, evidence: Floats, lines: Floats) -> Floats:
    """(pictures,), from the (pairs, 2) places that were compared."""
    unrelated = (lines < COPIED_LINES) & (evidence < COPIED_EVIDENCE)
    places, values = ends[unrelated].ravel(), np.repeat(evidence[unrelated], 2)
    order = np.lexsort((-values, places))
    places, values = places[order], values[order]
    ranks = np.arange(len(places)) - places.searchsorted(places)
    table, kept = np.full((count, RANKS.stop), USUAL, np.float32), ranks < RANKS.stop
    table[places[kept], ranks[kept]] = values[kept]
    return np.maximum(table[:, RANKS].mean(axis=1), MIN_YARDSTICK)


def strength(evidence: Any, lines: Any, one_yardstick: Any, other_yardstick: Any) -> Any:
    """Of one pair, or of arrays of them. 1 is just convincing."""
    ratio = evidence / np.sqrt(one_yardstick * other_yardstick) + LINES_WEIGHT * lines
    return ratio / CONVINCING_RATIO * np.where(lines < MIN_LINES, CONVINCING_RATIO / (CONVINCING_RATIO + ratio), 1)


def plate_strength(lines: Any, cover: Any, mirrored: Any) -> Any:
    return lines / SAME_LINES * (cover >= MIN_PLATE_COVER) * np.logical_not(mirrored)


def score_of(strength: Any) -> Any:
    """From 0 to 1, and a half where it is just convincing."""
    return strength**2 / (1 + strength**2)
