"""From probabilities to predictions: a threshold for each label, and no two labels that cannot go together."""

from collections.abc import Sequence

import numpy as np

from indexer.annotation.problem import PRESENT, UNKNOWN, Problem, States
from mappings.arrays import Floats, Mask

LEAST_CHANCE = 0.25  # no prediction is made at longer odds than three to one against
LEAST_EXPECTED = 5  # meetings that chance would bring; none at all then happens under one time in a hundred
SLIPS = 0.01  # the share of those meetings that may be a cataloguer's mistakes


def decide(problems: Sequence[Problem], scores: Sequence[Floats]) -> list[Mask]:
    """Each problem's predictions. A work takes its likeliest labels first, and then none that clashes with them."""
    states, chances = np.hstack([problem.states for problem in problems]), np.hstack(list(scores))
    clashing = clashes(states)
    barred = (states == PRESENT).astype(np.float32) @ clashing.astype(np.float32) > 0
    undecided = np.hstack([problem.undecided() for problem in problems])
    thresholds = [_threshold(chance[free]) for chance, free in zip(chances.T, undecided.T, strict=True)]
    waiting = np.where(undecided & ~barred & (chances >= thresholds), chances, 0)

    sizes = [len(problem.labels) for problem in problems]
    columns = np.repeat(np.arange(len(problems)), sizes)
    rivals = clashing | (columns[:, None] == columns) & np.repeat([problem.one_of for problem in problems], sizes)
    np.fill_diagonal(rivals, True)
    predicted = np.zeros(states.shape, bool)
    works = np.arange(len(states))
    while len(works := works[waiting[works].any(axis=1)]):
        best = waiting[works].argmax(axis=1)
        predicted[works, best] = True
        waiting[works] *= ~rivals[best]
    return np.hsplit(predicted, np.cumsum(sizes)[:-1])


def clashes(states: States) -> Mask:
    """(labels, labels): pairs that the known works all but never share, though chance would often have joined them."""
    states = states[states.any(axis=1)]
    present, known = (states == PRESENT).astype(np.float32), (states != UNKNOWN).astype(np.float32)
    having = present.T @ known  # works with one label that are known for the other
    expected = having * having.T / np.maximum(known.T @ known, 1)
    return np.asarray((expected >= LEAST_EXPECTED) & (present.T @ present <= SLIPS * expected))


def _threshold(chances: Floats) -> float:
    """Half the best F1 that these probabilities promise, which is the threshold that reaches it."""
    found = np.cumsum(np.sort(chances)[::-1], dtype=float)
    promised = 2 * found / (np.arange(1, len(found) + 1) + chances.sum())
    return max(float(promised.max(initial=0)) / 2, LEAST_CHANCE)
