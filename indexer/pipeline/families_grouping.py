"""From the stored comparisons and the verdicts to the `families` table.

Works that no likely pair or verdict connects cannot affect each other. So the collection falls into islands, and an
island is grouped again only when its fingerprint is new.
"""

import hashlib
from collections.abc import Mapping
from typing import NamedTuple, get_args

import numpy as np
import orjson

from indexer.matching.families.group import ENOUGH, Link, Ruling, group
from indexer.store.database import to_json
from indexer.store.folder import Store
from indexer.store.publishing import publish
from indexer.store.snapshot import NONE, Snapshot
from indexer.store.verdicts import Relation
from mappings.arrays import Integers
from mappings.work import id_of

KEY_DIGITS = 15  # of a digest: as many as fit SQLite's integers
IDENTICAL = 2 * ENOUGH  # the strength between files with equal bytes
_NEARLY = 0.999 * ENOUGH  # rounding to single precision may yet make such a strength enough
_RELATIONS: tuple[Relation, ...] = get_args(Relation)
_MEASURED = -1  # in place of a relation
# `first` and `second` are works' ids as numbers, unless they are still pictures' keys.
_TIE = np.dtype([("first", "i8"), ("second", "i8"), ("plate", "f4"), ("family", "f4"), ("relation", "i1")])


class Pictures(NamedTuple):
    """The distinct pictures that have patches. Each stands for all the works with its bytes."""

    keys: Integers  # ascending
    rows: Integers  # of the work with the lowest id that shows each
    twins: Integers  # (others, 2): that work's row, and another's with the same picture

    @classmethod
    def of(cls, snapshot: Snapshot) -> "Pictures":
        listed = "SELECT json_group_array(row), group_concat(substr(digest, 1, 16), '') FROM works"
        every_row, digests = snapshot.db.run(listed).fetchone()
        by_row = np.zeros(snapshot.size, np.int64)
        by_row[orjson.loads(every_row)] = np.frombuffer(bytes.fromhex(digests or ""), ">u8") >> 4 * (16 - KEY_DIGITS)
        rows = snapshot.rows.in_id_order[snapshot.slots("structure")[snapshot.rows.in_id_order] != NONE]
        shown = by_row[rows]
        keys, first, picture = np.unique(shown, return_index=True, return_inverse=True)
        pairs = np.column_stack([rows[first][picture], rows])
        return cls(keys, rows[first], pairs[pairs[:, 0] != pairs[:, 1]])


def regroup(store: Store, said: Mapping[tuple[str, ...], Relation], compared: bool, stamp: object) -> list[int]:
    """Returns the rows that changed. Without `compared`, only the verdicts count."""
    with store.reading() as db:
        snapshot = Snapshot(db)
        live = snapshot.rows.in_id_order
        row_of = dict(zip(snapshot.rows.id[live].tolist(), live.tolist(), strict=True))
        ruled = [(*(int(one, 16) for one in pair), ENOUGH, ENOUGH, _RELATIONS.index(said[pair])) for pair in said]
        ties = np.array([tie for tie in ruled if tie[0] in row_of and tie[1] in row_of], _TIE)
        if compared:
            ties = np.concatenate([ties, _measured(snapshot, ties)])
        before = {row: (plate, family) for row, plate, family in db.run("SELECT * FROM families")}
        known = set(db.load("islands", lambda stored: stored["fingerprints"].tolist()) or ())
    now, fingerprints = {}, []
    for island in _islands(ties):
        fingerprints.append(int.from_bytes(hashlib.sha256(island.tobytes()).digest()[:7]))
        if fingerprints[-1] in known:
            rows = (row_of[work] for work in {*island["first"].tolist(), *island["second"].tolist()})
            now.update({row: before[row] for row in rows if row in before})
            continue
        links = [Link(*tie[:4]) for tie in island.tolist() if tie[4] == _MEASURED]
        rulings = [Ruling(tie[0], tie[1], _RELATIONS[tie[4]]) for tie in island.tolist() if tie[4] != _MEASURED]
        for work, (plate, family) in group(links, rulings).items():
            if family is not None:
                now[row_of[work]] = None if plate is None else id_of(plate), id_of(family)
    changed = [row for row in before.keys() | now.keys() if before.get(row) != now.get(row)]
    with store.writing() as db:
        db.run_many("DELETE FROM families WHERE row = ?", [(row,) for row in changed])
        db.run_many("INSERT INTO families VALUES (?, ?, ?)", [(row, *now[row]) for row in changed if row in now])
        is_live = Snapshot(db).rows.live
        changed = [row for row in changed if is_live[row]]
        publish(db, changed, only=("work.plate", "work.family"))
        db.save("islands", {"fingerprints": np.array(fingerprints, np.int64)})
        db.put("grouped", stamp)
    return changed


def _measured(snapshot: Snapshot, ruled: np.ndarray) -> np.ndarray:
    """The comparisons that can lie within an island: both pictures have a strong tie, a twin or a verdict."""
    pictures, ids, db = Pictures.of(snapshot), snapshot.rows.id, snapshot.db
    strong = np.fromiter(db.run("SELECT first, second FROM comparisons WHERE family >= ?", _NEARLY), (np.int64, 2))
    spoken_for = np.concatenate([ruled["first"], ruled["second"], ids[pictures.twins[:, 0]]])
    tied = to_json(np.union1d(strong, pictures.keys[np.isin(ids[pictures.rows], spoken_for)]))
    between = """SELECT first, second, plate, family, ?1 FROM comparisons
        WHERE first IN (SELECT value FROM json_each(?2)) AND +second IN (SELECT value FROM json_each(?2))
        ORDER BY first, second"""  # the plus keeps SQLite from trying every pair
    ties = np.fromiter(db.run(between, _MEASURED, tied), _TIE)
    for end in ("first", "second"):
        ties[end] = ids[pictures.rows[pictures.keys.searchsorted(ties[end])]]
    twins = [(*pair, IDENTICAL, IDENTICAL, _MEASURED) for pair in ids[pictures.twins].tolist()]
    return np.concatenate([ties, np.array(twins, _TIE)])


def _islands(ties: np.ndarray) -> list[np.ndarray]:
    """The ties within each set of works that strong ones connect, in their order."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    if not len(ties):
        return []
    works, ends = np.unique(np.concatenate([ties["first"], ties["second"]]), return_inverse=True)
    ends = ends.reshape(2, -1)
    strong = ends[:, ties["family"] >= ENOUGH]
    graph = coo_array((np.ones(strong.shape[1]), tuple(strong)), shape=(len(works), len(works)))
    first, second = connected_components(graph, directed=False)[1][ends]
    inside = np.flatnonzero(first == second)
    inside = inside[np.argsort(first[inside], kind="stable")]
    return np.split(ties[inside], np.flatnonzero(np.diff(first[inside])) + 1)
