"""What follows from any change to a collection: families, predictions, and the copy in Elasticsearch."""

from indexer.errors import BusyError
from indexer.pipeline.annotating import annotate_if_stale
from indexer.pipeline.families import group_if_stale
from indexer.pipeline.syncing import sync
from indexer.progress import Progress
from indexer.store.folder import Store


def catch_up(store: Store, progress: Progress) -> int:
    """The local part. Returns how many works' scores were published. The caller holds the writer's lock."""
    group_if_stale(store, progress)
    return annotate_if_stale(store, progress)


def follow(store: Store, progress: Progress) -> bool:
    """False if another run is writing, which will then do it."""
    try:
        with store.exclusive():
            catch_up(store, progress)
            sync(store, progress)
    except BusyError:
        return False
    return True
