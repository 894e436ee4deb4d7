"""From probabilities to predictions: a threshold for each label, and no two labels that cannot go together."""

from collections.abc import Iterable, Sequence

import numpy as np

from indexer.annotation.problem import PRESENT, UNKNOWN, Problem, States
from indexer.matching.neighbours import blocks_of
from mappings.arrays import Floats, Integers, Mask

MIN_CHANCE = 0.25  # no prediction is made at longer odds than three to one against
MIN_EXPECTED = 5  # meetings that chance would bring; none at all then happens under one time in a hundred
SLIPS = 0.01  # the share of those meetings that may be a cataloguer's mistakes


def decide(problems: Sequence[Problem], scores: Iterable[Floats]) -> Mask:
    """(works, labels) of all the problems, from each label's scores.

    A work takes its likeliest labels first, and then none that clashes with them.
    """
    sizes = [len(problem.labels) for problem in problems]
    states = np.hstack([problem.states for problem in problems])
    known = np.flatnonzero(states.any(axis=1))
    clashing = clashes(states[known])
    columns = np.repeat(np.arange(len(problems)), sizes)
    rivals = clashing | (columns[:, None] == columns) & np.repeat([problem.one_of for problem in problems], sizes)
    rival_bits = np.packbits(rivals, axis=1, bitorder="little")
    barred = np.zeros((len(states), rival_bits.shape[1]), np.uint8)  # a bit for each label
    weights = clashing.astype(np.float32)
    for some in blocks_of(known):
        against = (states[some] == PRESENT).astype(np.float32) @ weights > 0
        barred[some] = np.packbits(against, axis=1, bitorder="little")

    undecided = (free for problem in problems for free in problem.undecided().T)
    waiting = list(map(_likely, scores, undecided, strict=True))
    labels = np.repeat(np.arange(len(waiting)), [len(works) for works, _ in waiting])
    works = np.concatenate([works for works, _ in waiting])
    in_turn = np.argsort(
        2.0 * works - np.concatenate([chances for _, chances in waiting])
    )  # each work's likeliest first
    works, labels = works.take(in_turn), labels.take(in_turn)
    predicted, taken = np.zeros(states.shape, bool, "F"), np.zeros(len(works), bool)
    while len(works):
        free = (barred.take(works * barred.shape[1] + (labels >> 3)) >> (labels & 7) & 1 == 0) & ~taken
        works, labels = works.compress(free), labels.compress(free)
        taken = np.diff(works, prepend=-1) > 0
        winners, best = works.compress(taken), labels.compress(taken)
        predicted[winners, best] = True
        barred[winners] = barred.take(winners, axis=0) | rival_bits.take(best, axis=0)
    return predicted


def clashes(states: States) -> Mask:
    """(labels, labels): pairs that the known works all but never share, though chance would often have joined them."""
    # The works with one label that are known for the other, those known for both, and those with both.
    having, both_known, both = np.zeros((3, states.shape[1], states.shape[1]), np.float32)
    for works in blocks_of(np.arange(len(states))):
        present, known = (states[works] == PRESENT).astype(np.float32), (states[works] != UNKNOWN).astype(np.float32)
        having += present.T @ known
        both_known += known.T @ known
        both += present.T @ present
    expected = having * having.T / np.maximum(both_known, 1)
    return np.asarray((expected >= MIN_EXPECTED) & (both <= SLIPS * expected))


def _likely(chances: Floats, free: Mask) -> tuple[Integers, Floats]:
    """The free works above a threshold, with their chances. Half the best F1 that the chances promise reaches it."""
    works = np.flatnonzero(free & (chances >= MIN_CHANCE))
    found = np.cumsum(np.sort(chances[works])[::-1], dtype=float)
    promised = 2 * found / (np.arange(1, len(found) + 1) + (chances * free).sum())
    works = works[chances[works] >= promised.max(initial=0) / 2]
    return works, chances[works]
