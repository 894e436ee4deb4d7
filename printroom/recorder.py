"""What labels, verdicts and imports share: a decision is logged and takes effect at once, and the rest follows."""

from dataclasses import dataclass

from indexer.pipeline.run import Run
from indexer.progress import Progress
from indexer.store import Store
from search.backends.choice import BackendName


@dataclass(frozen=True)
class Recorded:
    batch: int  # what `undo` takes
    count: int
    followed: bool  # False if predictions and families have yet to follow, as when an index run is under way


class Recorder:
    def __init__(self, store: Store, progress: Progress, backend: BackendName | None = None) -> None:
        self._store, self._progress, self._backend = store, progress, backend

    def follow(self, *, wait: bool = False) -> bool:
        """Bring predictions and families up to date. False if another run is writing, which will then do it."""
        from indexer.pipeline.stages import refresh

        return refresh(Run(self._store, self._progress), wait)
