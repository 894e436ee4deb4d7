"""How far a query's patches agree with each of many pictures under one affine map, when no single match is sure.

Between two hands' versions of a composition, the nearest patch is often the wrong one. So every pair of patches gets
a soft weight, high where each prefers the other. The weights vote among all scales and shifts, and the winner is
refined by weighted least squares. Nothing is random. The constants are ours.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from indexer.matching.geometry import centres
from mappings.arrays import Floats, Vectors
from mappings.vectors import to_unit

_SHARPNESS = 15  # of the softmax over cosines
_SCALES = 2 ** (np.arange(-8, 8) / 4)  # the query's side, in sides of the other picture: 0.25 to 3.4
_OVERHANG = 0.13  # how far the smaller of two pictures may reach out of the larger, in sides
_SHIFT_STEP = 0.08
_STRETCH = 0.55  # the log of the most that one axis may be stretched, beyond what the query's shape explains
_VOTING_REACH = 0.9  # in the other picture's cells
_REFINING_REACHES = (1.2, 1.0, 0.8, 0.8)
_STIFFNESS = 0.01  # holds a map with little evidence where it was
_BATCH = 8  # pictures whose weights fit the processor's cache
_FARTHEST = 30  # exponents beyond this would give subnormal numbers, which are slow


class Agreement(NamedTuple):
    """Coordinates run from (0, 0), a picture's top left corner, to (1, 1); cells are numbered row by row."""

    support: Floats  # (pictures, query cells): the weight of each cell's matches near where the map sends it
    targets: Floats  # (pictures, query cells, 2): the mean (x, y) of those matches
    transforms: Floats  # (pictures, 3, 3), from the query to each picture


def agree(query_patches: Vectors, patches: Vectors, aspect: float = 1.0) -> Agreement:
    """Fit (rows, columns, d) patches to each of (pictures, side, side, d). `aspect` is the query's width / height."""
    query = to_unit(query_patches)
    batches = [_agree(query, to_unit(patches[at : at + _BATCH]), aspect) for at in range(0, len(patches), _BATCH)]
    return Agreement(*map(np.concatenate, zip(*batches, strict=True)))


def _agree(query: Floats, patches: Floats, aspect: float) -> Agreement:
    weights = _soft_matches(query, patches)
    count, side, _, rows, columns = weights.shape
    maps = _vote(weights, aspect)
    weights = weights.reshape(count, side, side, -1)
    places = np.column_stack([centres(rows, columns), np.ones(rows * columns, np.float32)])
    line = (np.arange(side, dtype=np.float32) + 0.5) / side
    for reach in _REFINING_REACHES:
        across, down = (
            _bell((line[:, None] - sent[:, None]) * (side / reach)) for sent in (maps @ places.T).swapaxes(0, 1)
        )
        by_column = np.einsum("byxq,byq->bxq", weights, down) * across
        by_row = np.einsum("byxq,bxq->byq", weights, across) * down
        support, pulls = by_column.sum(axis=1), np.stack([line @ by_column, line @ by_row], axis=1)
        normal = (places.T * support[:, None]) @ places + _STIFFNESS * np.eye(3, dtype=np.float32)
        maps = (pulls @ places + _STIFFNESS * maps) @ np.linalg.inv(normal)
    transforms = np.concatenate([maps, np.broadcast_to([0.0, 0.0, 1.0], (count, 1, 3))], axis=1)
    return Agreement(support, (pulls / np.maximum(support, 1e-12)[:, None]).swapaxes(1, 2), transforms)


def _soft_matches(query: Floats, patches: Floats) -> Floats:
    """(pictures, side, side, rows, columns): the geometric mean of the softmax each way."""
    width = query.shape[-1]
    weights = patches.reshape(-1, width) @ (_SHARPNESS * query.reshape(-1, width).T)
    weights = np.asarray(np.exp(weights, out=weights)).reshape([len(patches), -1, weights.shape[-1]])
    by_query, by_other = np.einsum("bpq->bq", weights), np.einsum("bpq->bp", weights)
    weights *= by_query[:, None] ** -0.5
    weights *= by_other[..., None] ** -0.5
    return weights.reshape(*patches.shape[:3], *query.shape[:2])


def _vote(weights: Floats, aspect: float) -> Floats:
    """(pictures, 2, 3): the scales and shifts that gather most weight. The axes separate, so two products try all."""
    count, side, _, rows, columns = weights.shape
    (across, across_reach), (down, down_reach) = _placings(columns, side), _placings(rows, side)
    by_axis = weights.transpose(0, 1, 3, 2, 4).reshape(-1, side * columns)
    votes = down_reach @ (by_axis @ across_reach.T).reshape(count, side * rows, -1)
    stretch, explained = np.log(across[:, 0] / down[:, :1]), float(np.log(aspect))
    votes *= np.abs(stretch - explained / 2) < _STRETCH + abs(explained) / 2
    best_down, best_across = np.unravel_index(votes.reshape(count, -1).argmax(axis=1), stretch.shape)
    maps = np.zeros((count, 2, 3), np.float32)
    maps[:, 0, ::2], maps[:, 1, 1:] = across[best_across], down[best_down]
    return maps


@lru_cache(maxsize=64)
def _placings(cells: int, side: int) -> tuple[Floats, Floats]:
    """Along one axis: each (scale, shift), and (placings, side * cells), how well it fits each pair of cells."""
    placings = []
    for scale in _SCALES:
        first, last = min(0, 1 - scale) - _OVERHANG, max(0, 1 - scale) + _OVERHANG
        steps = int((last - first) / (_SHIFT_STEP * max(scale, 1))) + 2
        placings += [(scale, shift) for shift in np.linspace(first, last, steps)]
    scales, shifts = np.array(placings).T[..., None, None]
    misses = (scales * (np.arange(cells) + 0.5) / cells + shifts) * side - (np.arange(side)[:, None] + 0.5)
    fits = _bell(misses / (_VOTING_REACH * np.sqrt(np.maximum(scales, 1))))
    return np.array(placings, np.float32), fits.reshape(len(placings), -1).astype(np.float32)


def _bell(deviations: Floats) -> Floats:
    heights: Floats = np.exp(-np.minimum(0.5 * deviations * deviations, _FARTHEST))
    return heights
