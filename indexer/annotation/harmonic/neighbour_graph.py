"""What does not depend on labels: where each work lies, and which works are its neighbours.

Near neighbours mostly share their labels, so what tells them apart (inking, paper, the scan) is noise. The projection
plays those directions down, as a linear discriminant would if each neighbourhood were a class.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from indexer.annotation.examples import spread
from indexer.annotation.features import Features
from indexer.annotation.space import Space, centred
from indexer.matching.neighbours import blocks_of, nearest_neighbours, neighbours_after
from mappings.arrays import Floats, Integers, Vectors
from mappings.vectors import to_bytes, to_unit

DIMENSIONS = 768
NEIGHBOURS = 10
MAX_FITTED = 4000  # works from which the axes are found
ALIKE = 3  # nearest neighbours whose differences from a work are taken for noise
EDGE_SHARPNESS = 8.0  # an edge weighs exp(this × cosine)
TINY = 1e-6


@dataclass(frozen=True, eq=False)
class NeighbourGraph:
    """`places` is (works, dimensions); `neighbours` and `cosines` are as `nearest_neighbours` gives them."""

    centres: Floats
    axes: Floats
    places: Vectors
    neighbours: Integers
    cosines: Floats

    @cached_property
    def steps(self) -> csr_array:
        """Sparse (works, works): each step's chance. Edges run both ways, and the nearer neighbour weighs more."""
        joined = self.neighbours >= 0
        weights = np.exp(EDGE_SHARPNESS * (self.cosines[joined] - 1))
        starts = np.append(0, joined.sum(axis=1).cumsum()).astype(np.int32)
        edges = csr_array((weights, self.neighbours[joined], starts), shape=(len(self.places),) * 2)
        edges = edges + edges.T
        edges.data /= np.repeat(edges.sum(axis=1), np.diff(edges.indptr))
        return edges

    def vectors(self, works: Integers) -> Floats:
        return to_unit(self.places[works])

    def after(self, origins: Integers, newcomers: Features) -> NeighbourGraph:
        """On the same axes, after works have come and gone. `origins` has each work's former place, or -1."""
        places = self.places.take(origins, axis=0)
        places[origins < 0] = _places(newcomers, self.centres, self.axes)
        found = neighbours_after(origins, self.neighbours, self.cosines, lambda works: to_unit(places[works]))
        return NeighbourGraph(self.centres, self.axes, places, *found)


def build_graph(features: Features) -> NeighbourGraph:
    """Project the works on their principal axes, and find each one's neighbours there."""
    space = Space(features)
    axes = _axes(space.vectors(spread(np.arange(len(features)), MAX_FITTED)))
    places = _places(features, space.centres, axes)
    return NeighbourGraph(space.centres, axes, places, *nearest_neighbours(to_unit(places), NEIGHBOURS))


def _places(features: Features, centres: Floats, axes: Floats) -> Vectors:
    places = np.empty((len(features), axes.shape[1]), np.int8)
    for rows in blocks_of(np.arange(len(features))):
        places[rows] = to_bytes(centred(features.of(rows), centres) @ axes)
    return places


def _axes(sample: Floats) -> Floats:
    """(features, dimensions): the principal axes, then shrunk in the directions along which near neighbours differ."""
    few = len(sample) < sample.shape[1]
    variances, axes = np.linalg.eigh(sample @ sample.T if few else sample.T @ sample)
    variances, axes = variances[-DIMENSIONS:].clip(TINY), axes[:, -DIMENSIONS:]
    axes = to_unit(axes.T @ sample).T if few else axes

    projected = to_unit(sample @ axes)
    # Half way to equal variances, as the strongest axes would otherwise choose neighbours by paper and style.
    alike, _ = nearest_neighbours(to_unit(projected * (variances + variances.mean()) ** -0.25), ALIKE)
    differences = (projected[:, None] - projected[alike])[alike >= 0]
    nuisances, directions = np.linalg.eigh(differences.T @ differences)
    return np.asarray(axes @ directions / np.sqrt(nuisances.clip(0) + max(nuisances.mean(), TINY)), np.float32)
