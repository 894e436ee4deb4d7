"""From scores to predicted labels, by class mass normalisation (Carneiro 2011, eqs. 3 to 5).

A label's confidence is n(m) × max(p(m|x) − p(m), 0): how far the score exceeds the label's share p(m) of the training
set, times its n(m) positive examples. A common label so gains nothing from the high scores that it has everywhere.
"""

import numpy as np

from indexer.annotation.problem import ABSENT, PRESENT, Problem, States
from mappings.arrays import Floats, Mask

MIN_CONFIDENCE = 0.5  # eqs. 4 and 5


def class_mass_confidence(scores: Floats, training: States) -> Floats:
    """Eq. 3, for (works, labels) scores. Each label's share is taken among the works known for that label."""
    positives, negatives = ((training == state).sum(axis=0).astype(np.float32) for state in (PRESENT, ABSENT))
    shares = positives / np.maximum(positives + negatives, 1)
    return np.asarray(positives * np.maximum(scores - shares, 0))


def decide(confidence: Floats, problem: Problem) -> Mask:
    """Eq. 5: every confident label that is still undecided. Eq. 4, for a one-of problem: only the most confident."""
    predicted = problem.undecided() & (confidence > MIN_CONFIDENCE)
    if problem.one_of and problem.labels:
        best = np.where(predicted, confidence, 0).argmax(axis=1, keepdims=True)
        predicted &= best == np.arange(len(problem.labels))
    return predicted
