"""Choosing the pairs that families rest on, and comparing those not yet compared. A killed run resumes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from indexer.errors import PrintroomError
from indexer.matching.families.candidates import Neighbourhood, candidate_vectors
from indexer.matching.families.strength import Measures
from indexer.pipeline.group.islands import Pictures
from indexer.pipeline.run import Run
from indexer.pipeline.workers import Workers
from indexer.store import Snapshot, Store
from indexer.store.families import Pair
from mappings.arrays import Floats, Integers, Vectors

PAIRS_PER_COMMIT = 1000  # about a second's work
_SPREADING_ROUNDS = 2
_MAX_IN_PROCESS = 3000  # pairs; for more it pays to start the workers


class _Batch(NamedTuple):
    pairs: list[list[int]]  # of keys
    pictures: dict[int, tuple[Vectors, bytes]]  # by key: patches and thumbnail


def compare_new(run: Run, method: str) -> None:
    run.progress("Looking for families", 0, 0)
    pictures = _choose_pairs(run.store, method)
    with run.store.read() as snapshot:
        pairs = snapshot.families.waiting()
    pairs = pairs[_neighbourly_order(pairs)]
    batches, done = _batches(run.store, pictures, pairs), 0
    with Workers() as workers:
        in_process = ((batch, _compare(batch)) for batch in batches)
        for _, compared in in_process if len(pairs) <= _MAX_IN_PROCESS else workers.map(_compare, batches, each=2):
            if compared is None:
                raise PrintroomError(
                    f"{run.store.folder}: a process died comparing pictures. Run this again to resume."
                )
            with run.store.write() as transaction:
                transaction.families.save_comparisons(compared)
            done += len(compared)
            run.progress("Comparing look-alikes", done, len(pairs))


def vectors_of(snapshot: Snapshot, rows: Integers) -> Floats:
    return candidate_vectors(snapshot.vectors("layout", rows), snapshot.vectors("composition", rows))


def _choose_pairs(store: Store, method: str) -> Pictures:
    """Make the candidates those among today's pictures, and no others."""
    with store.read() as snapshot:
        pictures, stored = Pictures.of(snapshot), snapshot.families.neighbourhood(method)
        before = Neighbourhood(**stored) if stored else Neighbourhood.empty()
        now = before.updated(pictures.keys, lambda some: vectors_of(snapshot, pictures.rows[some]))
    if now is not before or not stored:
        dropped, added = before.changes(now)
        with store.write() as transaction:
            transaction.families.choose(method, vars(now), dropped, added)
    return pictures


def _neighbourly_order(pairs: Integers) -> Integers:
    """An order in which pairs that share a picture mostly share a batch, so that its thumbnail is decoded seldom."""
    pictures, ends = np.unique(pairs, return_inverse=True)
    first, second = ends.reshape(-1, 2).T
    leader = np.arange(len(pictures))
    for _ in range(_SPREADING_ROUNDS):
        lowest = np.minimum(leader[first], leader[second])
        np.minimum.at(leader, first, lowest)
        np.minimum.at(leader, second, lowest)
    return np.argsort(leader[first], kind="stable")


def _batches(store: Store, pictures: Pictures, pairs: Integers) -> Iterator[_Batch]:
    for start in range(0, len(pairs), PAIRS_PER_COMMIT):
        keys = np.unique(some := pairs[start : start + PAIRS_PER_COMMIT])
        rows = pictures.rows[pictures.keys.searchsorted(keys)]
        with store.read() as snapshot:
            found = zip(snapshot.vectors("patches", rows), map(snapshot.thumbnail, rows.tolist()), strict=True)
            batch = _Batch(some.tolist(), dict(zip(keys.tolist(), found, strict=True)))
        yield batch


def _compare(batch: _Batch) -> dict[Pair, Measures]:
    from indexer.matching.families.compare import Candidate, compare

    shown = {key: Candidate(*picture) for key, picture in batch.pictures.items()}
    return {(first, second): compare(shown[first], shown[second]) for first, second in batch.pairs}
