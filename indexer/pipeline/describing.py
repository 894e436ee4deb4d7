"""Running the steps on the pictures that lack them: each is decoded once, and results are committed as they come."""

import time
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from indexer.errors import PictureError, PrintroomError
from indexer.pipeline.files import digest_of
from indexer.pipeline.steps import STEPS
from indexer.pipeline.workers import Workers
from indexer.progress import Progress
from indexer.store import derived
from indexer.store.database import Arrays, Database, to_json
from indexer.store.derived import Derived
from indexer.store.folder import Store
from indexer.store.publishing import publish
from indexer.store.settings import Settings
from indexer.store.snapshot import Snapshot

if TYPE_CHECKING:
    from indexer.reading.pictures import Picture

SAMPLE = 256  # pictures that a model is fitted on
SETTLED = 1000  # a model fitted when the collection was larger than this is not refitted unasked
_SECONDS_PER_COMMIT = 2.0
_WORK_PER_COMMIT = 20  # commits grow dearer with the collection; they may take one part in this many


@dataclass(frozen=True)
class _Job:
    folder: Path
    epoch: int  # changes when the settings or the models do
    digest: str
    path: str | None  # None: the file may be gone or changed, and then the thumbnail must do
    encoded: tuple[str, ...]
    measured: tuple[str, ...]  # steps whose model is not fitted yet


class _Failure(NamedTuple):
    cause: str
    lasting: bool  # the content is at fault, so there is no use in trying again


class Describer:
    """`on_commit` is given the digests that each transaction completes, and returns the rows that it changed."""

    def __init__(self, store: Store, on_commit: Callable[[Database, list[str]], list[int]], progress: Progress) -> None:
        self._store, self._on_commit, self._progress = store, on_commit, progress
        self.failures: dict[str, str] = {}  # digest → cause
        self.may_pass = False  # a failure may not recur
        self.read = 0
        self._total = 0
        self._lacking: dict[str, set[str]] = {}
        self._results: dict[str, dict[str, Derived] | _Failure] = {}

    def run(self, files: Mapping[str, str | None], refit: bool, only: Container[str] = STEPS) -> None:
        """Bring every picture up to date; `files` gives a path for each digest."""
        with self._store.writing() as db:
            unfitted = self._plan(db, files, refit, only)
        self._total = len(self._lacking)
        with Workers() as workers:
            if unfitted:
                self._fit(workers, files, unfitted)
            for _ in self._describe(workers, files, list(self._lacking), ()):
                pass

    def _plan(
        self, db: Database, files: Mapping[str, str | None], refit: bool, only: Container[str]
    ) -> tuple[str, ...]:
        settings, stamps = Settings.of(db), derived.stamps(db)
        steps = {name: step for name, step in STEPS.items() if name in only and step.wanted(settings)}
        if stamps.get("picture", {}).get("version") != STEPS["picture"].stamp(settings) or refit:
            db.run("DELETE FROM unreadable")
        self.failures = {digest: cause for digest, cause in db.run("SELECT * FROM unreadable") if digest in files}
        readable = [digest for digest in files if digest not in self.failures]
        wanted, unfitted = set(readable), []
        lacking: dict[str, set[str]] = defaultdict(set)
        for name, step in steps.items():
            outdated = stamps.get(name, {}).get("version") != step.stamp(settings)
            if step.fit and (outdated or refit or _outgrown(stamps[name]["fitted_on"], len(readable))):
                unfitted.append(name)
            elif outdated:
                derived.restart(db, name, step.stamp(settings))
            for digest in wanted if name in unfitted else wanted - derived.done(db, name):
                lacking[digest].add(name)
        self._lacking = {digest: lacking[digest] for digest in readable if digest in lacking}
        return tuple(unfitted)

    def _fit(self, workers: Workers, files: Mapping[str, str | None], unfitted: tuple[str, ...]) -> None:
        """Describe the sample first, keeping its measures in memory until there is a model to encode them."""
        by_hash = sorted(self._lacking)
        sample: dict[str, dict[str, Any]] = {}
        while len(sample) < SAMPLE and by_hash:
            wanted = SAMPLE - len(sample)
            sample |= self._describe(workers, files, by_hash[:wanted], unfitted)
            del by_hash[:wanted]
        if not sample:
            return
        fitted, jobs = {}, [(name, [one[name] for one in sample.values()]) for name in reversed(unfitted)]
        for (name, _), outcome in workers.map(_fitted, jobs):  # the last step, the descriptors, is the slowest
            if outcome is None:
                raise PrintroomError(f"{self._store.folder}: a process died while fitting. Run this again to resume.")
            fitted[name] = outcome
        with self._store.writing() as db:
            for name, (model, _) in fitted.items():
                stamp = STEPS[name].stamp(Settings.of(db))
                derived.restart(db, name, stamp, model, fitted_on=len(sample) + len(by_hash))
            for at, digest in enumerate(sample):
                self._results[digest] = {name: encoded[at] for name, (_, encoded) in fitted.items()}
            self._commit(db)

    def _describe(
        self, workers: Workers, files: Mapping[str, str | None], digests: Sequence[str], unfitted: tuple[str, ...]
    ) -> Iterator[tuple[str, dict[str, Any]]]:
        """Commit what can be encoded; yield the measures of the `unfitted` steps."""
        epoch, due = time.time_ns(), time.monotonic() + _SECONDS_PER_COMMIT
        jobs = [
            _Job(self._store.folder, epoch, one, files[one], tuple(self._lacking[one] - {*unfitted}), unfitted)
            for one in digests
        ]
        for job, outcome in workers.map(_work, jobs):
            self.read += 1
            self._progress("Describing pictures", self.read, self._total)
            if isinstance(outcome, dict):
                self._results[job.digest] = {name: outcome[name] for name in job.encoded}
                yield job.digest, {name: outcome[name] for name in job.measured}
            else:
                self._results[job.digest] = outcome or _Failure("it crashed the decoder", lasting=False)
            if (started := time.monotonic()) > due or job is jobs[-1]:
                with self._store.writing() as db:
                    self._commit(db)
                due = time.monotonic() + max(_SECONDS_PER_COMMIT, _WORK_PER_COMMIT * (time.monotonic() - started))

    def _commit(self, db: Database) -> None:
        by_step: dict[str, dict[str, Derived]] = defaultdict(dict)
        described = []
        for digest, result in self._results.items():
            if isinstance(result, _Failure):
                self.failures[digest] = result.cause
                self.may_pass |= not result.lasting
                self._lacking[digest].clear()
                if result.lasting:
                    db.run("INSERT OR REPLACE INTO unreadable VALUES (?, ?)", digest, result.cause)
            else:
                described.append(digest)
                self._lacking[digest] -= result.keys()
                for name in result:
                    by_step[name][digest] = result[name]
            if not self._lacking[digest]:
                del self._lacking[digest]
        self._results = {}
        for name, results in by_step.items():
            derived.add(db, name, results)
        rows = self._on_commit(db, described)
        showing = "SELECT row FROM works WHERE state != 'removed' AND digest IN (SELECT value FROM json_each(?))"
        publish(db, rows + [row for (row,) in db.run(showing, to_json(described))])


