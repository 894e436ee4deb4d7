"""What does not depend on labels: where each work lies, and which works are its neighbours."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from indexer.annotation.examples import spread
from indexer.annotation.features import Features
from indexer.annotation.space import Space
from indexer.matching.neighbours import nearest_neighbours
from mappings.arrays import Floats, Integers
from mappings.vectors import to_unit

DIMENSIONS = 512
NEIGHBOURS = 10
MOST_FITTED = 4000  # works from which the axes are found
BLOCK_ROWS = 4096
WHITENING = 0.5  # half way to equal variances: the strongest axes tell of paper and style more than of subject
TINY = 1e-6


@dataclass(frozen=True, eq=False)
class Layout:
    """`places` is (works, dimensions), of unit length; the others are (works, neighbours), as `nearest_neighbours`."""

    places: Floats
    neighbours: Integers
    cosines: Floats


def layout_of(features: Features) -> Layout:
    """Project the works on their principal axes, and find each one's neighbours there."""
    space = Space(features)
    axes = _axes(space.vectors(spread(np.arange(len(features)), MOST_FITTED)))
    places = np.empty((len(features), axes.shape[1]), np.float32)
    for rows in row_blocks(len(features)):
        places[rows] = to_unit(space.vectors(rows) @ axes)
    return Layout(places, *nearest_neighbours(places, NEIGHBOURS))


def row_blocks(count: int) -> Iterator[Integers]:
    return (np.arange(start, min(start + BLOCK_ROWS, count)) for start in range(0, count, BLOCK_ROWS))


def _axes(sample: Floats) -> Floats:
    """(features, dimensions): the principal axes, found from the smaller of the two Gram matrices."""
    few = len(sample) < sample.shape[1]
    variances, axes = eigh(sample @ sample.T if few else sample.T @ sample, driver="evd")
    variances, axes = variances[-DIMENSIONS:].clip(TINY), axes[:, -DIMENSIONS:]
    axes = to_unit(axes.T @ sample).T if few else axes
    return np.asarray(axes * (variances + variances.mean()) ** (-WHITENING / 2), np.float32)
