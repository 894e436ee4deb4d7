"""Examples given as bytes are described once, as each page and each facet click brings the same ones again."""

from collections.abc import Hashable
from typing import cast

import numpy as np

from indexer.store import derived
from indexer.store.snapshot import Snapshot
from mappings.arrays import Floats
from search.examples import ExampleRanker, example_rankers
from search.query import Example, Query

MAX_REMEMBERED = 256


def remembered_rankers(snapshot: Snapshot, query: Query) -> list[ExampleRanker]:
    examples = query.like + query.unlike
    if not any(isinstance(example, bytes) for example in examples):
        return example_rankers(snapshot, query)
    found = [_described(snapshot, example, query.by) for example in examples]
    return [
        ExampleRanker(snapshot, space, *np.split(np.concatenate([one[space] for one in found]), [len(query.like)]))
        for space in found[0]
    ]


def _described(snapshot: Snapshot, example: Example, by: str | None) -> dict[str, Floats]:
    """By space, (1, dimensions)."""
    # Bytes keep their hash, so asking again costs nothing, and the picture itself need not be held.
    key = (hash(example), len(example), by) if isinstance(example, bytes) else None
    memory = _memory(snapshot)
    vectors = memory.get(key)
    if vectors is None:
        vectors = {ranker.space: ranker.liked for ranker in example_rankers(snapshot, Query(like=(example,), by=by))}
        if len(memory) >= MAX_REMEMBERED:
            memory.clear()
        if key and vectors:
            memory[key] = vectors
    return vectors


def _memory(snapshot: Snapshot) -> dict[Hashable, dict[str, Floats]]:
    """It is emptied when a step changes or is fitted anew."""
    db = snapshot.db
    versions = [step["version"] for step in derived.stamps(db).values()]
    stamp = snapshot.spaces, versions, db.run("SELECT stamp FROM blobs WHERE name GLOB 'model/*'").fetchall()
    entry = db.cache.get("examples")
    if entry is None or entry[0] != stamp:
        entry = db.cache["examples"] = stamp, {}
    return cast(dict[Hashable, dict[str, Floats]], entry[1])
