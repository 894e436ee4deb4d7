"""Vector quantisation: centroids are learnt from some tiles, and any tile is labelled by the nearest."""

import numpy as np

from indexer.features.mpeg7.descriptors import KINDS
from mappings.arrays import Floats, Integers

MAX_LEARNT_FROM = 8192  # tiles; more hardly move the centroids


def fit_codebook(name: str, vectors: Floats, size: int = 16) -> Floats:
    """(codes, dimensions) by seeded k-means of (tiles, dimensions), commonest first.

    There are fewer than `size` codes if there are fewer distinct tiles.
    """
    sample = np.random.default_rng(0).permutation(len(vectors))[:MAX_LEARNT_FROM]
    tiles = _checked(name, vectors[sample])
    _, firsts, counts = np.unique(tiles.view(f"V{tiles[0].nbytes}").ravel(), return_index=True, return_counts=True)
    centres = tiles[firsts]
    if len(centres) > size:
        from sklearn.cluster import KMeans

        fitted = KMeans(size, n_init=1, max_iter=30, random_state=0).fit(centres, sample_weight=counts)
        centres, counts = fitted.cluster_centers_, np.bincount(fitted.labels_, counts, size).astype(np.int64)
    return np.asarray(centres[np.argsort(-counts, kind="stable")])


def quantise(name: str, vectors: Floats, codebook: Floats) -> Integers:
    """(...,): the code nearest to each of (..., dimensions)."""
    closeness = _checked(name, vectors) @ codebook.T - np.square(codebook).sum(axis=1) / 2
    return np.asarray(closeness.argmax(axis=-1))


def _checked(name: str, vectors: Floats) -> Floats:
    if vectors.shape[-1] != KINDS[name].dimensions:
        raise ValueError(f"A tile's {name} has {KINDS[name].dimensions} dimensions, not {vectors.shape[-1]}.")
    return np.asarray(vectors, np.float32) + 0  # so that there is one zero, and no negative one
