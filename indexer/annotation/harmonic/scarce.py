"""Labels whose examples cannot calibrate them: a name alone, one example, positives alone, or a few reviewed works.

Nothing says how common such a label is, so the collection itself stands for the works that lack it. A work is likely as
far as it stands out from the collection, by the examples and the name together. Held-out positives show how far a work
that has the label stands out; without them it must stand out by more than chance allows.
"""

import numpy as np
from scipy.special import expit

from indexer.annotation.harmonic.layout import TINY
from indexer.annotation.problem import ABSENT, PRESENT, UNKNOWN, States
from mappings.arrays import Floats, Mask

FEWEST_POSITIVES = 2  # so that one remains when another is held out
FEWEST_NEGATIVES = 8
AMPLE_NEGATIVES = 50  # with so many, the known works calibrate a label even if they are not typical
MOST_DRIFT = 4.0  # squared distance of the known works' mean from the collection's; a random sample has 1

# SigLIP 2 cosines of a name's best matches: gibberish stays below the first, and a subject that is there nears the second.
NO_MEANING, FULL_MEANING = 0.10, 0.13
BEST_MATCHES = 0.995  # their quantile
NAME_HEIGHT = 2.0  # deviations by which a work stands out for a meaningful name that it bears
EXAMPLE_HEIGHT = 2.0  # and for the examples of a label that it has
EVEN_HEIGHT = 2.75  # deviations at which, for all that is known, a work is as likely as not to have a label
SLOPE = 2.0  # log odds for each deviation
DEVIATION_PER_MAD = 1.4826  # of a normal distribution


def is_scarce(places: Floats, states: States) -> Mask:
    """(labels,): whether the known works are too few, or too unlike the collection, to calibrate each."""
    positives, negatives = (states == PRESENT).sum(axis=0), (states == ABSENT).sum(axis=0)
    scarce = (positives < FEWEST_POSITIVES) | (negatives < FEWEST_NEGATIVES)
    for label in np.flatnonzero(~scarce & (negatives < AMPLE_NEGATIVES)):
        known = places[states[:, label] != UNKNOWN]
        scarce[label] = len(known) * np.square(known.mean(axis=0)).sum() > MOST_DRIFT
    return np.asarray(scarce)


def scarce_log_odds(learnt: Floats, matches: Floats, states: States) -> Floats:
    """(works,) for one label, from the held-out evidence of its examples and the cosines to its name."""
    present = states == PRESENT
    meaning = np.interp(np.quantile(matches, BEST_MATCHES), (NO_MEANING, FULL_MEANING), (0, 1))
    by_name, by_examples = _heights(matches), _heights(learnt)
    # Each kind of evidence weighs as much as it sets the positives apart, as in a linear discriminant.
    name_weight = max(NAME_HEIGHT * meaning + by_name[present].sum(), 0) / (1 + present.sum())
    example_weight = EXAMPLE_HEIGHT * present.sum() / (1 + present.sum())
    heights = _heights(min(name_weight, NAME_HEIGHT) * by_name + example_weight * by_examples)
    if present.sum() < FEWEST_POSITIVES:
        return SLOPE * (heights - EVEN_HEIGHT / (1 if present.any() else max(meaning, 0.2)))
    return SLOPE * (heights - _even_height(heights, present))


def _even_height(heights: Floats, present: Mask) -> float:
    """Half of the works that have the label stand higher than the median positive, which tells their number."""
    typical = float(np.median(heights[present]))
    share = min(2 * float(expit(SLOPE * 2 * (heights - typical)).mean()), 0.5)
    counted = float(np.quantile(heights, 1 - share))
    return max((present.sum() * counted + 2 * EVEN_HEIGHT) / (present.sum() + 2), 0.5)


def _heights(scores: Floats) -> Floats:
    """Deviations above the median. They are measured on the lower half, which the works with the label leave alone."""
    middle = np.median(scores)
    return np.asarray((scores - middle) / max(DEVIATION_PER_MAD * (middle - np.quantile(scores, 0.25)), TINY))
