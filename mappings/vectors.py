"""Vectors are stored as signed bytes: a quarter of the size, and the same numbers in both back ends."""

import numpy as np

from mappings.arrays import Floats, Vectors

_TINY = 1e-12
_FITTED = 4000  # vectors
_NIBBLE_STEP = 0.335  # in standard deviations: the best for 16 even levels of a normal variable (Max 1960)
_NIBBLE_PAIRS = (np.stack(np.divmod(np.arange(256), 16), axis=1) * 16 - 120).astype(np.int8).view(np.int16).ravel()


def to_bytes(vectors: Floats) -> Vectors:
    """(..., dimensions), each scaled so that its largest entry fills a byte."""
    largest = np.abs(vectors).max(axis=-1, keepdims=True)
    return np.asarray(np.rint(vectors * (127 / np.maximum(largest, _TINY))), np.int8)


def to_nibbles(vectors: Vectors) -> Vectors:
    """(..., dimensions / 2) unsigned bytes. For whitened vectors, it keeps the direction to a cosine of 0.994."""
    steps = to_unit(vectors) * (vectors.shape[-1] ** 0.5 / _NIBBLE_STEP)
    levels = (np.floor(steps).clip(-8, 7) + 8).astype(np.uint8)
    return levels[..., ::2] * 16 + levels[..., 1::2]


def from_nibbles(packed: Vectors) -> Vectors:
    return _NIBBLE_PAIRS.take(packed).view(np.int8)


def to_unit(vectors: Vectors | Floats) -> Floats:
    """(..., dimensions), of length one; a zero vector stays zero."""
    unit = vectors.astype(np.float32)
    unit /= np.maximum(np.sqrt(np.einsum("...i,...i->...", unit, unit)), _TINY)[..., None]
    return unit


def to_histograms(roots: Vectors) -> Floats:
    """(..., bins) summing to one, from their stored square roots."""
    unit = to_unit(roots)
    return np.square(unit, out=unit)


def principal_axes(vectors: Vectors, count: int) -> tuple[Floats, Floats]:
    """The mean of a sample's unit vectors, and the (dimensions, count) axes along which they differ most."""
    sample = to_unit(vectors[:: max(len(vectors) // _FITTED, 1)])
    mean = sample.mean(axis=0)
    sample -= mean
    return mean, np.linalg.eigh(sample.T @ sample)[1][:, -count:].copy()


def split_along(centred: Floats, axes: Floats) -> tuple[Floats, Floats]:
    """Each vector's place along the axes, and the length of what they leave out."""
    along = centred @ axes
    return along, np.sqrt((np.vecdot(centred, centred) - np.vecdot(along, along)).clip(1e-6))


def cosines(vector: Vectors, others: Vectors) -> Floats:
    """(others,), computed on the bytes themselves with the processor's vector instructions."""
    import simsimd

    if len(others) == 0:
        return np.zeros(0)
    distances: Floats = np.asarray(simsimd.cdist(vector[None], others, "cosine")).ravel()
    return 1 - distances
