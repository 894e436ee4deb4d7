"""Dominant Colour: up to eight clusters in CIELUV (L from 0 to 100, white D65), with their shares."""

import cv2
import numpy as np

from indexer.features.mpeg7.stacks import converted
from mappings.arrays import Floats, Pixels

MAX_COLOURS = 8
RELATED = 16  # colours further apart are unrelated, and nearer clusters are merged
REACH = 1.2 * RELATED  # where the likeness of two colours would fall to nothing
SAMPLE_STEP = 4  # pixels are picked and not averaged, which would invent colours along edges
_UNTIL = (cv2.TERM_CRITERIA_MAX_ITER | cv2.TERM_CRITERIA_EPS, 10, 0.5)
# Fixed colours over which clusters are spread, so that tiles can be averaged. Most paint is dull.
_TINTS = [0, *(chroma * np.exp(1j * np.pi * (turn + 0.8) / 3) for chroma in (22, 60) for turn in range(6))]
ANCHORS = np.array([(lightness, tint.real, tint.imag) for lightness in range(10, 100, 20) for tint in _TINTS])
_SPREAD = 12


def measure(stack: Pixels) -> Floats:
    """(pictures, 32): L, u, v and share of each cluster, largest first; unused places are zero."""
    picked = stack[:, SAMPLE_STEP // 2 :: SAMPLE_STEP, SAMPLE_STEP // 2 :: SAMPLE_STEP]
    colours = converted(picked.astype(np.float32) / 255, cv2.COLOR_RGB2Luv).reshape(len(stack), -1, 3)
    return np.stack([_clusters(one).ravel() for one in colours])


def _clusters(colours: Floats) -> Floats:
    cv2.setRNGSeed(0)
    _, labels, found = cv2.kmeans(colours, MAX_COLOURS, np.empty(0), _UNTIL, 1, cv2.KMEANS_PP_CENTERS)
    centres = np.asarray(found, float)
    shares = np.bincount(np.asarray(labels, np.intp).ravel(), minlength=MAX_COLOURS) / len(colours)
    while True:
        apart = np.where(np.outer(shares, shares) > 0, _apart(centres, centres), np.inf)
        np.fill_diagonal(apart, np.inf)
        if apart.min() >= RELATED:
            break
        pair = list(divmod(int(apart.argmin()), MAX_COLOURS))
        centres[pair[0]] = shares[pair] @ centres[pair] / shares[pair].sum()
        shares[pair] = shares[pair].sum(), 0
    clusters = np.column_stack([centres * (shares > 0)[:, None], shares])
    return np.asarray(clusters[np.argsort(-shares, kind="stable")])


def _apart(colours: Floats, others: Floats) -> Floats:
    return np.asarray(np.sqrt(np.square(colours[..., :, None, :] - others[..., None, :, :]).sum(axis=-1)))


def embed(values: Floats) -> Floats:
    """(pictures, 65): the root of each anchor's share."""
    clusters = values.reshape(-1, MAX_COLOURS, 4)
    near = np.exp(-0.5 * np.square(_apart(clusters[..., :3], ANCHORS) / _SPREAD))
    return np.asarray(np.sqrt((near * clusters[..., 3:] / near.sum(axis=-1, keepdims=True)).sum(axis=1)))


def distance(one: Floats, others: Floats) -> Floats:
    """The quadratic form: 0 for the same colours, √2 for two plain pictures of unrelated ones."""
    first, second = one.reshape(1, MAX_COLOURS, 4), others.reshape(-1, MAX_COLOURS, 4)
    squared = _overlap(first, first) + _overlap(second, second) - 2 * _overlap(first, second)
    distances: Floats = np.sqrt(squared.clip(0))
    return distances


def _overlap(first: Floats, second: Floats) -> Floats:
    apart = _apart(first[..., :3], second[..., :3])
    likeness = np.where(apart <= RELATED, 1 - apart / REACH, 0)
    return np.asarray((first[:, :, None, 3] * likeness * second[:, None, :, 3]).sum(axis=(1, 2)))
