"""Labels whose examples cannot calibrate them: a name alone, one example, positives alone, or a few reviewed works.

Nothing says how common such a label is, so the collection itself stands for the works that lack it. A work is likely as
far as it stands out from the collection, by the examples and the name together. Held-out positives show how far a work
that has the label stands out; without them it must stand out by more than chance allows.
"""

import numpy as np

from indexer.annotation.harmonic.label_names import standardised
from indexer.annotation.harmonic.neighbour_graph import TINY
from indexer.annotation.problem import ABSENT, PRESENT, UNKNOWN, Problem, States
from mappings.arrays import Floats, Mask, Vectors
from mappings.vectors import to_unit

MIN_POSITIVES = 2  # so that one remains when another is held out
MIN_NEGATIVES = 8
AMPLE_NEGATIVES = 50  # with so many, the known works calibrate a label even if they are not typical
MAX_DRIFT = 4.0  # squared distance of the known works' mean from the collection's; a random sample has 1

NAME_HEIGHT = 2.0  # deviations by which a work stands out for a meaningful name that it bears
EXAMPLE_HEIGHT = 3.0  # and for very many examples of a label that it has
HALF_LEARNT = 4  # examples with which half of that is reached
EVEN_HEIGHT = 3.0  # deviations at which, for all that is known, a work is as likely as not to have a label
SLOPE = 1.5  # log odds for each deviation
PRIOR_EXAMPLES = 5  # positives that it takes to move that height half way to their own median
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


def is_scarce(places: Vectors, states: States, one_of: bool) -> Mask:
    """(labels,): whether the known works are too few, or too unlike the collection, to calibrate each."""
    positives, negatives = (states == PRESENT).sum(axis=0), (states == ABSENT).sum(axis=0)
    scarce = (positives < MIN_POSITIVES) | (negatives < MIN_NEGATIVES)
    if one_of:  # rivals need few examples; and where each is half of the collection, neither stands out from it
        contested = (states[(states == PRESENT).any(axis=1)] != UNKNOWN).all(axis=0)
        scarce &= ~(contested & (positives > 0) & (negatives > 0))
    for label in np.flatnonzero(~scarce & (negatives < AMPLE_NEGATIVES)):
        known = to_unit(places[states[:, label] != UNKNOWN])
        scarce[label] = len(known) * np.square(known.mean(axis=0)).sum() > MAX_DRIFT
    return np.asarray(scarce)


def scarce_log_odds(learnt: Floats, named: Floats, meaning: float, states: States) -> Floats:
    """(works,) for one label, from the held-out evidence of its examples and that of its name."""
    present = states == PRESENT
    count = int(present.sum())
    by_name, by_examples = standardised(named), standardised(learnt)
    # Each kind of evidence weighs as much as it sets the positives apart, as in a linear discriminant.
    name_weight = np.clip((NAME_HEIGHT * meaning + by_name[present].sum()) / (1 + count), 0, NAME_HEIGHT)
    heights = _heights(name_weight * by_name + EXAMPLE_HEIGHT * count / (count + HALF_LEARNT) * by_examples)
    if count == 0:
        return SLOPE * (meaning * heights - EVEN_HEIGHT)
    typical = float(np.median(heights[present])) if count >= MIN_POSITIVES else EVEN_HEIGHT
    return SLOPE * (
        heights - (count * min(typical, EVEN_HEIGHT) + PRIOR_EXAMPLES * EVEN_HEIGHT) / (count + PRIOR_EXAMPLES)
    )


def _heights(scores: Floats) -> Floats:
    """Deviations above the median. A common label inflates the standard deviation, so the median one has half a say."""
    above = scores - np.median(scores)
    deviation = np.sqrt(scores.std() * DEVIATION_PER_MAD * np.median(np.abs(above)))
    return np.asarray(above / np.maximum(deviation, TINY))
