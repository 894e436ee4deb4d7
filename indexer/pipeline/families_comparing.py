"""Choosing the pairs that families rest on, and comparing those not yet compared. A killed run resumes."""

from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from indexer.errors import PrintroomError
from indexer.matching.families.candidates import Neighbourhood
from indexer.pipeline.families_grouping import Pictures
from indexer.pipeline.workers import Workers
from indexer.progress import Progress
from indexer.store import derived
from indexer.store.folder import Store
from indexer.store.snapshot import Snapshot
from mappings.arrays import Integers
from mappings.vectors import to_unit

PAIRS_PER_COMMIT = 1000  # about a second's work
_SPREADING_ROUNDS = 2
_MAX_IN_PROCESS = 3  # batches; for more it pays to start the workers


class _Batch(NamedTuple):
    folder: Path
    rows: Integers  # (pairs, 2): works that show the pictures
    keys: Integers  # (pairs, 2)


def compare_new(store: Store, method: str, progress: Progress) -> None:
    progress("Looking for families", 0, 0)
    pictures = _choose_pairs(store, method)
    with store.reading() as db:
        keys = np.fromiter(db.run("SELECT first, second FROM comparisons WHERE plate IS NULL"), (np.int64, 2))
    keys = keys[_neighbourly_order(keys)]
    rows = pictures.rows[pictures.keys.searchsorted(keys)]
    parts = [slice(start, start + PAIRS_PER_COMMIT) for start in range(0, len(keys), PAIRS_PER_COMMIT)]
    done = 0
    for batch, strengths in _compared([_Batch(store.folder, rows[part], keys[part]) for part in parts]):
        if strengths is None:
            raise PrintroomError(f"{store.folder}: a process died while comparing pictures. Run this again to resume.")
        with store.writing() as db:
            db.run_many(
                "UPDATE comparisons SET plate = ?, family = ? WHERE first = ? AND second = ?",
                [(*found, *pair) for found, pair in zip(strengths, batch.keys.tolist(), strict=True)],
            )
        done += len(strengths)
        progress("Comparing look-alikes", done, len(keys))


def _choose_pairs(store: Store, method: str) -> Pictures:
    """Make the table list the candidates among today's pictures, and no others."""
    with store.reading() as db:
        snapshot = Snapshot(db)
        pictures, valid = Pictures.of(snapshot), db.get("compared") == method
        before = (valid and db.load("neighbourhood", lambda stored: Neighbourhood(**stored))) or Neighbourhood.empty()
        now = before.updated(pictures.keys, lambda some: to_unit(snapshot.vectors("composition", pictures.rows[some])))
    if now is not before or not valid:
        dropped, added = before.changes(now)
        with store.writing() as db:
            if not valid:
                db.run("DELETE FROM comparisons")
                db.drop("islands")
            db.run_many("DELETE FROM comparisons WHERE first = ? AND second = ?", map(np.ndarray.tolist, dropped))
            db.run_many("INSERT INTO comparisons (first, second) VALUES (?, ?)", map(np.ndarray.tolist, added))
            db.save("neighbourhood", vars(now))
            db.put("compared", method)
            db.put("grouped", {})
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


def _compared(batches: list[_Batch]) -> Iterator[tuple[_Batch, list[tuple[float, float]] | None]]:
    if len(batches) <= _MAX_IN_PROCESS:
        yield from ((batch, _compare(batch)) for batch in batches)
    else:
        with Workers() as workers:
            yield from workers.map(_compare, batches)


def _compare(batch: _Batch) -> list[tuple[float, float]]:
    from indexer.matching.families.compare import Candidate, compare

    with Store(batch.folder).reading() as db:
        snapshot = Snapshot(db)

        @cache
        def portrait(row: int) -> Candidate:
            digest = db.value("SELECT digest FROM works WHERE row = ?", row)
            return Candidate(snapshot.vectors("patches", np.array([row]))[0], partial(derived.thumbnail, db, digest))

        return [compare(portrait(first), portrait(second)).strengths for first, second in batch.rows.tolist()]
