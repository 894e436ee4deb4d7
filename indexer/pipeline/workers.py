"""Work on every core, in processes, so that a file that crashes its decoder takes nothing else with it."""

import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any, ClassVar, Self

# One thread to a process: the pictures keep the cores busy, and threads would only contend for them.
_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM", "VIPS_CONCURRENCY"], "1"
)
_NICENESS = 15  # searches, and whatever else the user is doing, come first
_JOBS_AHEAD = 8  # per worker


class Workers:
    """Processes start at the first job, so a run with nothing to do pays nothing."""

    CRASH: ClassVar[type[Exception]] = BrokenExecutor  # what a job gives whose process has died
    LOCAL: ClassVar[bool] = True
    BATCH: ClassVar[int] = 1  # pictures that are worth a job

    def __init__(self, most: int = sys.maxsize) -> None:
        self._pool: Any = None
        self._most = most

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def map[Job, Outcome](
        self, work: Callable[[Job], Outcome], jobs: Iterable[Job], each: int = 0
    ) -> Iterator[tuple[Job, Outcome | None]]:
        """Each job with its outcome, in order; None for one that kills its process even when it runs alone.

        `each` is how many jobs may wait for each worker, where they are too large for the usual number.
        """
        waiting = iter(jobs)
        running: deque[tuple[Job, Future[Outcome]]] = deque()
        while True:
            ahead = max((each or _JOBS_AHEAD) * self._count(), len(running))
            running.extend((job, self._submit(work, job)) for job in islice(waiting, ahead - len(running)))
            if not running:
                return
            if not isinstance(running[0][1].exception(), self.CRASH):
                job, future = running.popleft()
                yield job, future.result()
                continue
            self._stop()
            while running:  # any of these may be the culprit
                job = running.popleft()[0]
                yield job, self._alone(work, job)

    def _count(self) -> int:
        return min(os.cpu_count() or 1, self._most)

    def _alone[Job, Outcome](self, work: Callable[[Job], Outcome], job: Job) -> Outcome | None:
        with suppress(self.CRASH):
            return self._submit(work, job).result()
        self._stop()
        return None

    def _submit[Job, Outcome](self, work: Callable[[Job], Outcome], job: Job) -> Future[Outcome]:
        if self._pool is None:
            import loky  # unlike multiprocessing, it does not run the user's script again in each process

            self._pool = loky.ProcessPoolExecutor(
                min(loky.cpu_count(), self._most), initializer=_serve, initargs=(os.getpid(),), env=_ONE_THREAD
            )
        future: Future[Outcome] = Future()
        try:
            with _interrupts_held():
                future = self._pool.submit(work, job)
        except BrokenExecutor as error:
            future.set_exception(error)
        return future

    def _stop(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)
            self._pool = None


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A process started meanwhile inherits this, so Ctrl-C cannot make it print a traceback while it starts."""
    if sys.platform == "win32":
        yield
        return
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # loky would start it within the block, and starting it lifts the hold
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        os.nice(_NICENESS)
        threading.Thread(target=watch, daemon=True).start()
