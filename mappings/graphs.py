"""The short vectors over which Elasticsearch builds its graphs. They find a shortlist, which the full ones then order.

A graph over 128 bytes is built and walked several times as fast as one over 768, which pays for a better one.
"""

import numpy as np

from mappings.arrays import Arrays, Vectors
from mappings.vectors import principal_axes, split_along, to_unit

GRAPHED_SPACES = ("subject", "composition")  # the others are short, seldom asked, or must miss nothing
MAX_SCANNED = 20_000  # works; a scan of so many takes a few milliseconds
DIMENSIONS = 128
_REACH = 0.7  # the farthest from the mean that a byte holds along one axis


def fit_axes(vectors: Vectors) -> Arrays:
    return dict(zip(("mean", "axes"), principal_axes(vectors, DIMENSIONS - 1), strict=True))


def shortened(vectors: Vectors, model: Arrays, rest: float = 1) -> Vectors:
    """(vectors, DIMENSIONS): the place along the axes, then `rest` times the length of what they leave out."""
    along, rests = split_along(to_unit(vectors) - model["mean"], model["axes"])
    short = np.column_stack([along, rest * rests]) * vectors.any(axis=1, keepdims=True)
    return np.rint(short * (127 / _REACH)).clip(-127, 127).astype(np.int8)
