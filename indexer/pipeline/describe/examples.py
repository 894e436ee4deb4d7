"""Describing a picture that is not in the collection, with the collection's own models."""

from collections.abc import Collection, Hashable
from pathlib import Path
from threading import Lock

from cachetools import LRUCache, cached

from indexer.pipeline.describe.steps import STEPS
from indexer.reading.pictures import read_named
from indexer.store import Snapshot
from mappings.arrays import Arrays

MAX_REMEMBERED = 256


def _key(snapshot: Snapshot, source: Path | bytes, steps: Collection[str]) -> Hashable:
    """Bytes keep their hash, so asking again costs nothing. A file may change, and so is never asked for again."""
    picture = (hash(source), len(source)) if isinstance(source, bytes) else object()
    return picture, frozenset(steps), snapshot.settings.tiles, snapshot.settings.network, snapshot.derived.model_ids()


@cached(LRUCache(MAX_REMEMBERED), _key, Lock())  # each page and each facet click brings the same examples again
def describe_example(snapshot: Snapshot, source: Path | bytes, steps: Collection[str]) -> Arrays:
    picture = read_named(source)
    found: Arrays = {}
    for name in steps:
        step, settings = STEPS[name], snapshot.settings
        (seen,) = step.seen([picture], settings)
        found |= step.encode(step.measure(seen, settings), snapshot.derived.model(name)).arrays
    return found
