"""Annotating as Carneiro 2011 does: a method gives each label a score p(m|x), and eqs. 3 to 5 decide.

For a graph method, the score is the share of a picture's mass that reaches the label's positive examples (eqs. 1, 10,
14 and 19). Each label is learnt from the works that are known for it.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from indexer.annotation import graphs
from indexer.annotation.class_mass import class_mass_confidence, decide
from indexer.annotation.examples import MAX_EXAMPLES, Examples, choose_examples, with_stand_ins
from indexer.annotation.problem import PRESENT, Annotation, Problem
from indexer.annotation.space import Space, batches
from mappings.arrays import Floats, Integers

MAX_CANDIDATES = 8000  # examples for label propagation, which needs the very nearest and builds no graph


def annotate(
    method: str, neighbours: int, space: Space, problems: Sequence[Problem], works: Integers
) -> list[Annotation]:
    """Annotate these works for each problem. A label with no positive example scores zero."""
    most = MAX_CANDIDATES if method == "lp" else MAX_EXAMPLES
    annotations = []
    for problem in problems:
        training = with_stand_ins(problem)
        scores = np.zeros((len(works), len(problem.labels)), np.float32)
        for labels, examples in choose_examples(training, most).by_known_works():
            scorer = _scorer(method, neighbours, space, examples, problems)
            for batch in batches(len(works)):
                scores[batch, labels] = scorer(works[batch]).clip(0, 1)
        asked = replace(problem, states=problem.states[works])
        annotations.append(Annotation(scores, decide(class_mass_confidence(scores, training), asked)))
    return annotations


def _scorer(
    method: str, neighbours: int, space: Space, examples: Examples, problems: Sequence[Problem]
) -> Callable[[Integers], Floats]:
    if method in ("svm", "rf"):
        from indexer.annotation.baselines import random_forest, support_vector_machines

        return (support_vector_machines if method == "svm" else random_forest)(space, examples)

    similarities = space.compared_with(examples.works)
    if method == "lp":
        reach = graphs.label_propagation(examples.weights, neighbours)
    elif method == "ch":
        reach = graphs.combinatorial_harmonic(examples.weights)
    else:
        has_label = np.hstack([problem.states[examples.works] == PRESENT for problem in problems])
        edges = graphs.adjacency(similarities(examples.works), has_label)
        reach = (graphs.random_walk if method == "rw" else graphs.stationary_solution)(examples.weights, edges)
    present = examples.present.astype(np.float32)
    return lambda works: graphs.over_row_sums(reach(similarities(works))) @ present
