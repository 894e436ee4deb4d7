"""How many pictures a second one run can take from a Dask cluster.

The scheduler and a worker are real, but the worker answers at once, with a real picture's results.
"""

import copy
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from distributed import Client, LocalCluster

from benchmarks.speed.bench import Bench
from benchmarks.speed.lines import Line
from indexer.pipeline.describe import tasks
from indexer.pipeline.describe.steps import STEPS
from indexer.store import Store
from printroom import Collection

PICTURES, WARMING, GOAL = 20_000, 500, 500


class _DescribedError(Exception):
    pass


def measure(bench: Bench) -> Iterator[Line]:
    moments = []

    def progress(stage: str, done: int, total: int) -> None:
        if stage == "Describing pictures" and done in (WARMING, total):
            moments.append((time.perf_counter(), time.process_time()))
            if done == total:
                raise _DescribedError

    with bench.copy() as folder, LocalCluster(n_workers=1, threads_per_worker=8, dashboard_address=None) as cluster:
        (pictures := folder.with_name("pictures")).mkdir()
        for number in range(PICTURES):
            (pictures / f"{number}.jpg").write_bytes(b"%d" % number)
        with Client(cluster) as client:
            client.run(_answer_with, _outcome(folder))
        os.sync()
        with suppress(_DescribedError):
            Collection(folder, progress=progress).index(pictures, cluster=cluster.scheduler_address)
    rate, busy = ((PICTURES - WARMING) / (end - start) for start, end in zip(*moments, strict=True))
    yield (
        f"Taking {PICTURES:,} pictures from a cluster into {bench.works:,} works: {rate:.0f} a second "
        f"(goal: {GOAL}{', SHORT' * (rate < GOAL)})\n"
        f"    {busy:.0f} for each second of the run's and scheduler's processor time"
    )


def _outcome(folder: Path) -> tasks.Outcome:
    with Store(folder).read() as snapshot:
        steps = [name for name, step in STEPS.items() if step.wanted(snapshot.settings)]
        task = tasks.Task(snapshot.picture(int(snapshot.rows.in_id_order[0])), steps)
        models = {step: snapshot.derived.model(step) for step in steps}
        return tasks.describe(tasks.Batch([task], snapshot.settings, models, "cpu"))[0]


def _answer_with(outcome: tasks.Outcome) -> None:
    tasks.describe = lambda batch: [copy.deepcopy(outcome) for _ in batch.tasks]
