"""From evidence to probabilities, by logistic regression on what the known works scored while held out.

A column's labels share one set of weights, from which each departs as far as its own examples warrant.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import expit, logit

from indexer.annotation.examples import choose_examples, spread
from indexer.annotation.harmonic.evidence import Evidence
from indexer.annotation.harmonic.prior import shares_of
from indexer.annotation.problem import UNKNOWN, States
from mappings.arrays import Floats, Integers, Mask

# For the terms of `_terms`: the usual weight, and how far a column and then a label may depart from it.
DEFAULT_WEIGHTS = np.array([0.0, 1.0, 2.0, 1.5, 0.4, 0.0])
COLUMN_DOUBT = np.array([1.0, 0.5, 1.0, 1.0, 0.1, 0.5])
LABEL_DOUBT = np.array([0.3, 0.01, 0.15, 0.15, 0.1, 0.1])
RIVAL_DOUBT = np.array([1.5, 0.01, 0.25, 0.25, 0.1, 0.1])  # of a label in a one-of problem
MAX_CALIBRATING = 4000  # works
MAX_TERMS = 4_000_000  # works times labels
NEWTON_STEPS = 20
MAX_STEP = 1.0
SETTLED_STEP = 1e-4
DAMPING = 0.7  # of a one-of problem's steps, whose curvature leaves out that labels compete
MAX_ODDS = 80  # as a logarithm; sums of such odds still fit a float32
KNOWN_SHARES_SAY = 1 / 3  # in the shares expected among the unknown works
SHIFT_ROUNDS = 20
SURE = 7.0  # log odds, about a thousand to one


def log_odds(
    evidence: Sequence[Evidence], states: States, one_of: bool, column: Floats | None = None
) -> tuple[Iterator[Floats], Floats]:
    """(works,) for each label, from each work's held-out prior and neighbours' mean, and from the names' hints.

    Also the `column`'s weights, which are fitted too unless they are given.
    """
    shares, sample = shares_of(states), choose_examples(states, MAX_CALIBRATING)
    kept = spread(np.arange(len(sample.works)), MAX_TERMS // len(evidence))
    terms = np.empty((len(evidence), len(kept), len(DEFAULT_WEIGHTS)))
    for label, one in enumerate(evidence):
        terms[label].T[:] = np.broadcast_arrays(*_terms(shares[label], one, sample.works[kept], one_of))
    counts = (sample.states[kept] != UNKNOWN) * sample.weights[kept, None]
    weights, column = _fitted(terms, sample.present[kept].T, counts.T, one_of, column)
    return (
        sum(map(np.multiply, _terms(share, one, slice(None), one_of), its_weights, strict=True))
        for one, share, its_weights in zip(evidence, shares, weights.astype(np.float32), strict=True)
    ), column


def probabilities(odds: Floats, rivals: Mask, one_of: bool) -> Floats:
    """(works, labels). In a one-of problem a work's `rivals` share its chance with each other and with "none"."""
    if not one_of:
        return np.asarray(expit(odds))
    ratios = np.exp(odds.clip(-MAX_ODDS, MAX_ODDS))
    return np.asarray(ratios / (1 + (ratios * rivals).sum(axis=1, keepdims=True) + ratios * ~rivals))


def legible(odds: Floats) -> Floats:
    """Probabilities from log odds. The all but certain are drawn back, so that six decimals still order them."""
    plain = odds.clip(-SURE, SURE)
    return np.asarray(expit(plain + np.arcsinh(odds - plain) / 3))


def shift_in_shares(odds: Floats, labels: Integers, states: States) -> Floats:
    """(labels,) log odds to add to some labels of a one-of problem, for its unknown works.

    Five examples of each theme say nothing of how common each is. So the shares are estimated from the probabilities
    and the probabilities from the shares, in turn (expectation maximisation).
    """
    odds = odds[np.ix_(spread(np.flatnonzero(~states.any(axis=1)), MAX_CALIBRATING), labels)]
    shares, shift = shares_of(states), np.zeros(states.shape[1], np.float32)
    for _ in range(SHIFT_ROUNDS if len(odds) else 0):
        masses = probabilities(odds + shift, np.ones(odds.shape, bool), one_of=True).sum(axis=0)
        found = (masses + shares) / (masses.sum() + shares.sum())
        shift = np.log(KNOWN_SHARES_SAY + (1 - KNOWN_SHARES_SAY) * found * shares.sum() / shares)
    return shift


def _terms(shares: Floats, evidence: Evidence, works: Integers | slice, one_of: bool) -> list[Floats]:
    """A constant, the label's share, the three kinds of evidence, and a bend for the prior's extremes."""
    prior, around, hints = (
        part[works].astype(np.float32) for part in (evidence.prior, evidence.around, evidence.hints)
    )
    # Competing names are already sharp, and counting them again beside the prior favours rare labels too much.
    hints *= not one_of
    deviation = np.sqrt(shares * (1 - shares))
    own, around = (prior - shares) / deviation, (around - shares) / deviation
    return [np.ones_like(shares), logit(shares), own, around, hints, own - np.arcsinh(own)]


def _fitted(terms: Floats, outcomes: Mask, counts: Floats, one_of: bool, given: Floats | None) -> tuple[Floats, Floats]:
    """The labels' likeliest weights and the column's, by Newton's method. `terms` is (labels, works, terms)."""
    tie, anchor = np.diag((RIVAL_DOUBT if one_of else LABEL_DOUBT) ** -2), np.diag(COLUMN_DOUBT**-2)
    column = DEFAULT_WEIGHTS if given is None else given
    weights = np.tile(column, (len(terms), 1))
    for _ in range(NEWTON_STEPS):
        chances = probabilities((terms @ weights[..., None])[..., 0].T, counts.T > 0, one_of).T
        pull = (weights - column) @ tie
        slopes = (((outcomes - chances) * counts)[:, None] @ terms)[:, 0] - pull
        softness = np.linalg.inv((terms.mT * (counts * chances * (1 - chances))[:, None]) @ terms + tie)
        alone = (softness @ slopes[..., None])[..., 0]
        # The labels meet only in the column's weights, so those are solved for first (a Schur complement).
        slope = (pull + alone @ tie).sum(axis=0) - anchor @ (column - DEFAULT_WEIGHTS)
        shared = np.linalg.solve(anchor + (tie - tie @ softness @ tie).sum(axis=0), slope) * (given is None)
        steps = alone + softness @ tie @ shared
        length = (DAMPING if one_of else 1) * MAX_STEP / max(np.abs(steps).max(), MAX_STEP)
        column, weights = column + length * shared, weights + length * steps
        if np.abs(steps).max() < SETTLED_STEP:
            break
    return weights, column
