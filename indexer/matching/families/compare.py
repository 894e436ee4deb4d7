"""Comparing two works from what is stored of them: their patches align them, and their lines confirm it."""

from functools import cached_property

import cv2
import numpy as np

from indexer.matching.agreement import agree
from indexer.matching.families.lines import Grey, line_work, overlay
from indexer.matching.families.strength import Measures
from indexer.matching.geometry import MIRROR, is_sound, shares
from mappings.arrays import Floats, Vectors
from mappings.vectors import to_unit

MIN_EVIDENCE = 0.09  # with less, as nine in ten look-alikes have, the lines are not laid over each other


class Candidate:
    """A picture as it is compared: its stored patches, and its thumbnail, which is decoded only if needed."""

    def __init__(self, patches: Vectors, jpeg: bytes) -> None:
        self.patches, self._jpeg = patches, jpeg

    @cached_property
    def pooled(self) -> Floats:
        """(4, 4, dimensions)."""
        side = len(self.patches) // 4
        return to_unit(to_unit(self.patches).reshape(4, side, 4, side, -1).sum(axis=(1, 3)))

    @cached_property
    def grey(self) -> Grey:
        return np.asarray(cv2.imdecode(np.frombuffer(self._jpeg, np.uint8), cv2.IMREAD_GRAYSCALE))

    @cached_property
    def lines(self) -> Grey:
        return line_work(self.grey)


def compare(first: Candidate, second: Candidate) -> Measures:
    """The mirror image is tried only if its pooled patches are the closer."""
    straight, reversed_ = (np.vdot(first.pooled, second.pooled[:, ::step]) for step in (1, -1))
    found = agree(first.patches, np.stack([second.patches, second.patches[:, ::-1]][: 1 + (reversed_ > straight)]))
    support = found.support.reshape(-1, *first.patches.shape[:2])
    edge = support.shape[1] // 4  # the middle counts twice, as a shared frame proves nothing
    evidence = np.sqrt(support.mean(axis=(1, 2)) * support[:, edge:-edge, edge:-edge].mean(axis=(1, 2)))
    best = evidence.argmax()
    if not is_sound(found.transforms[best]):
        return Measures(0.0, 0.0, 0.0, np.eye(3))
    fit = MIRROR @ found.transforms[best] if best else found.transforms[best]
    lines, cover = overlay(first.lines, second.lines, fit) if evidence[best] >= MIN_EVIDENCE else (0.0, 0.0)
    return Measures(float(evidence[best]), max(lines, 0), cover or min(shares(fit)), fit)
