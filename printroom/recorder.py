"""What all who record decisions share: a decision is logged and takes effect at once, and the rest follows."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from indexer.errors import ConflictError, QueryError
from indexer.pipeline.run import Run
from indexer.progress import Progress
from indexer.store import Snapshot, Store
from search.backends.choice import BackendName
from search.query import listed

MAX_NAMED = 5


@dataclass(frozen=True)
class Recorded:
    batch: int  # what `undo` takes
    count: int
    followed: bool  # False if predictions and families have yet to follow, as when an index run is under way
    overruled: tuple[str, ...] = ()  # a sentence for each colleague or catalogued label that it went against


class Recorder:
    def __init__(self, store: Store, progress: Progress, backend: BackendName | None = None) -> None:
        self._store, self._progress, self._backend = store, progress, backend

    def follow(self, *, wait: bool = False) -> bool:
        """Bring predictions and families up to date. False if another run is writing, which will then do it."""
        from indexer.pipeline.stages import refresh

        return refresh(Run(self._store, self._progress), wait)

    def _undo(self, batch: int | None, kinds: Iterable[str], who: str | None, follow: bool) -> Recorded:
        with self._store.write() as transaction:
            undone = transaction.log.undo(batch, *kinds, who=who)
        return Recorded(undone[0].batch, 1 if undone[0].kind == "pair" else len(undone), follow and self.follow())


def allowed(contradictions: Iterable[str], overrule: bool) -> tuple[str, ...]:
    counted = Counter(contradictions)
    found = tuple(f"{said}{f' ({count:,} works)' * (count > 1)}." for said, count in counted.most_common(MAX_NAMED))
    if found and not overrule:
        raise ConflictError(" ".join(found))
    return found


def rows_named(snapshot: Snapshot, ids: str | Iterable[str]) -> list[int]:
    if not (rows := list(dict.fromkeys(map(snapshot.row_of, listed(ids))))):
        raise QueryError("No work was named. Give the ids that `printroom search` lists.")
    return rows
