"""Running the steps on the pictures that lack them: the quick ones first, with results committed as they come."""

import logging
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import batched
from typing import Any

from indexer.errors import PrintroomError
from indexer.pipeline.describe import tasks
from indexer.pipeline.describe.admit import admit
from indexer.pipeline.describe.steps import STEPS
from indexer.pipeline.describe.tasks import PIXELS, Batch, Failure, Outcome, Task
from indexer.pipeline.run import Run
from indexer.pipeline.workers import Workers
from indexer.reading.pictures import Picture
from indexer.reading.pictures.indexed import IndexedPicture
from indexer.reading.pictures.parts import Part
from indexer.store import Transaction
from indexer.store.derived import DRAFT, Derived, Stamp

SAMPLE = 256  # pictures that a model is fitted on
SETTLED = 1000  # a model fitted when the collection was larger than this is not refitted unasked
_SECONDS_PER_COMMIT = 2.0
_WORK_PER_COMMIT = 20  # commits grow dearer with the collection; they may take one part in this many
_TASKS_PER_READING = 64
_GPU_BATCH = 16
_QUICK_STEPS = {"picture", "colour", "swatches"}  # enough to browse by, in a twentieth of the networks' time
_LARGE_BYTES = 2_000_000  # decoding a smaller file twice costs next to nothing
_MAX_KEPT = 300  # larger ones whose pixels wait in memory for the networks; the rest go through all steps at once

_log = logging.getLogger(__name__)


def describe_pictures(run: Run, _: str) -> bool:
    with run.store.write() as transaction:
        describer = _Describer(run, transaction)
    with run.workers() as workers:
        describer.preview(workers)
        describer.fit(workers)
        for _measures in describer.describe(workers, list(describer.lacking), ()):
            pass
    with run.store.write() as transaction:
        return describer.finish(transaction)


