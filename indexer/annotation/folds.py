"""Splitting the known works for cross-validation, so that groups stay whole and each label is spread over the folds."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from indexer.annotation.problem import ABSENT, PRESENT, UNKNOWN, Problem, States
from mappings.arrays import Integers, Mask


def scorable(states: States) -> Mask:
    """(labels,): those that some of these works are known to have, and some to lack."""
    return np.asarray((states == PRESENT).any(axis=0) & (states == ABSENT).any(axis=0))


def split(states: States, groups: Integers, most: int) -> list[Integers]:
    """The held-out works of each fold, from (works, labels) states and (works,) group numbers.

    There are fewer than `most` folds if one would have no label to score, and none if even two are too many.
    """
    known = np.flatnonzero(states.any(axis=1))
    names, group_of = np.unique(groups[known], return_inverse=True)
    for count in range(min(most, len(names)), 1, -1):
        fold_of = _deal(states[known] == PRESENT, group_of, count)[group_of]
        folds = [known[fold_of == fold] for fold in range(count)]
        if all(scorable(states[fold]).any() for fold in folds):
            return [*folds]
    return []


def _deal(present: Mask, group_of: Integers, count: int) -> Integers:
    """(groups,) folds. Each group, largest first, goes where its rarest label, then any work, is scarcest."""
    sizes = np.bincount(group_of)
    positives = np.zeros((len(sizes), present.shape[1]), np.int32)
    np.add.at(positives, group_of, present)
    frequency = positives.sum(axis=0)
    rarest = np.where(positives > 0, frequency, len(present) + 1).argmin(axis=1)
    shuffled = np.random.default_rng(0).permutation(len(sizes))

    fold_of, works, dealt = np.zeros(len(sizes), int), np.zeros(count, int), np.zeros((count, len(frequency)), int)
    for group in np.lexsort((shuffled, rarest, frequency[rarest], -sizes)):
        scarcity = dealt[:, rarest[group]] * positives[group].any()
        fold = fold_of[group] = np.lexsort((works, scarcity))[0]
        works[fold] += sizes[group]
        dealt[fold] += positives[group]
    return fold_of


def knowing_only(problems: Sequence[Problem], works: Integers) -> list[Problem]:
    """The problems, with every label of all other works hidden."""
    hidden = [replace(problem, states=np.full_like(problem.states, UNKNOWN)) for problem in problems]
    for problem, partial in zip(problems, hidden, strict=True):
        partial.states[works] = problem.states[works]
    return hidden
