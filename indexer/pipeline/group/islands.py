"""From the stored comparisons and the verdicts to plates and families.

Works that no likely pair or verdict connects cannot affect each other. So the collection falls into islands, and an
island is grouped again only when its fingerprint is new.
"""

import hashlib
from collections.abc import Mapping
from typing import NamedTuple, get_args

import numpy as np

from indexer.matching.families.group import ENOUGH, Link, Ruling, group
from indexer.matching.families.strength import MIN_FAMILY_COVER, STRONGEST, plate_strength, strength, yardsticks
from indexer.store import NONE, Snapshot, Store
from mappings.arrays import Floats, Integers
from mappings.work import Relation, id_of

IDENTICAL = 2 * ENOUGH  # the strength between files with equal bytes
_RELATIONS: tuple[Relation, ...] = get_args(Relation)
_MEASURED = -1  # in place of a relation
# `first` and `second` are works' ids as numbers.
_TIE = np.dtype([("first", "i8"), ("second", "i8"), ("plate", "f4"), ("family", "f4"), ("relation", "i1")])


class Pictures(NamedTuple):
    """The distinct pictures that have patches. Each stands for all the works with its bytes."""

    keys: Integers  # ascending
    rows: Integers  # of the work with the lowest id that shows each
    twins: Integers  # (others, 2): that work's row, and another's with the same picture

    @classmethod
    def of(cls, snapshot: Snapshot) -> Pictures:
        rows = snapshot.rows.in_id_order[snapshot.slots("structure")[snapshot.rows.in_id_order] != NONE]
        shown = snapshot.families.keys(snapshot.size)[rows]
        keys, first, picture = np.unique(shown, return_index=True, return_inverse=True)
        pairs = np.column_stack([rows[first][picture], rows])
        return cls(keys, rows[first], pairs[pairs[:, 0] != pairs[:, 1]])


def regroup(store: Store, said: Mapping[tuple[str, ...], Relation], compared: bool) -> None:
    """Without `compared`, only the verdicts count."""
    with store.read() as snapshot:
        live = snapshot.rows.in_id_order
        row_of = dict(zip(snapshot.rows.id[live].tolist(), live.tolist(), strict=True))
        ruled = [(*(int(one, 16) for one in pair), ENOUGH, ENOUGH, _RELATIONS.index(said[pair])) for pair in said]
        ties = np.array([tie for tie in ruled if tie[0] in row_of and tie[1] in row_of], _TIE)
        if compared:
            measured, usual = _measured(snapshot, pictures := Pictures.of(snapshot))
            ties = np.concatenate([ties, measured])
        before, known = snapshot.families.members(), snapshot.families.islands()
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
    with store.write() as transaction:
        transaction.families.save(now, fingerprints)
        if compared:
            transaction.families.save_yardsticks(pictures.keys, usual)


def _measured(snapshot: Snapshot, pictures: Pictures) -> tuple[np.ndarray, Floats]:
    """The comparisons and the twins as ties, and the pictures' yardsticks."""
    found, ids = snapshot.families.comparisons(), snapshot.rows.id
    found = found[np.isin(found["first"], pictures.keys) & np.isin(found["second"], pictures.keys)]
    ends = np.column_stack([pictures.keys.searchsorted(found[end]) for end in ("first", "second")])
    usual = yardsticks(len(pictures.keys), ends, found["evidence"], found["lines"])
    ties = np.zeros(len(found), _TIE)
    ties["first"], ties["second"] = ids[pictures.rows[ends]].T
    ties["relation"] = _MEASURED
    ties["plate"] = plate_strength(found["lines"], found["cover"], found["mirrored"])
    family = strength(found["evidence"], found["lines"], *usual[ends].T) * (found["cover"] >= MIN_FAMILY_COVER)
    ties["family"] = np.maximum(family.clip(max=STRONGEST), ties["plate"] * (ties["plate"] >= ENOUGH))
    twins = [(*pair, IDENTICAL, IDENTICAL, _MEASURED) for pair in ids[pictures.twins].tolist()]
    return np.concatenate([ties, np.array(twins, _TIE)]), usual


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
    return list(np.split(ties[inside], np.flatnonzero(np.diff(first[inside])) + 1))
