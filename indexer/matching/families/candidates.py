"""Which pairs of pictures are worth comparing, kept up to date as pictures come and go.

Each picture remembers its nearest neighbours, and a newcomer takes its place in the lists of the others. The pairs
therefore depend on which pictures there are, and not on the order in which they came.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from indexer.features.patches import LAYOUT_DIMENSIONS, LAYOUT_GRID
from indexer.matching.neighbours import Nearest, neighbours_after
from mappings.arrays import Floats, Integers, Vectors
from mappings.vectors import to_unit

CLOSEST = 8  # neighbours that are always compared
REMEMBERED = 32
SAMPLED = 6  # one in this many of the others is compared, which ties the parts of a large family together
MIN_SAMPLED = 0.75  # cosine
COMPOSITION_WEIGHT = 0.7


def candidate_vectors(layouts: Vectors, compositions: Vectors) -> Floats:
    """(pictures, dimensions): what lies where, whichever way round, beside what kind of picture it is."""
    grids = to_unit(layouts).reshape(len(layouts), LAYOUT_GRID, LAYOUT_GRID, LAYOUT_DIMENSIONS)
    folded = (grids + grids[:, :, ::-1])[:, :, : LAYOUT_GRID // 2].reshape(len(grids), layouts.shape[1] // 2)
    return to_unit(np.hstack([to_unit(folded), COMPOSITION_WEIGHT * to_unit(compositions)]))


@dataclass(frozen=True)
class Neighbourhood:
    keys: Integers  # (pictures,), ascending
    nearest: Integers  # (pictures, REMEMBERED) places among the keys, or -1
    cosines: Floats

    @classmethod
    def empty(cls) -> Neighbourhood:
        nobody = Nearest(0, REMEMBERED)
        return cls(np.zeros(0, np.int64), nobody.works, nobody.cosines)

    def updated(self, keys: Integers, vectors: Callable[[Integers], Floats]) -> Neighbourhood:
        """For the pictures with these ascending keys. `vectors` gives the unit vectors of some places among them."""
        if np.array_equal(keys, self.keys):
            return self
        origins = np.where(np.isin(keys, self.keys), self.keys.searchsorted(keys), -1)
        return Neighbourhood(keys, *neighbours_after(origins, self.nearest, self.cosines, vectors))

    def _pairs(self) -> Integers:
        """(pairs, 2) places among the keys, the lower first; some come twice."""
        own, rank = np.nonzero((self.nearest >= 0) & np.isfinite(self.cosines))
        other = self.nearest[own, rank]
        drawn = (self.keys[own] ^ self.keys[other]) % SAMPLED == 0  # keys are hashes, so this is a fair draw
        wanted = (rank < CLOSEST) | (drawn & (self.cosines[own, rank] >= MIN_SAMPLED))
        return np.column_stack([np.minimum(own, other)[wanted], np.maximum(own, other)[wanted]])

    def changes(self, later: Neighbourhood) -> tuple[Integers, Integers]:
        """The pairs that are dropped and those that are added, both (pairs, 2) keys, the lower first."""
        keys = _distinct(np.concatenate([self.keys, later.keys]))
        digits = np.array([len(keys), 1], np.int64)
        old, new = (_distinct(keys.searchsorted(one.keys)[one._pairs()] @ digits) for one in (self, later))
        dropped, added = (
            np.column_stack(np.divmod(np.setdiff1d(*codes, assume_unique=True), len(keys)))
            for codes in ((old, new), (new, old))
        )
        return keys[dropped], keys[added]


def _distinct(numbers: Integers) -> Integers:
    """Ascending. `np.unique` hashes, which for a million numbers takes many times as long as sorting."""
    ordered = np.sort(numbers)
    return np.delete(ordered, np.flatnonzero(ordered[1:] == ordered[:-1]))
