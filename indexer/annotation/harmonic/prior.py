"""The learnt prior: a Gaussian process (kernel ridge regression) whose mean is what the label's name suggests.

Its leave-one-out scores have a closed form (Rasmussen and Williams 2006, section 5.4.2), and so has leaving out any set
of examples. One inverse therefore serves every label of a column, whichever works are known for it, and every fold.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve

from indexer.annotation.harmonic.layout import TINY, row_blocks
from indexer.annotation.problem import PRESENT, UNKNOWN, States
from mappings.arrays import Floats, Integers, Mask

SHARPNESS = 1.3  # the kernel falls by a factor of e to this power, from a twin to an unrelated work
NOISE = 0.25  # the variance of a label that no picture explains, beside 1 for what pictures do
NAME_WEIGHT = 0.5  # the usual correlation between a label and a name that means it
NAME_DOUBT = 0.04  # how far one label's departs from its column's
COLUMN_DOUBT = 0.05  # how far a column's departs from the usual
LONELY = 0.1  # the share of examples, those furthest from any other, that would themselves seem strange
STRANGENESS = 2.0  # log odds lost for lying as far beyond them as they lie beyond the median example
LEAST_GAP = 0.02


@dataclass(frozen=True, eq=False)
class Prior:
    """Scores on the scale of 0 for absent and 1 for present.

    `scores` is (works, labels), each example scored without itself. `folded` is (folds, works, labels), each learnt
    without one fold of the examples. `strangeness` is (works,): the log odds against any of the labels, for a work that
    is further from every example than the examples are from each other.
    """

    scores: Floats
    folded: Floats
    strangeness: Floats


def shares_of(states: States) -> Floats:
    """(labels,): how common each is among the works known for it, never quite 0 or 1."""
    return np.asarray(((states == PRESENT).sum(axis=0) + 0.5) / ((states != UNKNOWN).sum(axis=0) + 1), np.float32)


def kernel(places: Floats, others: Floats) -> Floats:
    """(places, others): a Gaussian of the distance between unit vectors."""
    values = places @ others.T
    values -= 1
    values *= SHARPNESS
    return np.exp(values, out=values)


def learn_prior(places: Floats, works: Integers, states: States, hints: Floats, folds: Mask, scarce: Mask) -> Prior:
    """Learn from the example `works` and their (examples, labels) states.

    `hints` is (works, labels), the standardised evidence of the names. `folds` is (folds, examples). The
    examples of a `scarce` label do not tell how common it is, so it is taken to be absent far from them.
    """
    gram = kernel(places[works], places[works]).astype(float) + NOISE * np.eye(len(works))
    whole = _solved(gram, np.eye(len(works)))
    known, present = states != UNKNOWN, states == PRESENT
    shares = np.where(scarce, 0, shares_of(states))
    spreads = np.sqrt(shares * (1 - shares))
    targets, hinted = np.where(known, present - shares, 0), np.where(known, hints[works] * spreads, 0)

    # Everything is linear in the targets, so the labels and their hints are solved for side by side.
    sides = np.stack([targets, hinted])
    weights = np.zeros((1 + len(folds), *sides.shape))
    diagonals = np.ones(states.shape)
    for pattern, labels in _by_pattern(known):
        rows = np.flatnonzero(pattern)
        inverse = _inverse_within(pattern, gram, whole)
        diagonals[np.ix_(rows, labels)] = inverse.diagonal()[:, None]
        solved = np.hstack(list(inverse @ sides[:, rows][:, :, labels]))
        for part, left_out in zip(weights, [np.zeros(len(rows), bool), *folds[:, rows]], strict=True):
            kept = solved - inverse[:, left_out] @ _solved(inverse[np.ix_(left_out, left_out)], solved[left_out])
            part[:, rows[:, None], labels] = np.hsplit(kept, 2)
    trust = _trust_in_names(sides, weights[0], known)
    combined = weights[:, 0] - trust * weights[:, 1]

    scores = np.empty((len(combined), *hints.shape), np.float32)
    nearest = np.empty(len(places), np.float32)
    examples, flat = places[works], np.hstack(list(combined)).astype(np.float32)
    for block in row_blocks(len(places)):
        likeness = kernel(places[block], examples)
        nearest[block] = likeness.max(axis=1, initial=0)
        learnt = np.hsplit(likeness @ flat, len(combined))
        scores[:, block] = learnt + (shares + hints[block] * (spreads * trust)).astype(np.float32)
    scores[0, works] = np.where(known, present - combined[0] / diagonals, scores[0, works])
    nearest[works] = (gram - np.diag(gram.diagonal())).max(axis=1, initial=0)
    return Prior(scores[0], scores[1:], _strangeness(nearest, works))


def _strangeness(nearest: Floats, works: Integers) -> Floats:
    """From each work's likeness to its nearest example but itself."""
    if len(works) < 2:
        return np.zeros_like(nearest)
    lonely, usual = np.quantile(nearest[works], (LONELY, 0.5))
    return np.asarray(np.maximum(lonely - nearest, 0) * STRANGENESS / max(usual - lonely, LEAST_GAP))


def _trust_in_names(sides: Floats, weights: Floats, known: Mask) -> Floats:
    """(labels,): each hint's weight by generalised least squares, drawn towards its column's and that to the usual."""
    (targets, hinted), (for_targets, for_hints) = sides, weights
    noise = np.maximum((targets * for_targets).sum(axis=0) / np.maximum(known.sum(axis=0), 1), TINY)
    precision, agreement = (hinted * for_hints).sum(axis=0) / noise, (targets * for_hints).sum(axis=0) / noise
    say = 1 / (1 + precision * NAME_DOUBT**2)
    column = (say @ agreement + NAME_WEIGHT / COLUMN_DOUBT**2) / (say @ precision + 1 / COLUMN_DOUBT**2)
    return np.asarray(np.maximum(say * (agreement * NAME_DOUBT**2 + column), 0))


def _by_pattern(known: Mask) -> list[tuple[Mask, Integers]]:
    """The labels that are known for the same examples, with those examples."""
    groups: dict[bytes, list[int]] = {}
    for label in np.flatnonzero(known.any(axis=0)).tolist():
        groups.setdefault(known[:, label].tobytes(), []).append(label)
    return [(known[:, labels[0]], np.array(labels)) for labels in groups.values()]


def _inverse_within(kept: Mask, gram: Floats, whole: Floats) -> Floats:
    """The inverse of the Gram matrix of some examples: directly if they are few, else from the whole inverse."""
    if 2 * kept.sum() < len(kept):
        return np.asarray(np.linalg.inv(gram[np.ix_(kept, kept)]))
    across = whole[np.ix_(~kept, kept)]
    return np.asarray(whole[np.ix_(kept, kept)] - across.T @ _solved(whole[np.ix_(~kept, ~kept)], across))


def _solved(matrix: Floats, sides: Floats) -> Floats:
    return np.asarray(solve(matrix, sides, assume_a="pos")) if len(matrix) else sides
