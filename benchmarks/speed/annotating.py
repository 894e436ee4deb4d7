"""Annotating a large collection beside scikit-learn, and following one confirmed label beside starting afresh."""

import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.decomposition import PCA
from sklearn.metrics import average_precision_score
from sklearn.neighbors import kneighbors_graph
from sklearn.semi_supervised import LabelSpreading

from benchmarks.speed.bench import Bench
from benchmarks.speed.lines import Line, Ratio, timed
from benchmarks.speed.made import Recipe, number_of, real_works, true_labels
from indexer.annotation.examples import spread
from indexer.annotation.features import Features
from indexer.annotation.harmonic import harmonic
from indexer.annotation.problem import PRESENT, UNKNOWN, States
from indexer.annotation.space import Space
from indexer.pipeline.predict.problems import features_of, problems_of
from indexer.store import Store
from mappings.arrays import Floats, Integers, Mask
from printroom import Collection

PEERS_LABELS = 20  # on which the peer is run, and both sides are scored
PEERS_DIMENSIONS = 256  # its exhaustive search would take nine times as long on all 2,304
CONFIRMATIONS = 10  # in each column
SUGGESTIONS = 20


class Task(NamedTuple):
    """The arrays are (works, labels)."""

    rows: Integers
    labels: list[tuple[str, str]]
    states: States
    truth: Mask
    hidden: Mask  # (works,): those whose labels are on record but not in the catalogue

    def precision(self, scores: Floats | Integers, labels: Integers) -> float:
        return float(average_precision_score(self.truth[self.hidden][:, labels], scores[self.hidden]))


def measure(bench: Bench) -> Iterator[Line]:
    with bench.copy() as folder:
        collection, task = Collection(folder), _task(bench, folder)
        yield _beside_scikit_learn(folder, task)
        yield from _confirming(collection, task, timed(collection.annotate)[1])


def _beside_scikit_learn(folder: Path, task: Task) -> Ratio:
    """Both sides go from the same vectors in memory to scores."""
    with Store(folder).read() as snapshot:
        features, problems = features_of(snapshot, "networks", task.rows), problems_of(snapshot, task.rows, True)
    annotations, ours = timed(lambda: harmonic(features, [*problems.values()]))
    scored = spread(np.flatnonzero(task.truth[task.hidden].any(axis=0)), PEERS_LABELS)
    precision = task.precision(np.hstack([one.scores for one in annotations])[:, scored], scored)
    scores, for_graph, per_label = _label_spreading(features, task.states[:, scored])
    theirs = task.precision(scores, scored)
    return Ratio(
        f"Annotating {len(task.rows):,} works with {len(task.labels)} labels, graph included",
        f"scikit-learn (graph {for_graph:.0f} s, each label {per_label:.2f} s)",
        ours,
        for_graph + per_label * len(task.labels),
        "s",
        f"MAP {precision:.3f} against {theirs:.3f}, on {len(scored)} labels",
        times_better=2,
        accurate=precision > theirs,
    )


def _confirming(collection: Collection, task: Task, from_scratch: float) -> Iterator[Line]:
    def confirm(label: str, work: str) -> None:
        collection.labels.confirm(label, work, who="benchmark")
        collection.labels.suggestions(label, limit=SUGGESTIONS)

    seconds, confirmed = {}, []
    for column in dict.fromkeys(column for column, _ in task.labels):
        in_column = np.flatnonzero([its_column == column for its_column, _ in task.labels])
        times = []
        for at in spread(in_column[task.truth[task.hidden][:, in_column].any(axis=0)], CONFIRMATIONS):
            label = "=".join(task.labels[at])
            # The least sure of the true ones: it teaches the most, and so moves the most scores.
            work = _least_sure(collection.folder, task, at)
            times.append(timed(lambda label=label, work=work: confirm(label, work))[1])
            confirmed.append(at)
        seconds[f"{column} ({len(in_column)} labels)"] = times
    labels, followed = np.array(confirmed), _scores(collection.folder, task)
    collection.annotate()
    afresh = _scores(collection.folder, task)
    precisions = [task.precision(scores[:, labels], labels) for scores in (followed, afresh)]
    quality = f"MAP of the confirmed labels {precisions[0]:.3f}, and {precisions[1]:.3f} from scratch"
    for column, times in seconds.items():
        yield Ratio(
            f"New suggestions after one confirmed label in {column}, {len(task.rows):,} works",
            "`annotate` from scratch",
            statistics.median(times),
            from_scratch,
            "s",
            f"median of {len(times)}, slowest {max(times):.1f} s; {quality}",
            times_better=50,
        )


def _least_sure(folder: Path, task: Task, label: int) -> str:
    works = np.flatnonzero(task.hidden & task.truth[:, label])
    work = works[np.abs(_scores(folder, task)[works, label] - 500_000).argmin()]
    task.hidden[work] = False
    with Store(folder).read() as snapshot:
        return snapshot.work(int(task.rows[work])).id


def _task(bench: Bench, folder: Path) -> Task:
    real = true_labels(real_works(bench.real()))
    with Store(folder).read() as snapshot:
        rows, labels = snapshot.rows.in_id_order, snapshot.scored_labels
        states = np.hstack([problem.states for problem in problems_of(snapshot, rows, named=False).values()])
        numbers = [number_of(work) for _, work in snapshot.works(rows.tolist())]
    truth = np.array([[label in one[column] for column, label in labels] for one in real])
    truth = truth[Recipe.of(len(real), bench.works).first[numbers]]
    return Task(rows, labels, states, truth, truth.any(axis=1) & ~states.any(axis=1))


def _scores(folder: Path, task: Task) -> Integers:
    with Store(folder).read() as snapshot:
        return snapshot.scores(task.rows)


def _label_spreading(features: Features, known: States) -> tuple[Floats, float, float]:
    """The (works, labels) scores, and the seconds for the graph and for each label."""
    vectors = Space(features).vectors(np.arange(len(features)))
    near, for_graph = timed(lambda: kneighbors_graph(PCA(PEERS_DIMENSIONS).fit_transform(vectors), 10, n_jobs=-1))
    graph = (near + near.T).tocsr()

    def spreading(states: States) -> Floats:
        model = LabelSpreading(lambda *_: graph, alpha=0.8, max_iter=100)
        classes = np.where(states == UNKNOWN, -1, states == PRESENT)
        return np.asarray(model.fit(vectors[:, :1], classes).label_distributions_[:, 1])

    scores, seconds = timed(lambda: [spreading(states) for states in known.T])
    return np.array(scores).T, for_graph, seconds / len(scores)
