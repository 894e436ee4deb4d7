"""Keeping plates and families up to date: compare what is new, then regroup what that or a verdict touches."""

import hashlib

import numpy as np

from indexer.progress import Progress
from indexer.store import derived, verdicts
from indexer.store.database import to_json
from indexer.store.folder import Store
from indexer.store.snapshot import Snapshot

FAMILIES_VERSION = 1  # raise it when pairs are chosen, compared or grouped differently


def group_if_stale(store: Store, progress: Progress) -> int:
    """Returns how many works changed their plate or family. The caller holds the writer's lock."""
    changed: set[int] = set()
    while True:  # a verdict may be given meanwhile
        with store.reading() as db:
            snapshot, done = Snapshot(db), db.get("grouped", {})
            method, said = _method(snapshot), verdicts.between_works(db)
            stamp = {"pictures": _pictures(snapshot, method), "verdicts": _hashed(to_json([*said.items()]).encode())}
            idle = method is None and not said and not db.value("SELECT 1 FROM families")
        if idle or stamp == done:
            return len(changed)
        from indexer.pipeline.families_grouping import regroup

        if method and stamp["pictures"] != done.get("pictures"):
            from indexer.pipeline.families_comparing import compare_new

            compare_new(store, method, progress)
        progress("Grouping families", 0, 0)
        changed.update(regroup(store, said, method is not None, stamp))


def _method(snapshot: Snapshot) -> str | None:
    """Changes whenever earlier comparisons no longer hold; None if there is nothing to compare with."""
    if "patches" not in snapshot.steps_by_array:
        return None
    model = b"".join(array.tobytes() for array in derived.model_of(snapshot.db, "structure").values())
    return f"{FAMILIES_VERSION}/{derived.stamps(snapshot.db)['structure']['version']}/{_hashed(model)}"


def _pictures(snapshot: Snapshot, method: str | None) -> str:
    """Changes whenever a work comes, goes or shows another picture, but not with its labels or its catalogue row."""
    layout = to_json([method, snapshot.db.get("arrays", {}).get("patches")]).encode()
    return _hashed(layout + np.packbits(snapshot.rows.live).tobytes() + snapshot.slots("structure").tobytes())


def _hashed(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
