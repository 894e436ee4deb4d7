"""The combinatorial harmonic of Carneiro 2011 (section 4.6).

The paper joins one picture at a time to the graph of known works, and asks which of them a random walk from it reaches
first. Every neighbour of that one free node is known, so the walk ends at its first step: eq. 18 reduces to f = u / Σu,
where u holds the picture's similarities, and the edges among known works play no part. A label's score p(m|x) is then
the share of u that lies on its positive examples (eq. 19).
"""

from collections.abc import Sequence

import numpy as np

from indexer.annotation.decisions import class_mass_confidence, decide
from indexer.annotation.examples import Examples, choose_examples
from indexer.annotation.problem import ABSENT, PRESENT, Annotation, Problem
from indexer.annotation.similarity import intersection_blocks
from mappings.arrays import Floats


def combinatorial_harmonic(histograms: Floats, problems: Sequence[Problem]) -> list[Annotation]:
    """Annotate every work for each problem, from (works, words) histograms that each sum to one.

    A known work is scored without itself. A label with no positive example scores zero.
    """
    if not problems:
        return []
    training = [choose_examples(problem) for problem in problems]
    # Columns mostly know the same works, so each similarity is computed once for all of them.
    references = np.unique(np.concatenate([examples.works for examples in training]))
    sides = [(_Side(examples, PRESENT), _Side(examples, ABSENT)) for examples in training]
    scores = [np.zeros(problem.states.shape, np.float32) for problem in problems]
    for rows, similarities in intersection_blocks(histograms, histograms[references]):
        for examples, (present, absent), column_scores in zip(training, sides, scores, strict=True):
            to_examples = similarities[:, np.searchsorted(references, examples.works)]
            mass_for, mass_against = present.mass(rows, to_examples), absent.mass(rows, to_examples)
            np.divide(mass_for, mass_for + mass_against, out=column_scores[rows], where=mass_for > 0)
    return [
        Annotation(column_scores, decide(class_mass_confidence(column_scores, examples.states), problem))
        for problem, examples, column_scores in zip(problems, training, scores, strict=True)
    ]


class _Side:
    """The works that are known to have each label, or those known to lack it."""

    def __init__(self, examples: Examples, state: int) -> None:
        self.works = examples.works
        self.members = examples.states == state  # (works, labels)
        self.sizes = self.members.sum(axis=0)
        self.weights = self.members[self.works] * examples.weights[:, None]  # (examples, labels)

    def mass(self, rows: slice, similarities: Floats) -> Floats:
        """(rows, labels): each work's summed similarity to the other members, given those to the examples.

        A mean times a count is that very sum if all members are examples, and an estimate of it if not.
        """
        others = (np.arange(rows.start, rows.stop)[:, None] != self.works).astype(np.float32)
        represented = others @ self.weights
        mean = (similarities * others) @ self.weights / np.maximum(represented, 1)
        return np.asarray(mean * (self.sizes - self.members[rows]), np.float32)
