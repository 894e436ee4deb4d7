"""Labels whose examples cannot calibrate them: a name alone, one example, positives alone, or a few reviewed works.

Nothing says how common such a label is, so the collection itself stands for the works that lack it. A work is likely as
far as it stands out from the collection, by the examples and the name together. Held-out positives show how far a work
that has the label stands out; without them it must stand out by more than chance allows.
"""

import numpy as np
from scipy.special import log_expit

from indexer.annotation.harmonic.label_names import standardised
from indexer.annotation.harmonic.neighbour_graph import TINY
from indexer.annotation.problem import ABSENT, PRESENT, UNKNOWN, Problem, States
from mappings.arrays import Floats, Vectors
from mappings.vectors import to_unit

# Each pair is where the known works begin to calibrate a label, and where they do it alone. Between the two both ways
# have a say, so that no one decision makes the predictions jump.
POSITIVES = (1, 4)  # one must remain when another is held out
NEGATIVES = (8, 30)
ANY_NEGATIVES = (25, 50)  # with so many, they calibrate a label even if they are not typical
DRIFT = (2.0, 6.0)  # squared distance of the known works' mean from the collection's; a random sample has 1

NAME_HEIGHT = 2.0  # deviations by which a work stands out for a meaningful name that it bears
EXAMPLE_HEIGHT = 3.0  # and for very many examples of a label that it has
HALF_LEARNT = 4  # examples with which half of that is reached
EVEN_HEIGHT = 3.0  # deviations at which, for all that is known, a work is as likely as not to have a label
SLOPE = 1.5  # log odds for each deviation
PRIOR_EXAMPLES = 5  # positives that it takes to move that height half way to their own median
SHIFT_DEVIATION = 1.0
DEVIATION_PER_MAD = 1.4826  # of a normal distribution


def with_rivals(problem: Problem) -> States:
    """In a one-of problem, labels that have only positive examples count against each other."""
    if not problem.one_of:
        return problem.states
    unopposed = ~(problem.states == ABSENT).any(axis=0)
    if not unopposed.any():
        return problem.states
    taken = (problem.states[:, unopposed] == PRESENT).any(axis=1, keepdims=True)
    return np.where(taken & unopposed & (problem.states == UNKNOWN), np.int8(ABSENT), problem.states)


def scarcity(places: Vectors, states: States, one_of: bool) -> Floats:
    """(labels,) from 0 to 1: how far the known works are too few, or too unlike the collection, to calibrate each."""
    positives, negatives = (states == PRESENT).sum(axis=0), (states == ABSENT).sum(axis=0)
    ample = np.interp(negatives, ANY_NEGATIVES, (0, 1))
    for label in np.flatnonzero((ample < 1) & (negatives > NEGATIVES[0])):
        known = to_unit(places[states[:, label] != UNKNOWN])
        typical = np.interp(len(known) * np.square(known.mean(axis=0)).sum(), DRIFT, (1, 0))
        ample[label] = max(ample[label], typical * np.interp(negatives[label], NEGATIVES, (0, 1)))
    ample *= np.interp(positives, POSITIVES, (0, 1))
    if one_of:  # rivals need few examples; and where each is half of the collection, neither stands out from it
        contested = (states[(states == PRESENT).any(axis=1)] != UNKNOWN).all(axis=0)
        rivalled = ((states == ABSENT) & (states == PRESENT).any(axis=1, keepdims=True)).any(axis=0)
        ample[contested & rivalled & (positives > 0)] = 1
    return np.asarray(1 - ample, np.float32)


def scarce_log_odds(learnt: Floats, named: Floats, meaning: float, states: States) -> Floats:
    """(works,) for one label, from the held-out evidence of its examples and that of its name."""
    present = states == PRESENT
    count = int(present.sum())
    by_name, by_examples = standardised(named), standardised(learnt)
    # Each kind of evidence weighs as much as it sets the positives apart, as in a linear discriminant.
    name_weight = np.clip((NAME_HEIGHT * meaning + by_name[present].sum()) / (1 + count), 0, NAME_HEIGHT)
    heights = _heights(name_weight * by_name + EXAMPLE_HEIGHT * count / (count + HALF_LEARNT) * by_examples)
    typical = min(float(np.median(heights[present])), EVEN_HEIGHT) if count > POSITIVES[0] else EVEN_HEIGHT
    even = (count * typical + PRIOR_EXAMPLES * EVEN_HEIGHT) / (count + PRIOR_EXAMPLES)
    odds = SLOPE * ((1 if count else meaning) * heights - even)
    odds = np.asarray(np.minimum(odds, np.arcsinh(odds)), np.float32)  # standing out very far is often mere oddity
    return np.asarray(odds + _correction(odds[present], odds[states == ABSENT]))


def _correction(confirmed: Floats, rejected: Floats) -> float:
    """The likeliest shift in log odds, given those that the known works had.

    People confirm works that they knew of, whatever their scores. So confirmations weigh no more than rejections do.
    """
    shifts = np.linspace(-4, 0, 81)[:, None]
    weight = min(len(rejected) / max(len(confirmed), 1), 1)
    fit = weight * log_expit(confirmed + shifts).sum(axis=1) + log_expit(-rejected - shifts).sum(axis=1)
    return float(shifts[np.argmax(fit - shifts[:, 0] ** 2 / (2 * SHIFT_DEVIATION**2)), 0])


def _heights(scores: Floats) -> Floats:
    """Deviations above the median. A common label inflates the standard deviation, so the median one has half a say."""
    above = scores - np.median(scores)
    deviation = np.sqrt(scores.std() * DEVIATION_PER_MAD * np.median(np.abs(above)))
    return np.asarray(above / np.maximum(deviation, TINY))
