"""How the paper's methods see either kind of features: as similarities in 0..1, and as vectors for classifiers.

Visual words have the paper's histogram intersection. Networks have exp((cosine − 1) / width), which is ours: the graph
methods need weights that are never negative, and that fall fast enough for a few near works to outvote many far ones.
"""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from indexer.annotation.examples import spread
from indexer.annotation.features import Features
from indexer.annotation.similarity import intersection_with
from mappings.arrays import Floats, Integers
from mappings.vectors import to_histograms, to_unit

WIDTH = 0.1  # a work whose cosine is lower by this much weighs 1/e as much
CENTRE_SAMPLE = 4096  # works whose mean stands for the collection's
BATCH = 512  # works that are scored at once

Comparison = Callable[[Integers], Floats]  # works to their (works, references) similarities


class Space:
    def __init__(self, features: Features) -> None:
        self._features = features

    @cached_property
    def centres(self) -> Floats:
        """The mean of each block, side by side."""
        sample = self._features.of(spread(np.arange(len(self._features)), CENTRE_SAMPLE))
        return np.hstack([to_unit(block).mean(axis=0) for block in sample.blocks.values()])

    def vectors(self, works: Integers) -> Floats:
        return centred(self._features.of(works), self.centres)

    def compared_with(self, references: Integers) -> Comparison:
        """A work's similarity to itself is given as zero, so that it never votes for its own labels."""
        similarities = self._similarities(references)
        return lambda works: similarities(works) * (works[:, None] != references)

    def _similarities(self, references: Integers) -> Comparison:
        if self._features.kind == "words":
            roots = self._features.blocks["words"]
            intersect = intersection_with(to_histograms(roots[references]))
            return lambda works: intersect(to_histograms(roots[works]))
        vectors = self.vectors(references)
        return lambda works: np.exp((np.minimum(self.vectors(works) @ vectors.T, 1) - 1) / WIDTH)


def centred(features: Features, centres: Floats) -> Floats:
    """(works, dimensions), of length one: the blocks, each centred on the collection, with equal weight."""
    blocks = features.blocks.values()
    by_block = np.split(centres, np.cumsum([block.shape[1] for block in blocks])[:-1])
    return to_unit(np.hstack([to_unit(to_unit(block) - at) for block, at in zip(blocks, by_block, strict=True)]))


def batches(count: int) -> Iterator[slice]:
    return (slice(start, start + BATCH) for start in range(0, count, BATCH))
