"""The learnt prior: a Gaussian process (kernel ridge regression) whose mean is what the label's name suggests.

Its leave-one-out scores have a closed form (Rasmussen and Williams 2006, section 5.4.2), and so has leaving out any set
of examples. One inverse therefore serves every label of a column, whichever works are known for it, and every fold.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import inv

from indexer.annotation.harmonic.neighbour_graph import TINY
from indexer.annotation.problem import PRESENT, UNKNOWN, States
from indexer.matching.neighbours import blocks_of
from mappings.arrays import Floats, Integers, Mask, Vectors
from mappings.vectors import to_unit

SHARPNESS = 1.3  # the kernel falls by a factor of e to this power, from a twin to an unrelated work
NOISE = 0.25  # the variance of a label that no picture explains, beside 1 for what pictures do
NAME_WEIGHT = 0.5  # the usual correlation between a label and a name that means it
NAME_DOUBT = 0.04  # how far one label's departs from its column's
COLUMN_DOUBT = 0.05  # how far a column's departs from the usual


@dataclass(frozen=True, eq=False)
class Prior:
    """Scores on the scale of 0 for absent and 1 for present.

    `scores` is (works, labels), each example scored without itself. `folded` is (folds, works, labels), each learnt
    without one fold of the examples. For a work that is no example, the score is its label's `share`, plus `slope`
    times its hint, plus its likeness to the examples times their `weights`.
    """

    scores: Floats
    folded: Floats
    weights: Floats  # (examples, labels)
    shares: Floats
    slopes: Floats
    trust: float  # in the column's names


def shares_of(states: States) -> Floats:
    """(labels,): how common each is among the works known for it, never quite 0 or 1."""
    return np.asarray(((states == PRESENT).sum(axis=0) + 0.5) / ((states != UNKNOWN).sum(axis=0) + 1), np.float32)


def kernel(places: Floats, others: Floats) -> Floats:
    """(places, others): a Gaussian of the distance between unit vectors."""
    values = places @ others.T
    values -= 1
    values *= SHARPNESS
    return np.asarray(np.exp(values, out=values))


def learn_prior(
    places: Vectors,
    works: Integers,
    states: States,
    hints: Floats,
    folds: Mask,
    scarcity: Floats,
    trust: float | None = None,
) -> Prior:
    """Learn from the example `works` and their (examples, labels) states.

    `hints` is (works, labels), the standardised evidence of the names, and `trust` the column's in them if that is
    settled. `folds` is (folds, examples). The examples of a scarce label do not tell how common it is, so it is taken
    to be absent far from them.
    """
    examples, known, present = to_unit(places[works]), states != UNKNOWN, states == PRESENT
    shares = (1 - scarcity) * shares_of(states)
    spreads = np.sqrt(shares * (1 - shares))
    # Everything is linear in the targets, so the labels and their hints are solved for side by side.
    sides = np.stack([present - shares, hints[works] * spreads]) * known
    weights, diagonals = regress(examples, known, sides, folds)
    trust, trusts = _trust_in_names(sides, weights[0], known, trust)
    combined, slopes = weights[:, 0] - trusts * weights[:, 1], (spreads * trusts).astype(np.float32)

    scores = np.empty((len(combined), *hints.shape), np.float32)
    flat = np.hstack(list(combined)).astype(np.float32)
    for block in blocks_of(np.arange(len(places))):
        likeness = kernel(to_unit(places[block]), examples)
        scores[:, block] = np.hsplit(likeness @ flat, len(combined)) + (shares + hints[block] * slopes)
    scores[0, works] = np.where(known, present - combined[0] / diagonals, scores[0, works])
    return Prior(scores[0], scores[1:], combined[0], shares, slopes, trust)


def regress(examples: Floats, known: Mask, sides: Floats, folds: Mask) -> tuple[Floats, Floats]:
    """The (1 + folds, sides, examples, labels) weights for (sides, examples, labels) targets: with all, then without
    each fold. Also the inverses' (examples, labels) diagonals, which divide a weight into its leave-one-out residual.
    """
    sides, gram = sides.astype(np.float32), kernel(examples, examples)
    gram[np.diag_indices_from(gram)] += NOISE
    whole = _inverse(gram)
    weights, diagonals = np.zeros((1 + len(folds), *sides.shape)), np.ones(known.shape)
    for pattern, labels in _by_pattern(known):
        rows = np.flatnonzero(pattern)
        inverse = _inverse_within(pattern, gram, whole)
        diagonals[np.ix_(rows, labels)] = inverse.diagonal()[:, None]
        solved = np.hstack(list(inverse @ sides[:, rows][:, :, labels]))
        for part, left_out in zip(weights, [np.zeros(len(rows), bool), *folds[:, rows]], strict=True):
            across = inverse[left_out]
            kept = solved - across.T @ np.linalg.solve(across[:, left_out], solved[left_out])
            part[:, rows[:, None], labels] = np.hsplit(kept, len(sides))
    return weights, diagonals


def _trust_in_names(sides: Floats, weights: Floats, known: Mask, column: float | None) -> tuple[float, Floats]:
    """The hints' weights by generalised least squares: the column's, drawn to the usual, and each label's, to that."""
    (targets, hinted), (for_targets, for_hints) = sides, weights
    noise = ((targets * for_targets).sum(axis=0) / known.sum(axis=0).clip(1)).clip(TINY)
    precision, agreement = (hinted * for_hints).sum(axis=0) / noise, (targets * for_hints).sum(axis=0) / noise
    say = 1 / (1 + precision * NAME_DOUBT**2)
    if column is None:
        column = float((say @ agreement + NAME_WEIGHT / COLUMN_DOUBT**2) / (say @ precision + 1 / COLUMN_DOUBT**2))
    return column, (say * (agreement * NAME_DOUBT**2 + column)).clip(0)


def _by_pattern(known: Mask) -> list[tuple[Mask, Integers]]:
    """The labels that are known for the same examples, with those examples."""
    groups: dict[bytes, list[int]] = {}
    for label in np.flatnonzero(known.any(axis=0)).tolist():
        groups.setdefault(known[:, label].tobytes(), []).append(label)
    return [(known[:, labels[0]], np.array(labels)) for labels in groups.values()]


def _inverse_within(kept: Mask, gram: Floats, whole: Floats) -> Floats:
    """The inverse of the Gram matrix of some examples: directly if they are few, else from the whole inverse."""
    if kept.all():
        return whole
    if 2 * kept.sum() < len(kept):
        return _inverse(gram[np.ix_(kept, kept)])
    across = whole[np.ix_(~kept, kept)]
    return np.asarray(whole[np.ix_(kept, kept)] - across.T @ np.linalg.solve(whole[np.ix_(~kept, ~kept)], across))


def _inverse(gram: Floats) -> Floats:
    return np.asarray(inv(gram, assume_a="pos", check_finite=False))
