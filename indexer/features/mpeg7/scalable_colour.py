"""Scalable Colour: the coarsest Haar coefficients of an HSV histogram."""

import cv2
import numpy as np

from indexer.features.mpeg7.stacks import converted, shares
from mappings.arrays import Floats, Pixels

BINS = (16, 4, 4)  # hue, saturation, value
KEPT = (8, 2, 4)  # the resolution that the first 64 coefficients hold
COMPRESSION = 0.4  # the power that stands in for the standard's non-linear quantiser


def _haar(size: int) -> Floats:
    """The orthonormal Haar basis, a function to a row, coarsest first."""
    if size == 1:
        return np.ones((1, 1))
    sums, differences = np.kron(_haar(size // 2), [1, 1]), np.kron(np.eye(size // 2), [1, -1])
    return np.asarray(np.vstack([sums, differences]) / np.sqrt(2))


_HUE, _SATURATION, _VALUE = (_haar(size)[:kept] for size, kept in zip(BINS, KEPT, strict=True))
BASIS = np.kron(np.kron(_HUE, _SATURATION), _VALUE)  # (64, 256)


def measure(stack: Pixels) -> Floats:
    """(pictures, 64)."""
    levels = (converted(stack, cv2.COLOR_RGB2HSV_FULL) * (np.array(BINS, np.float32) / 256)).astype(np.int16)
    bins = (levels[..., 0] * BINS[1] + levels[..., 1]) * BINS[2] + levels[..., 2]
    return np.asarray(shares(bins, BASIS.shape[1]) ** COMPRESSION @ BASIS.T)
