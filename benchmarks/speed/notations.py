"""The memory that predicting 2,000 Iconclass labels takes, from scratch and after a decision.

Each work has the notations nearest to its picture, and one in twenty is known. Their names' vectors are those that come
with the package, which saves reading them.
"""

import csv
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.speed.bench import Bench
from benchmarks.speed.lines import Line
from benchmarks.speed.made import KNOWN_ONE_IN
from benchmarks.speed.running import command, compiled
from indexer.annotation.examples import spread
from indexer.annotation.notations import _tree
from indexer.pipeline.predict.problems import _name_key
from indexer.store import Store
from mappings.vectors import to_unit

LABELS, EACH, MAX_MEGABYTES = 2000, 4, 4000  # EACH: known works that have a label


def measure(bench: Bench) -> Iterator[Line]:
    with compiled(bench), bench.copy() as folder:
        label, work = _write_catalogue(folder, catalogue := folder.with_name("notations.csv"))
        jobs = {
            "Joining and predicting": ["index", "--catalogue", catalogue, "--labels", "iconclass", "--allow-loss"],
            "Following a confirmation": ["label", "confirm", f"iconclass={label}", work],
        }
        for job, line in jobs.items():
            seconds, megabytes = command(folder, *line)
            with Store(folder).read() as snapshot:
                size = f"{len(snapshot.scored_labels):,} labels on {len(snapshot):,} works"
            verdict = ", SHORT" * (megabytes > MAX_MEGABYTES)
            yield f"{job}, {size}: {megabytes:,.0f} MB (goal: at most {MAX_MEGABYTES:,}{verdict}), {seconds:.0f} s"


def _write_catalogue(folder: Path, catalogue: Path) -> tuple[str, str]:
    """Returns a label, and a work that is not known."""
    tree = _tree()
    names = {tree.notations[at]: tree.vectors[at] for at in spread(np.arange(len(tree.notations)), LABELS)}
    with Store(folder).write() as transaction:
        rows, labelling = transaction.rows.in_id_order, transaction.labelling()
        known, cells = rows[::KNOWN_ONE_IN], {row: [] for row in rows.tolist()}
        likeness = np.array([*names.values()]) @ to_unit(transaction.vectors("subject", known)).T
        for name, best in zip(names, np.argsort(likeness.mean(axis=0) - likeness)[:, :EACH], strict=True):
            for row in known[best].tolist():
                cells[row].append(name)
        transaction.predictions.save_name_vectors(
            {_name_key(transaction, labelling.description("iconclass", name)): names[name] for name in names}
        )
        with catalogue.open("w", encoding="utf-8", newline="") as file:
            lines = ((Path(work.file).name, "|".join(cells[row])) for row, work in transaction.works(cells))
            csv.writer(file).writerows([("file", "iconclass"), *lines])
        return next(iter(names)), transaction.work(int(rows[1])).id
