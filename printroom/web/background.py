"""The long jobs behind the page: an index run, and predictions and families catching up with decisions.

One thread does both, so they never contend for the writer's lock, and a burst of decisions needs one refresh.
"""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from indexer.errors import PrintroomError
from indexer.progress import Progress, no_progress

_log = logging.getLogger(__name__)


class _Stopped(BaseException):
    """Unwinds a job from its next report of progress, as Ctrl-C would."""


class Background:
    """Give `report` to the Collection as its `progress`. `echo` and `complain` are told what the page is told."""

    def __init__(self, echo: Progress = no_progress, complain: Callable[[str], None] = lambda _: None) -> None:
        self._echo, self._complain = echo, complain
        self._wake, self._stopping = threading.Event(), threading.Event()
        self._thread: threading.Thread | None = None
        self._asked = self._refreshed = 0
        self._lock = threading.Lock()
        self._indexing = False
        self._stage = "", 0, 0
        self._errors: dict[str, str] = {}
        self._summary: str | None = None

    def start(self, refresh: Callable[[], object], index: Callable[[], str] | None = None) -> None:
        self._indexing = index is not None
        self._thread = threading.Thread(target=self._run, args=(refresh, index), daemon=True)
        self._thread.start()

    def stop(self, timeout: float) -> None:
        self._stopping.set()
        self._wake.set()
        if self._thread:
            self._thread.join(timeout)

    def report(self, stage: str, done: int, total: int) -> None:
        if self._stopping.is_set():
            raise _Stopped
        self._stage = stage, done, total
        if self._indexing:
            self._echo(stage, done, total)

    def refresh_soon(self) -> None:
        with self._lock:
            self._asked += 1
        self._wake.set()

    def state(self) -> dict[str, Any]:
        return {
            "indexing": self._indexing,
            "updating": self._refreshed < self._asked,
            **dict(zip(("stage", "done", "total"), self._stage, strict=True)),
            "error": self._errors.get("Indexing") or self._errors.get("Updating"),
            "summary": self._summary,
        }

    def _run(self, refresh: Callable[[], object], index: Callable[[], str] | None) -> None:
        with suppress(_Stopped):
            if index:
                with self._attempt("Indexing"):
                    self._summary = index()
                self._indexing = False
            while self._wake.wait() and not self._stopping.is_set():
                self._wake.clear()
                asked = self._asked
                with self._attempt("Updating"):
                    refresh()
                self._refreshed = asked

    @contextmanager
    def _attempt(self, job: str) -> Iterator[None]:
        try:
            yield
            self._errors.pop(job, None)
        except (PrintroomError, OSError) as error:
            self._errors[job] = str(error)
            self._complain(str(error))
        except Exception:  # noqa: BLE001 (a fault of ours: the next decision deserves another try)
            self._errors[job] = f"{job} stopped unexpectedly. The terminal says why."
            _log.exception("%s stopped unexpectedly", job)
        finally:
            self._stage = "", 0, 0
