"""Short forms of long vectors, which give a ceiling for each cosine. Only what could still win is then read in full.

A unit vector is the mean, plus a part along the principal axes, plus a rest. The first two are compared, and the rests
can add no more than the product of their lengths. So the search stays exact.
"""

import threading
from dataclasses import dataclass
from itertools import count
from typing import Self

import numpy as np
import simsimd
from cachetools import LRUCache

from mappings.arrays import Floats, Vectors
from mappings.vectors import principal_axes, split_along, to_unit

AXES = 128
MIN_VALUES = 10_000_000  # vectors times dimensions; fewer are scanned in a moment
SCANS_FIRST = 3  # before a sketch is made, so that a single command never pays for one
MAX_GROWTH = 1.02  # of an array, before it is sketched again
_AT_ONCE = 4096
_ROUNDING = 1e-3  # of the cosines that the ceilings are compared with


@dataclass(frozen=True, eq=False)
class Sketch:
    mean: Floats
    axes: Floats  # (dimensions, AXES)
    levels: Vectors  # (vectors, AXES), which times `scales` are nearly their parts along the axes
    scales: Floats
    measures: Floats  # (4, vectors), as `_parts` gives them

    @classmethod
    def of(cls, stored: Vectors) -> Self:
        mean, axes = principal_axes(stored, AXES)
        blocks = (_parts(stored[at : at + _AT_ONCE], mean, axes) for at in range(0, len(stored), _AT_ONCE))
        levels, scales, measures = map(np.concatenate, zip(*blocks, strict=True))
        return cls(mean, axes, levels, scales, measures.T.copy())

    def ceilings(self, vector: Vectors, size: int) -> Floats:
        """(size,): no cosine is higher. Vectors that came after the sketch have no ceiling."""
        levels, (scale,), ((offset, rest, error, length),) = _parts(vector[None], self.mean, self.axes)
        found = np.full(max(size, len(self.levels)), np.inf, np.float32)
        own = found[: len(self.levels)]
        simsimd.cdist(levels, self.levels, "dot", out=own[None])
        own *= scale * self.scales
        own += np.einsum("m,mv->v", np.array([1, rest, length + error, error], np.float32), self.measures)
        own += offset + self.mean @ self.mean + _ROUNDING
        return found


def _parts(vectors: Vectors, mean: Floats, axes: Floats) -> tuple[Vectors, Floats, Floats]:
    """Levels, scales, and measures: the product with the mean, and the lengths of rest, rounding and part."""
    centred = to_unit(vectors) - mean
    along, rests = split_along(centred, axes)
    scales = np.abs(along).max(axis=1).clip(1e-12) / 127
    levels, lengths = np.rint(along / scales[:, None]), np.linalg.norm(along, axis=1)
    errors = np.linalg.norm(along - levels * scales[:, None], axis=1)
    return levels.astype(np.int8), scales, np.column_stack([centred @ mean, rests, errors, lengths])


class _Sketcher:
    def __init__(self) -> None:
        self.sketch: Sketch | None = None
        self._scans = count(1)

    def scanned(self, stored: Vectors) -> None:
        is_behind = self.sketch is None or len(stored) > MAX_GROWTH * len(self.sketch.levels)
        if is_behind and next(self._scans) == SCANS_FIRST:
            threading.Thread(target=self._make, args=(stored,), daemon=True).start()

    def _make(self, stored: Vectors) -> None:
        self.sketch, self._scans = Sketch.of(stored), count(1)


_sketchers, _lock = LRUCache[str, _Sketcher](8), threading.Lock()


def sketch_of(array_id: str, stored: Vectors) -> Sketch | None:
    """If it is ready. One is made in the background for a large array that is asked for again and again."""
    if stored.size < MIN_VALUES or stored.shape[1] < 4 * AXES:
        return None
    with _lock:
        sketcher = _sketchers.setdefault(array_id, _Sketcher())
        sketcher.scanned(stored)
    return sketcher.sketch
