"""Measure the default annotation method beside scikit-learn's LabelSpreading and logistic regression.

    python -m benchmarks.labels DATA [--cache FOLDER]

Each folder of DATA with a task.csv is a task. Its columns are `file`, `subjects` (split on |) and `known_in`, the
splits in which a work's labels are known. All methods see the same vectors.
"""

import argparse
import csv
from collections.abc import Callable
from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, f1_score
from sklearn.semi_supervised import LabelSpreading
from threadpoolctl import threadpool_limits

from indexer.annotation.features import Features
from indexer.annotation.harmonic import build_graph, harmonic
from indexer.annotation.problem import ABSENT, PRESENT, Annotation, Problem, States
from indexer.annotation.space import Space
from indexer.features.networks import DINO, NETWORKS, SIGLIP, prepare
from indexer.features.pooling import name_vectors, structure_blocks, subject_blocks
from indexer.matching.neighbours import nearest_neighbours
from indexer.reading.pictures import read_picture
from mappings.arrays import Arrays, Floats, Mask, Pixels
from mappings.vectors import to_bytes


def features_of(paths: list[Path], cached: Path | None) -> Features:
    if cached and cached.exists():
        blocks = dict(np.load(cached))
    else:
        seen = [_arrays_of(read_picture(path).pixels) for path in paths]
        blocks = {name: np.array([one[name] for one in seen]) for name in seen[0]}
        if cached:
            cached.parent.mkdir(parents=True, exist_ok=True)
            np.savez(cached, allow_pickle=False, **blocks)
    regions = blocks.pop("regions")
    return Features("networks", blocks, lambda works: regions[works])


def _arrays_of(pixels: Pixels) -> Arrays:
    subject = SIGLIP.embed_image(pixels)
    found = subject_blocks(subject) | structure_blocks(DINO.embed_image(pixels)) | {"regions": subject.regions}
    return {name: to_bytes(array) for name, array in found.items()}


def states_of(truth: Mask, known: Mask) -> States:
    return (np.where(truth, PRESENT, ABSENT) * known[:, None]).astype(np.int8)


def calibration_error(truth: Mask, scores: Floats) -> float:
    """Expected calibration error over scores of 0.5 and more, in bins 0.1 wide."""
    high = scores >= 0.5
    gaps = np.bincount(np.minimum(scores[high] * 10, 9).astype(int), scores[high] - truth[high])
    return float(np.abs(gaps).sum() / max(high.sum(), 1))


def peer(score: Callable[[Mask, Mask], Floats], problem: Problem) -> Annotation:
    """One model a label; the likeliest label in a one-of problem, else all above one half."""
    scores = np.array([score(states == PRESENT, states != 0) for states in problem.states.T], np.float32).T
    return Annotation(scores, scores == scores.max(axis=1, keepdims=True) if problem.one_of else scores > 0.5)


def compare(features: Features, labels: list[str], truth: Mask, splits: list[Mask]) -> None:
    vectors, neighbours = Space(features).vectors(np.arange(len(features))), build_graph(features)
    near = nearest_neighbours(vectors.astype(np.float32), 10)[0]
    graph = csr_array((np.ones(near.size), near.ravel(), np.arange(len(near) + 1) * near.shape[1]))

    def spreading(present: Mask, known: Mask) -> Floats:
        model = LabelSpreading(lambda *_: (graph + graph.T).tocsr(), alpha=0.8, max_iter=100)
        return np.asarray(model.fit(vectors[:, :1], np.where(known, present, -1)).label_distributions_[:, 1])

    def regression(present: Mask, known: Mask) -> Floats:
        model = LogisticRegression(alpha=0.1, class_weight="balanced").fit(vectors[known], present[known])
        return np.asarray(model.predict_proba(vectors)[:, 1])

    methods: dict[str, Callable[[Problem], Annotation]] = {
        "harmonic": lambda problem: harmonic(features, [problem], neighbours)[0],
        "LabelSpreading": partial(peer, spreading),
        "logistic regression": partial(peer, regression),
    }
    names, one_of = SIGLIP.distinctive(name_vectors(labels, SIGLIP.embed_texts)), bool(truth.sum(axis=1).max() == 1)
    ours = None
    for name, method in methods.items():
        figures = []
        for known in splits:
            answer = method(Problem(tuple(labels), one_of, states_of(truth, known), names))
            right, scores, said = truth[~known], answer.scores[~known], answer.predicted[~known]
            f1 = f1_score(right, said, average="macro", zero_division=0)
            figures.append((average_precision_score(right, scores), f1, calibration_error(right, scores)))
        mean_ap, f1, error = np.mean(figures, axis=0)
        ours = ours or mean_ap
        print(f"  {name:20} MAP {mean_ap:.3f}  F1 {f1:.3f}  calibration error {error:.3f}  ratio {ours / mean_ap:.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path, help="a folder in which to keep the pictures' vectors")
    options = parser.parse_args()
    if not (tasks := sorted(options.data.glob("*/task.csv"))):
        parser.error("no folder there holds a task.csv")
    prepare(NETWORKS)
    threadpool_limits(1)

    for task in tasks:
        rows = list(csv.DictReader(task.read_text("utf-8").splitlines()))
        subjects, known_in = ([set(row[key].split("|")) - {""} for row in rows] for key in ("subjects", "known_in"))
        labels = sorted(set().union(*subjects))
        truth = np.array([[label in cell for label in labels] for cell in subjects])
        splits = [np.array([split in cell for cell in known_in]) for split in sorted(set().union(*known_in))]
        taught = np.all([truth[known].any(axis=0) for known in splits], axis=0)
        labels, truth = list(compress(labels, taught)), truth[:, taught]
        cached = options.cache and options.cache / f"{task.parent.name}.npz"
        features = features_of([task.parent / row["file"] for row in rows], cached)
        print(f"{task.parent.name}: {len(rows)} works, {splits[0].sum()} known, {len(labels)} labels")
        compare(features, labels, truth, splits)


if __name__ == "__main__":
    main()
