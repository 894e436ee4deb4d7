"""From evidence to probabilities, by logistic regression on what the known works scored while held out.

A column's labels share one set of weights, from which each departs as far as its own examples warrant. A label with too
few examples for that is placed by how its scores stand out from the collection's.
"""

import numpy as np
from scipy.special import expit, logit

from indexer.annotation.examples import spread
from indexer.annotation.harmonic.layout import TINY
from indexer.annotation.problem import PRESENT, UNKNOWN, States
from mappings.arrays import Floats

# For the terms of `_terms`: the usual weight, and how far a column and then a label may depart from it.
USUAL = np.array([0.0, 1.0, 2.0, 1.0, 0.0])
COLUMN_DOUBT = np.array([1.0, 0.5, 1.0, 1.0, 0.5])
LABEL_DOUBT = np.array([0.3, 0.01, 0.3, 0.3, 0.1])
MOST_CALIBRATING = 4000  # works
NEWTON_STEPS = 12
LONGEST_STEP = 1.0

STANDING_OUT = 3.0  # robust deviations above the median at which a work is as likely as not to have a label
SLOPE = 2.0  # log odds for each such deviation
DEVIATION_PER_MAD = 1.4826  # of a normal distribution


def calibrated(prior: Floats, around: Floats, states: States) -> Floats:
    """(works, labels) log odds, from the prior and the harmonic solution, both honest for known works."""
    known, present = states != UNKNOWN, states == PRESENT
    shares = ((present.sum(axis=0) + 0.5) / (known.sum(axis=0) + 1)).astype(np.float32)
    rows = np.unique(np.concatenate([spread(np.flatnonzero(one), MOST_CALIBRATING) for one in (known.any(axis=1),)]))
    terms = np.stack(np.broadcast_arrays(*_terms(prior[rows], around[rows], shares)), axis=-1).swapaxes(0, 1)
    weights = _fitted(terms.astype(float), present[rows].T, known[rows].T.astype(float)).astype(np.float32)
    odds = np.zeros_like(prior)
    for term, weight in zip(_terms(prior, around, shares), weights.T, strict=True):
        odds += term * weight
    return odds


def _terms(prior: Floats, around: Floats, shares: Floats) -> list[Floats]:
    deviation = np.sqrt(shares * (1 - shares))
    own, around = (prior - shares) / deviation, (around - shares) / deviation
    return [np.ones_like(shares), logit(shares), own, around, own - np.arcsinh(own)]


def _fitted(terms: Floats, outcomes: Floats, counts: Floats) -> Floats:
    """(labels, terms) likeliest weights, by Newton's method. `terms` is (labels, works, terms)."""
    tie, anchor = np.diag(LABEL_DOUBT**-2), np.diag(COLUMN_DOUBT**-2)
    column, weights = USUAL.copy(), np.tile(USUAL, (len(terms), 1))
    for _ in range(NEWTON_STEPS):
        chances = expit((terms @ weights[..., None])[..., 0])
        pull = (weights - column) @ tie
        slopes = (((outcomes - chances) * counts)[:, None] @ terms)[:, 0] - pull
        softness = np.linalg.inv((terms.mT * (counts * chances * (1 - chances))[:, None]) @ terms + tie)
        alone = (softness @ slopes[..., None])[..., 0]
        # The labels meet only in the column's weights, so those are solved for first (a Schur complement).
        slope = (pull + alone @ tie).sum(axis=0) - anchor @ (column - USUAL)
        shared = np.linalg.solve(anchor + (tie - tie @ softness @ tie).sum(axis=0), slope)
        steps = alone + softness @ tie @ shared
        length = LONGEST_STEP / max(np.abs(steps).max(), LONGEST_STEP)
        column, weights = column + length * shared, weights + length * steps
    return weights


def standing_out(scores: Floats, states: States) -> Floats:
    """(works,) log odds for one label with few examples, or none against it."""
    middle = np.median(scores)
    heights = (scores - middle) / max(DEVIATION_PER_MAD * np.median(np.abs(scores - middle)), TINY)
    return np.asarray(SLOPE * (heights - STANDING_OUT))
