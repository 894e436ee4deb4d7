"""Sending changes on to Elasticsearch, for the collections that have it."""

from functools import partial

from indexer.progress import Progress
from indexer.store.folder import Store
from indexer.store.settings import Settings


def sync(store: Store, progress: Progress, rebuild: bool = False) -> int:
    """Returns how many works were sent. The caller holds the writer's lock."""
    with store.reading() as db:
        if Settings.of(db).server is None:
            return 0
    from indexer.store import elastic

    return elastic.sync(store, partial(progress, "Sending to Elasticsearch"), rebuild)
