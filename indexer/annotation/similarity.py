"""Histogram intersection, the paper's similarity between pictures (Carneiro 2011, eq. 8): the sum of smaller entries.

A picture uses only a small part of the vocabulary, and a word that it lacks adds nothing. Reading just the words that
it has is several times as fast as the L1 distances of SciPy and OpenCV, which give the same value as 1 − L1 / 2.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from mappings.arrays import Floats


def intersection(histograms: Floats, references: Floats) -> Floats:
    """(histograms, references) similarities, in 0..1 for rows that each sum to one."""
    return intersection_with(references)(histograms)


def intersection_with(references: Floats) -> Callable[[Floats], Floats]:
    """The same for many batches of histograms. The references are laid out once, each word's entries side by side."""
    return partial(_intersection, by_word=np.ascontiguousarray(references.T, np.float32))


def _intersection(histograms: Floats, by_word: Floats) -> Floats:
    similarities = np.empty((len(histograms), by_word.shape[1]), np.float32)
    for histogram, row in zip(np.asarray(histograms, np.float32), similarities, strict=True):
        words = np.flatnonzero(histogram > 0)
        entries = by_word[words]
        np.minimum(entries, histogram[words, None], out=entries).sum(axis=0, out=row)
    return np.minimum(similarities, 1, out=similarities)  # rounding can carry a sum just past one
