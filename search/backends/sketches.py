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
from mappings.vectors import to_unit

AXES = 128
MIN_VALUES = 10_000_000  # vectors times dimensions; fewer are scanned in a moment
SCANS_FIRST = 3  # before a sketch is made, so that a single command never pays for one
MAX_GROWTH = 1.02  # of an array, before it is sketched again
_FITTED, _AT_ONCE = 4000, 4096
_ROUNDING = 1e-3  # of the cosines that the ceilings are compared with


@dataclass(frozen=True, eq=False)
class Sketch:
    """From `levels` on, each array has an entry for each vector."""

    mean: Floats
    axes: Floats  # (dimensions, AXES)
    levels: Vectors
    scales: Floats
    rests: Floats
    offsets: Floats  # its product with the mean, once that is taken away
    error: float  # the longest that rounding to levels left out

    @classmethod
    def of(cls, stored: Vectors) -> Self:
        sample = to_unit(stored[:: max(len(stored) // _FITTED, 1)])
        mean = sample.mean(axis=0)
        sample -= mean
        axes = np.linalg.eigh(sample.T @ sample)[1][:, -AXES:].copy()
        blocks = (_parts(stored[at : at + _AT_ONCE], mean, axes) for at in range(0, len(stored), _AT_ONCE))
        levels, scales, rests, offsets, errors = map(np.concatenate, zip(*blocks, strict=True))
        return cls(mean, axes, levels, scales, rests, offsets, float(errors.max()))

    def ceilings(self, vector: Vectors, size: int) -> Floats:
        """(size,): no cosine is higher. Vectors that came after the sketch have no ceiling."""
        levels, (scale,), (rest,), (offset,), (error,) = _parts(vector[None], self.mean, self.axes)
        found = np.full(max(size, len(self.levels)), np.inf, np.float32)
        own = found[: len(self.levels)]
        own[:] = np.asarray(simsimd.cdist(levels, self.levels, "dot"))[0]
        own *= scale * self.scales
        own += rest * self.rests
        own += self.offsets
        slack = error * (1 + np.linalg.norm(self.mean)) + self.error * np.linalg.norm(levels * scale) + _ROUNDING
        own += offset + self.mean @ self.mean + slack
        return found


def _parts(vectors: Vectors, mean: Floats, axes: Floats) -> tuple[Vectors, Floats, Floats, Floats, Floats]:
    centred = to_unit(vectors) - mean
    along = centred @ axes
    scales = np.abs(along).max(axis=1).clip(1e-12) / 127
    levels = np.rint(along / scales[:, None])
    rests = np.sqrt((np.vecdot(centred, centred) - np.vecdot(along, along)).clip(1e-6))
    errors = np.linalg.norm(along - levels * scales[:, None], axis=1)
    return levels.astype(np.int8), scales, rests, centred @ mean, errors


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
