"""From the stored comparisons and the verdicts to the `families` table.

Works that no likely pair or verdict connects cannot affect each other. So the collection falls into islands, and an
island is grouped again only when its fingerprint is new.
"""

import hashlib
from collections.abc import Mapping
from typing import NamedTuple, get_args

import numpy as np

from indexer.matching.families import ENOUGH, Link, Ruling, group
from indexer.store.folder import Store
from indexer.store.published import NONE, Published
from indexer.store.publishing import publish
from indexer.store.verdicts import Relation
from mappings.arrays import Integers

KEY_DIGITS = 15  # of a digest: as many as fit SQLite's integers
IDENTICAL = 2 * ENOUGH  # the strength between files with equal bytes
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
    def of(cls, published: Published) -> "Pictures":
        works = published.db.run("SELECT row, digest FROM works WHERE state != 'removed' ORDER BY id")
        found = np.fromiter(((row, int(digest[:KEY_DIGITS], 16)) for row, digest in works), (np.int64, 2))
        rows, shown = found[published.slots("structure")[found[:, 0]] != NONE].T
        keys, first, picture = np.unique(shown, return_index=True, return_inverse=True)
        pairs = np.column_stack([rows[first][picture], rows])
        return cls(keys, rows[first], pairs[pairs[:, 0] != pairs[:, 1]])


def regroup(store: Store, said: Mapping[tuple[str, ...], Relation], compared: bool, stamp: object) -> list[int]:
    """Returns the rows that changed. Without `compared`, only the verdicts count."""
    with store.reading() as db:
        published = Published(db)
        works = db.run("SELECT row, id FROM works WHERE state != 'removed'")
        ids = {int(work_id, 16): (row, work_id) for row, work_id in works}
        ruled = [(*(int(one, 16) for one in pair), ENOUGH, ENOUGH, _RELATIONS.index(said[pair])) for pair in said]
        ties = np.array([tie for tie in ruled if tie[0] in ids and tie[1] in ids], _TIE)
        if compared:
            ties = np.concatenate([ties, _measured(published)])
        before = {row: (plate, family) for row, plate, family in db.run("SELECT * FROM families")}
        known = set(db.load("islands", lambda stored: stored["fingerprints"].tolist()) or ())
    names: dict[int | None, str] = {number: work_id for number, (_, work_id) in ids.items()}
    now, fingerprints = {}, []
    for island in _islands(ties):
        fingerprints.append(int.from_bytes(hashlib.sha256(island.tobytes()).digest()[:7]))
        if fingerprints[-1] in known:
            rows = (ids[work][0] for work in {*island["first"].tolist(), *island["second"].tolist()})
            now.update({row: before[row] for row in rows if row in before})
            continue
        links = [Link(*tie[:4]) for tie in island.tolist() if tie[4] == _MEASURED]
        rulings = [Ruling(tie[0], tie[1], _RELATIONS[tie[4]]) for tie in island.tolist() if tie[4] != _MEASURED]
        for work, (plate, family) in group(links, rulings).items():
            if family is not None:
                now[ids[work][0]] = names.get(plate), names[family]
    changed = [row for row in before.keys() | now.keys() if before.get(row) != now.get(row)]
    with store.writing() as db:
        db.run_many("DELETE FROM families WHERE row = ?", [(row,) for row in changed])
        db.run_many("INSERT INTO families VALUES (?, ?, ?)", [(row, *now[row]) for row in changed if row in now])
        live = Published(db).rows.live
        changed = [row for row in changed if live[row]]
        publish(db, changed, only=("work.plate", "work.family"))
        db.save("islands", {"fingerprints": np.array(fingerprints, np.int64)})
        db.put("grouped", stamp)
    return changed


def _measured(published: Published) -> np.ndarray:
    pictures, ids = Pictures.of(published), published.rows.id
    ties = np.fromiter(published.db.run("SELECT first, second, plate, family, ? FROM comparisons", _MEASURED), _TIE)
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