def _outgrown(fitted_on: int, pictures: int) -> bool:
    return fitted_on <= SETTLED and pictures >= 2 * fitted_on


@lru_cache(maxsize=1)
def _context(folder: Path, epoch: int) -> tuple[Settings, dict[str, Arrays]]:
    with Store(folder).reading() as db:
        return Settings.of(db), {name: derived.model_of(db, name) for name in STEPS}


def _work(job: _Job) -> dict[str, Any] | _Failure:
    """Runs in a worker."""
    from indexer.reading.pictures import read_picture

    settings, models = _context(job.folder, job.epoch)
    try:
        picture = read_picture(Path(job.path)) if job.path else _stored_picture(job)
    except PictureError as error:
        lasting = job.path is not None and digest_of(job.path) == job.digest
        return _Failure(str(error), lasting)
    measures = {name: STEPS[name].measure(picture, settings) for name in job.encoded + job.measured}
    return measures | {name: STEPS[name].encode(measures[name], models[name]) for name in job.encoded}


def _fitted(job: tuple[str, list[Any]]) -> tuple[Arrays, list[Derived]]:
    """Runs in a worker: a step's model, and the sample's measures encoded with it."""
    step, sample = STEPS[job[0]], job[1]
    model = step.fit(sample) if step.fit else {}
    return model, [step.encode(measures, model) for measures in sample]


def _stored_picture(job: _Job) -> "Picture":
    from indexer.pipeline.examples import read_work

    with Store(job.folder).reading() as db:
        row = db.value("SELECT row FROM works WHERE digest = ? AND state != 'removed'", job.digest)
        return read_work(Snapshot(db), row)
