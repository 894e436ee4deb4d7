"""The annotation methods by name. Nothing heavy is imported until one is used."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from indexer.errors import PrintroomError, did_you_mean

if TYPE_CHECKING:
    from indexer.annotation.features import Features
    from indexer.annotation.problem import Annotation, Problem
    from mappings.arrays import Integers

METHODS = ("harmonic", "ch", "lp", "rw", "ss", "svm", "rf")
NEIGHBOURS = 10  # of label propagation; the middle one of the paper's 1, 10 and 20

Annotator = Callable[[Sequence["Problem"], "Integers"], list["Annotation"]]  # answers for these works only


def annotate_with(
    method: str, features: Features, problems: Sequence[Problem], neighbours: int = NEIGHBOURS
) -> list[Annotation]:
    """Annotate every work for each problem. `neighbours` concerns label propagation alone."""
    import numpy as np

    return annotator(method, features, neighbours)(problems, np.arange(len(features))) if problems else []


def annotator(method: str, features: Features, neighbours: int = NEIGHBOURS) -> Annotator:
    """The method, with all that does not depend on labels done once."""
    if method not in METHODS:
        raise PrintroomError(f"{method!r} is not an annotation method. {did_you_mean(method, METHODS)}")
    if neighbours < 1:
        raise PrintroomError(f"Label propagation cannot use {neighbours} neighbours. Ask for one or more.")
    if method == "harmonic":
        return _harmonic(features)
    from indexer.annotation import paper, space

    return partial(paper.annotate, method, neighbours, space.Space(features))


def _harmonic(features: Features) -> Annotator:
    from indexer.annotation.harmonic import build_graph, harmonic
    from indexer.annotation.problem import Annotation

    graph = build_graph(features)
    return lambda problems, works: [
        Annotation(whole.scores[works], whole.predicted[works]) for whole in harmonic(features, problems, graph)
    ]
