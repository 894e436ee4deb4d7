"""Keeping plates and families up to date: compare what is new, then regroup what that or a verdict touches."""

import hashlib

import numpy as np

from indexer.pipeline.run import Run
from indexer.store import Snapshot
from mappings.work import Relation


def group_families(run: Run, method: str) -> bool:
    with run.store.read() as snapshot:
        said, comparable = _verdicts(snapshot), "patches" in snapshot.steps_by_array
        if not (comparable or said or snapshot.families.members()):
            return True
    from indexer.pipeline.group.compare import compare_new
    from indexer.pipeline.group.islands import regroup

    if comparable:
        compare_new(run, method)
    run.progress("Grouping families", 0, 0)
    regroup(run.store, said, comparable)
    return True


def options(snapshot: Snapshot) -> list[str]:
    """They change whenever earlier comparisons no longer hold."""
    if "patches" not in snapshot.steps_by_array:
        return []
    return [snapshot.derived.stamps()["structure"].version, _hashed(*snapshot.derived.model("structure").values())]


def inputs(snapshot: Snapshot) -> list[object]:
    """They change when a work comes, goes or shows another picture, but not with its labels or its catalogue row."""
    patches = snapshot.array_id("patches") if "patches" in snapshot.steps_by_array else None
    said = np.frombuffer(repr(_verdicts(snapshot)).encode(), np.uint8)
    return [patches, _hashed(np.packbits(snapshot.rows.live), snapshot.slots("structure"), said)]


def _verdicts(snapshot: Snapshot) -> dict[tuple[str, ...], Relation]:
    """By pair of ids, in order: the verdicts on whole works, which families must obey."""
    latest = {one.pair: one for one in snapshot.log.verdicts() if one.query and not one.region}
    return {one.pair: one.relation for one in sorted(latest.values(), key=lambda one: one.batch)}


def _hashed(*arrays: np.ndarray) -> str:
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()
