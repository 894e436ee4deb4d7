"""Edge Histogram: how many small blocks in each of 4 × 4 regions hold each of five kinds of edge."""

import cv2
import numpy as np

from indexer.features.mpeg7.stacks import converted, resized, shares, sides
from mappings.arrays import Floats, Pixels

EDGES = ("vertical", "horizontal", "rising", "falling", "undirected")
REGIONS = 4  # along each side
BLOCKS = 1100
MIN_STRENGTH = 11  # grey levels
GLOBAL_WEIGHT = 5
_ROOT = np.sqrt(2)
# Over a block's quarters: upper left, upper right, lower left, lower right.
_FILTERS = np.array(
    [[1, -1, 1, -1], [1, 1, -1, -1], [_ROOT, 0, 0, -_ROOT], [0, _ROOT, -_ROOT, 0], [2, -2, -2, 2]], np.float32
)
_GRID = np.arange(REGIONS**2).reshape(REGIONS, REGIONS)
_SQUARES = [_GRID[top : top + 2, left : left + 2].ravel() for top, left in ((0, 0), (0, 2), (2, 0), (2, 2), (1, 1))]
_EACH = np.eye(REGIONS**2)
# (30, 16): each region; the means of 4 rows, 4 columns and 5 squares; and the whole.
_POOLS = np.vstack([_EACH, _EACH[[*_GRID, *_GRID.T, *_SQUARES]].mean(axis=1), GLOBAL_WEIGHT * _EACH.mean(axis=0)])


def measure(stack: Pixels) -> Floats:
    """(pictures, 80): by region, row by row, the share of its blocks with each of EDGES."""
    down, across = sides(stack.shape[1], stack.shape[2], BLOCKS / REGIONS**2, 1)
    grey = resized(converted(stack, cv2.COLOR_RGB2GRAY), 2 * REGIONS * down, 2 * REGIONS * across)
    quarters = grey.reshape(-1, REGIONS, down, 2, REGIONS, across, 2).transpose(3, 6, 0, 1, 4, 2, 5).reshape(4, -1)
    strengths = np.abs(_FILTERS @ quarters)
    edges = np.where(strengths.max(axis=0) >= MIN_STRENGTH, strengths.argmax(axis=0), len(EDGES))
    return shares(edges.reshape(-1, down * across), len(EDGES) + 1)[:, :-1].reshape(len(stack), -1)


def distance(one: Floats, others: Floats) -> Floats:
    return np.asarray(np.abs(_POOLS @ (others - one).reshape(-1, REGIONS**2, len(EDGES))).sum(axis=(1, 2)))
