"""The same work on a Dask cluster, whose workers read the files and fetch the models themselves."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future
from functools import cache
from typing import Any, NamedTuple

from cachetools import TTLCache, cached
from distributed import Client, KilledWorker

from indexer.errors import PrintroomError
from indexer.pipeline.describe.steps import STEPS, prepare_models
from indexer.pipeline.workers import Workers
from indexer.store.settings import Settings

TIMEOUT_SECONDS = 15  # to reach the scheduler
_preparing = threading.Lock()


class _Needs(NamedTuple):
    versions: tuple[int, ...]
    sources: tuple[str, ...]
    models: bool
    network: str
    model_folder: str | None
    device: str


class ClusterWorkers(Workers):
    CRASH, LOCAL, BATCH = KilledWorker, False, 8

    def __init__(self, address: str, settings: Settings, device: str) -> None:
        super().__init__()
        self._address, sources = address, tuple(filter(os.path.exists, settings.sources))
        self._needs = _Needs(_versions(), sources, settings.models, settings.network, settings.model_folder, device)
        self._threads = cached(TTLCache(1, 5))(lambda: sum(self._client().nthreads().values()))

    def map[Job, Outcome](
        self, work: Callable[[Job], Outcome], jobs: Iterable[Job], each: int = 0
    ) -> Iterator[tuple[Job, Outcome | None]]:
        try:
            yield from super().map(work, jobs, each)
        except (CancelledError, ConnectionError, TimeoutError) as error:
            raise self._lost() from error

    def _lost(self) -> PrintroomError:
        return PrintroomError(
            f"{self._address}: the Dask scheduler does not answer. Start it, and run this again to resume."
        )

    def _client(self) -> Any:
        if self._pool is None:
            try:
                self._pool = Client(self._address, timeout=TIMEOUT_SECONDS, set_as_default=False)
            except (OSError, ValueError) as error:
                raise self._lost() from error
        return self._pool

    def _count(self) -> int:
        return max(int(self._threads()), 1)  # workers may join later

    def _submit[Job, Outcome](self, work: Callable[[Job], Outcome], job: Job) -> Future[Outcome]:
        # A job goes as one piece, or Dask would search it for tasks.
        future: Future[Outcome] = self._client().get_executor(pure=False).submit(_Call(self._needs, work, job))
        return future

    def _stop(self) -> None:
        if self._pool is not None:
            self._pool.close()
            self._pool = None


class _Call:
    def __init__(self, needs: _Needs, work: Callable[[Any], Any], job: Any) -> None:
        self._needs, self._work, self._job = needs, work, job

    def __call__(self) -> Any:
        with _preparing:
            _prepare(self._needs)
        return self._work(self._job)


def _versions() -> tuple[int, ...]:
    return tuple(step.version for step in STEPS.values())


@cache
def _prepare(needs: _Needs) -> None:
    if needs.versions != _versions():
        raise PrintroomError("A worker has another release of printroom. Install the same one everywhere.")
    for source in needs.sources:
        if not os.path.exists(source):
            raise PrintroomError(f"{source}: a worker cannot see it. Mount it at that path on every machine.")
    prepare_models(
        Settings(models=needs.models, network=needs.network, model_folder=needs.model_folder), device=needs.device
    )
