"""The pairs worth comparing: works that are alike as wholes, or whose keypoints are unusually alike."""

from collections.abc import Iterable, Sequence

import numpy as np

from indexer.matching.figures import either_way
from indexer.matching.neighbours import Nearest, blocks_of, nearest_neighbours
from indexer.pipeline.group.compare import vectors_of
from indexer.store import Snapshot
from mappings.arrays import Integers

WHOLES, PARTS = 6, 5  # candidates of each kind, for a work
VOTERS = 7  # keypoints that each votes for, by their lead over the last
FEW_SEEKERS = 40  # works; for more, finding every keypoint's neighbours through cells is quicker
_BLOCK = 8192


def alike_wholes(snapshot: Snapshot, rows: Integers, among: Integers) -> Integers:
    """(pairs, 2) rows. Both lists ascend."""
    if len(rows) == len(among):
        return _pairs(rows, among, nearest_neighbours(vectors_of(snapshot, rows), WHOLES)[0])
    vectors, nearest = vectors_of(snapshot, rows), Nearest(len(rows), WHOLES)
    for block in blocks_of(np.arange(len(among))):
        nearest.offer(
            np.arange(len(rows)), among.searchsorted(rows), block, vectors @ vectors_of(snapshot, among[block]).T
        )
    return _pairs(rows, among, nearest.works)


def alike_parts(rows: Integers, among: Integers, keypoints: Iterable[np.ndarray]) -> Integers:
    """(pairs, 2) rows, from the keypoints of each of `among`."""
    from scipy.sparse import coo_array

    found: Sequence[np.ndarray] = list(keypoints)
    owners = np.repeat(np.arange(len(among)), [len(one) for one in found])
    if len(owners) <= VOTERS:
        return np.zeros((0, 2), int)
    vectors, seeking = np.empty((len(owners), 128), np.float32), np.flatnonzero(np.isin(among[owners], rows))
    for start, one in zip(owners.searchsorted(np.arange(len(among))), found, strict=True):
        vectors[start : start + len(one)] = either_way(one)
    if len(rows) > FEW_SEEKERS:
        nearest, cosines = nearest_neighbours(vectors, VOTERS)
        nearest, cosines = nearest[seeking], cosines[seeking]
    else:
        best = Nearest(len(seeking), VOTERS)
        for some in blocks_of(np.arange(len(seeking))):
            for block in np.split(np.arange(len(owners)), range(_BLOCK, len(owners), _BLOCK)):
                best.offer(some, seeking[some], block, vectors[seeking[some]] @ vectors[block].T)
        nearest, cosines = best.works, best.cosines
    voters, voted = np.broadcast_arrays(owners[seeking, None], owners[nearest])
    leads = (cosines.clip(0) - cosines[:, -1:].clip(0)) ** 2 * (voters != voted)
    votes = coo_array((leads.ravel(), (voters.ravel(), voted.ravel())), shape=(len(among),) * 2).tocsr()
    chosen = np.full((len(rows), PARTS), -1)
    for places, own in zip(chosen, among.searchsorted(rows), strict=True):
        span = slice(*votes.indptr[own : own + 2])
        most = votes.indices[span][np.argsort(-votes.data[span], kind="stable")[:PARTS]]
        places[: len(most)] = most
    return _pairs(rows, among, chosen)


def _pairs(rows: Integers, among: Integers, places: Integers) -> Integers:
    pairs = np.column_stack([np.repeat(rows, places.shape[1]), among[places.ravel()]])
    return np.sort(pairs.compress((places.ravel() >= 0) & (pairs[:, 0] != pairs[:, 1]), axis=0), axis=1)
