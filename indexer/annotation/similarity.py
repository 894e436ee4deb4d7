"""Histogram intersection, the paper's similarity between pictures (Carneiro 2011, eq. 8).

For histograms that each sum to one, the sum of the smaller entries is 1 − L1 / 2, and OpenCV has a vectorised L1.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from mappings.arrays import Floats

BLOCK_ROWS = 512  # histograms whose similarities are held at once
CACHED_REFERENCES = 128  # 570 kB of visual words, which stay in the processor's cache while a block passes over them


def intersection(histograms: Floats, references: Floats) -> Floats:
    """(histograms, references) similarities in 0..1, between rows that each sum to one."""
    histograms, references = (np.ascontiguousarray(rows, np.float32) for rows in (histograms, references))
    distances = np.empty((len(histograms), len(references)), np.float32)
    if distances.size:
        for part in _slices(len(references), CACHED_REFERENCES):
            distances[:, part] = _l1_distances(histograms, references[part])
    return np.clip(1 - distances / 2, 0, 1)


def intersection_blocks(histograms: Floats, references: Floats) -> Iterator[tuple[slice, Floats]]:
    """Successive slices of the histograms, each with its (rows, references) similarities."""
    for rows in _slices(len(histograms), BLOCK_ROWS):
        yield rows, intersection(histograms[rows], references)


def _l1_distances(histograms: Floats, references: Floats) -> Floats:
    # OpenCV's Python binding only returns the K nearest, in order: ask for all, and put them back in place.
    ordered, places = cv2.batchDistance(histograms, references, cv2.CV_32F, normType=cv2.NORM_L1, K=len(references))
    distances = np.empty(ordered.shape, np.float32)
    np.put_along_axis(distances, np.asarray(places, np.intp), ordered, axis=1)
    return distances


def _slices(length: int, step: int) -> Iterator[slice]:
    return (slice(start, min(start + step, length)) for start in range(0, length, step))
