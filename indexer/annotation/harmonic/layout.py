"""What does not depend on labels: where each work lies, and which works are its neighbours.

Near neighbours mostly share their labels, so what tells them apart (inking, paper, the scan) is noise. The projection
plays those directions down, as a linear discriminant would if each neighbourhood were a class.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from indexer.annotation.examples import spread
from indexer.annotation.features import Features
from indexer.annotation.space import Space
from indexer.matching.neighbours import nearest_neighbours
from mappings.arrays import Floats, Integers
from mappings.vectors import to_unit

DIMENSIONS = 768
NEIGHBOURS = 10
MOST_FITTED = 4000  # works from which the axes are found
BLOCK_ROWS = 4096
ALIKE = 3  # nearest neighbours whose differences from a work are taken for noise
TINY = 1e-6


@dataclass(frozen=True, eq=False)
class Layout:
    """`places` is (works, dimensions), of unit length; the others are (works, neighbours), as `nearest_neighbours`."""

    places: Floats
    neighbours: Integers
    cosines: Floats


def layout_of(features: Features) -> Layout:
    """Project the works on their principal axes, and find each one's neighbours there."""
    if len(features) == 0:
        return Layout(np.zeros((0, 0)), np.zeros((0, 0), int), np.zeros((0, 0)))
    space = Space(features)
    axes = _axes(space.vectors(spread(np.arange(len(features)), MOST_FITTED)))
    places = np.empty((len(features), axes.shape[1]), np.float32)
    for rows in row_blocks(len(features)):
        places[rows] = to_unit(space.vectors(rows) @ axes)
    return Layout(places, *nearest_neighbours(places, NEIGHBOURS))


def row_blocks(count: int) -> Iterator[Integers]:
    return (np.arange(start, min(start + BLOCK_ROWS, count)) for start in range(0, count, BLOCK_ROWS))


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
