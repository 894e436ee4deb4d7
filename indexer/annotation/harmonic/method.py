"""The default method, from scratch."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from indexer.annotation.features import Features
from indexer.annotation.harmonic.label_names import name_matches
from indexer.annotation.harmonic.neighbour_graph import NeighbourGraph, build_graph
from indexer.annotation.harmonic.solution import solve
from indexer.annotation.harmonic.thresholds import decide
from indexer.annotation.problem import Annotation, Problem


def harmonic(features: Features, problems: Sequence[Problem], graph: NeighbourGraph | None = None) -> list[Annotation]:
    """Annotate every work for each problem. A known work is scored without its own labels."""
    if not any(problem.states.size for problem in problems):
        return [Annotation(one.states.astype(np.float32), one.states != 0) for one in problems]
    graph = graph or build_graph(features)
    solutions = [solve(graph, problem, partial(name_matches, features, problem)) for problem in problems]
    scores = [solution.scores for solution in solutions]
    predicted = decide(problems, (label for found in scores for label in found.T))
    by_problem = np.hsplit(predicted, np.cumsum([len(problem.labels) for problem in problems])[:-1])
    return list(map(Annotation, scores, by_problem, strict=True))