class _Describer:
    def __init__(self, run: Run, transaction: Transaction) -> None:
        self._run, self._settings, derived = run, transaction.stored_settings, transaction.derived
        self._paths, self._refits = transaction.records.pictures(), transaction.version("refits")
        stamps, steps = derived.stamps(), [name for name, step in STEPS.items() if step.wanted(self._settings)]
        same_reader = any(self._suits("picture", stamps.get(name), 0) for name in ("picture", "picture" + DRAFT))
        unreadable = derived.unreadable().items() if same_reader else ()
        self._failures = {digest: Failure(cause, lasting=True) for digest, cause in unreadable if digest in self._paths}
        readable = [digest for digest in self._paths if digest not in self._failures]

        self._targets: dict[str, str] = {}  # by step, where its results go; one that has yet to be fitted has none
        for step in steps:
            if self._suits(step, stamps.get(step), len(readable)):
                self._targets[step] = step
                derived.drop(step + DRAFT)
            elif self._suits(step, stamps.get(step + DRAFT), len(readable)):
                self._targets[step] = step + DRAFT
            elif not STEPS[step].fit:
                self._targets[step] = derived.begin(step, Stamp(STEPS[step].stamp(self._settings)))
        self._unfitted = [step for step in steps if step not in self._targets]
        done = {step: derived.done(self._targets[step]) if step in self._targets else set() for step in steps}
        whole = set.intersection(*done.values())
        self.lacking = {one: {step for step in steps if one not in done[step]} for one in readable if one not in whole}
        self._total = len(self.lacking)
        self._results: dict[str, dict[str, Derived] | Failure] = {}
        self._previewed: dict[str, Picture | None] = {}
        self._admit_described(transaction)

    def _suits(self, step: str, stamp: Stamp | None, pictures: int) -> bool:
        if stamp is None or stamp.version != STEPS[step].stamp(self._settings):
            return False
        outgrown = stamp.fitted_on <= SETTLED and pictures >= 2 * stamp.fitted_on
        return not STEPS[step].fit or (stamp.refits == self._refits and not outgrown)

    def _admit_described(self, transaction: Transaction) -> None:
        if waiting := transaction.records.awaited():
            admit(transaction, filter(transaction.derived.done("picture").__contains__, waiting), self._run.summary)

    def preview(self, workers: Workers) -> None:
        """Let new works be browsed while the networks follow."""
        if not self._settings.models or not workers.LOCAL or self._targets["picture"] != "picture":
            return
        new = [one for one, steps in self.lacking.items() if "picture" in steps]
        with self._run.store.read() as snapshot:
            files = (snapshot.records.file(Part.of(self._paths[one]).whole) for one in new)
            large = [one for one, file in zip(new, files, strict=True) if not file or file.size > _LARGE_BYTES]
        kept, left = set(large[:_MAX_KEPT]), set(large[_MAX_KEPT:])
        steps = {one: [*self.lacking[one] & _QUICK_STEPS, *[PIXELS] * (one in kept)] for one in new if one not in left}
        for done, (digest, outcome) in enumerate(self._outcomes(workers, steps, 1), 1):
            self._run.progress("Making thumbnails", done, len(steps))
            self._results[digest] = outcome
            if isinstance(outcome, dict):
                self._previewed[digest] = outcome.pop(PIXELS, None)
            else:
                self._run.summary.read += 1

    def fit(self, workers: Workers) -> None:
        """Describe the sample first, keeping its measures in memory until there is a model to encode them."""
        by_hash = sorted(self.lacking) if self._unfitted else []
        sample: dict[str, dict[str, Any]] = {}
        while len(sample) < SAMPLE and by_hash:
            wanted = SAMPLE - len(sample)
            sample |= self.describe(workers, by_hash[:wanted], self._unfitted)
            del by_hash[:wanted]
        if not sample:
            return
        fitted, jobs = {}, [(step, [one[step] for one in sample.values()]) for step in reversed(self._unfitted)]
        for (step, _), outcome in workers.map(tasks.fit, jobs):  # the last step, the descriptors, is the slowest
            if outcome is None:
                raise PrintroomError(
                    f"{self._run.store.folder}: a process died while fitting. Run this again to resume."
                )
            fitted[step] = outcome
        with self._run.store.write() as transaction:
            for step, (model, _) in fitted.items():
                stamp = Stamp(STEPS[step].stamp(self._settings), len(sample) + len(by_hash), self._refits)
                self._targets[step] = transaction.derived.begin(step, stamp, model)
            for at, digest in enumerate(sample):
                results: dict[str, Any] = {step: encoded[at] for step, (_, encoded) in fitted.items()}
                self._results[digest] = next((one for one in results.values() if isinstance(one, Failure)), results)
            self._commit(transaction)

    def describe(
        self, workers: Workers, digests: Sequence[str], unfitted: Sequence[str]
    ) -> Iterator[tuple[str, dict[str, Any]]]:
        """Commit what can be encoded; yield the measures of the `unfitted` steps."""
        size = _GPU_BATCH if self._run.device == "cuda" else workers.BATCH
        for digest, outcome in self._outcomes(workers, {one: sorted(self.lacking[one]) for one in digests}, size):
            self._run.summary.read += 1
            self._run.progress("Describing pictures", self._run.summary.read, self._total)
            self._results[digest] = outcome
            if isinstance(outcome, dict):
                yield digest, {step: outcome.pop(step) for step in unfitted}

    def _outcomes(self, workers: Workers, steps: Mapping[str, list[str]], size: int) -> Iterator[tuple[str, Outcome]]:
        """What the caller leaves in `_results` is committed now and then, and at the end."""
        due = time.monotonic() + _SECONDS_PER_COMMIT
        suspects: dict[str, list[str]] = {}  # those of a batch that crashed
        for batch, outcomes in workers.map(tasks.describe, self._batches(steps, size), each=2 * (size > 1)):
            digests = [task.picture.digest for task in batch.tasks]
            if outcomes is None and len(digests) > 1:
                suspects |= {one: steps[one] for one in digests}
                continue
            yield from zip(digests, outcomes or [Failure("it crashed the decoder")], strict=True)
            if (started := time.monotonic()) > due:
                with self._run.store.write() as transaction:
                    self._commit(transaction)
                due = time.monotonic() + max(_SECONDS_PER_COMMIT, _WORK_PER_COMMIT * (time.monotonic() - started))
        if self._results:
            with self._run.store.write() as transaction:
                self._commit(transaction)
        if suspects:
            yield from self._outcomes(workers, suspects, 1)

    def _batches(self, steps: Mapping[str, list[str]], size: int) -> Iterator[Batch]:
        for some in batched(steps, _TASKS_PER_READING, strict=False):
            with self._run.store.read() as snapshot:
                asked = {step for digest in some for step in steps[digest]}
                models = {step: snapshot.derived.model(self._targets[step]) for step in self._targets.keys() & asked}
                pictures = [snapshot.derived.picture(digest, self._paths[digest]) for digest in some]
            for batch in batched(pictures, size, strict=False):
                yield Batch(
                    [self._task(one, steps[one.digest]) for one in batch], self._settings, models, self._run.device
                )

    def _task(self, picture: IndexedPicture, steps: list[str]) -> Task:
        if picture.digest not in self._previewed:
            return Task(picture, steps)
        # A drive that has dropped out since is no reason to describe the thumbnail instead.
        return Task(picture._replace(thumbnail=b""), steps, self._previewed.pop(picture.digest))

    def _commit(self, transaction: Transaction) -> None:
        by_step: dict[str, dict[str, Derived]] = defaultdict(dict)
        for digest, result in self._results.items():
            if isinstance(result, Failure):
                _log.info("%s: %s\n%s", self._paths[digest], result.cause, result.details)
                self._failures[digest] = result
                self.lacking[digest].clear()
            else:
                self.lacking[digest] -= result.keys()
                for step in result:
                    by_step[step][digest] = result[step]
            if not self.lacking[digest]:
                del self.lacking[digest]
        self._results = {}
        for step, results in sorted(by_step.items()):
            transaction.derived.add(self._targets[step], results)
        if self._targets["picture"] == "picture":
            admit(transaction, by_step["picture"], self._run.summary)

    def finish(self, transaction: Transaction) -> bool:
        """Returns whether another run would have nothing to try."""
        for step, target in self._targets.items():
            if target != step:
                transaction.derived.promote(target)
        self._admit_described(transaction)
        failures = self._failures
        transaction.derived.save_unreadable({digest: one.cause for digest, one in failures.items() if one.lasting})
        files = transaction.records.files().items() if failures else ()
        paths = [(path, one.digest) for path, one in files]
        paths += [(path, digest) for digest, path in self._paths.items() if failures and Part.of(path).region]
        transaction.save_findings(
            "describe", {str(Part.of(path)): failures[digest].cause for path, digest in paths if digest in failures}
        )
        return all(one.lasting for one in failures.values())
