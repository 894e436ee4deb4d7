"""Histogram intersection, the paper's similarity between pictures (Carneiro 2011, eq. 8): the sum of smaller entries.

A picture uses only a small part of the vocabulary, and a word that it lacks adds nothing. Reading just the words that
it has is several times as fast as the L1 distances of SciPy and OpenCV, which give the same value as 1 − L1 / 2.
"""

from collections.abc import Iterator

import numpy as np

from mappings.arrays import Floats

BLOCK_ROWS = 512  # histograms whose similarities are held at once


def intersection(histograms: Floats, references: Floats) -> Floats:
    """(histograms, references) similarities, in 0..1 for rows that each sum to one."""
    return _intersection(histograms, _by_word(references))


def intersection_blocks(histograms: Floats, references: Floats) -> Iterator[tuple[slice, Floats]]:
    """Successive slices of the histograms, each with its (rows, references) similarities."""
    by_word = _by_word(references)
    for start in range(0, len(histograms), BLOCK_ROWS):
        rows = slice(start, min(start + BLOCK_ROWS, len(histograms)))
        yield rows, _intersection(histograms[rows], by_word)


def _by_word(references: Floats) -> Floats:
    """(words, references), so that one word's entries lie side by side."""
    return np.ascontiguousarray(references.T, np.float32)


def _intersection(histograms: Floats, by_word: Floats) -> Floats:
    similarities = np.empty((len(histograms), by_word.shape[1]), np.float32)
    for histogram, row in zip(np.asarray(histograms, np.float32), similarities, strict=True):
        words = np.flatnonzero(histogram > 0)
        entries = by_word[words]
        np.minimum(entries, histogram[words, None], out=entries).sum(axis=0, out=row)
    return np.minimum(similarities, 1, out=similarities)  # rounding can carry a sum just past one
