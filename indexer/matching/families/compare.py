"""Comparing two pictures: their patches align them, and their lines say whether composition or plate is the same."""

from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from indexer.matching.correspondence import correspond
from indexer.matching.families.lines import Grey, line_work, overlay
from mappings.arrays import Floats, Vectors
from mappings.vectors import to_unit

# Chosen by looking at pairs of woodcuts and of paintings on either side of each.
SAME_LINES = 0.67  # impressions of one woodblock lie around 0.8, and close recuts around 0.5
COPIED_LINES = 0.23  # unrelated look-alikes lie around 0.04, and seldom pass 0.15
MIN_CORRESPONDENCE = 0.04  # this spares the overlay for 8 in 10 mere look-alikes, and loses 1 in 1,000 true pairs
MIN_COVER = 0.7  # a detail, or one of two prints on a sheet, covers less
STRONGEST = 1.5  # so that one excellent pair cannot outvote several failures

_MIRROR = np.array([[-1.0, 0, 1], [0, 1, 0], [0, 0, 1]])


class Candidate:
    """A picture as it is compared: its stored patches, and its thumbnail, which is decoded only if needed."""

    def __init__(self, patches: Vectors, jpeg: bytes) -> None:
        self.patches, self._jpeg = patches, jpeg

    @cached_property
    def pooled(self) -> Floats:
        """(4, 4, dimensions): the patches, pooled. Unlike the stored graph, this one can be mirrored."""
        side = len(self.patches) // 4
        return to_unit(self.patches.reshape(4, side, 4, side, -1).sum(axis=(1, 3), dtype=np.float32))

    @cached_property
    def lines(self) -> Grey:
        return line_work(np.asarray(cv2.imdecode(np.frombuffer(self._jpeg, np.uint8), cv2.IMREAD_GRAYSCALE)))


class Measures(NamedTuple):
    lines: float
    cover: float
    mirrored: bool

    @property
    def strengths(self) -> tuple[float, float]:
        """As one plate and as one family; 1 is just enough."""
        if self.cover < MIN_COVER or self.lines <= 0:
            return 0.0, 0.0
        return 0.0 if self.mirrored else self.lines / SAME_LINES, min(self.lines / COPIED_LINES, STRONGEST)


def compare(first: Candidate, second: Candidate) -> Measures:
    """The mirror image is tried only if its pooled patches are the closer."""
    direct = _measure(first, second, mirrored=False)
    straight, reversed_ = (np.vdot(first.pooled, second.pooled[:, ::step]) for step in (1, -1))
    if reversed_ <= straight or direct.lines >= SAME_LINES:
        return direct
    return max(direct, _measure(first, second, mirrored=True), key=lambda measures: measures.strengths[1])


def _measure(first: Candidate, second: Candidate, mirrored: bool) -> Measures:
    found = correspond(first.patches, second.patches[:, ::-1] if mirrored else second.patches)
    if found.score < MIN_CORRESPONDENCE:
        return Measures(0.0, 0.0, mirrored)
    rough = _MIRROR @ found.transform if mirrored else found.transform
    return Measures(*overlay(first.lines, second.lines, rough), mirrored)
