"""How well hidden labels were found again: the measures of Carneiro 2011 (eqs. 20 and 21), and F1."""

from collections.abc import Sequence

import numpy as np
from sklearn.metrics import average_precision_score

from indexer.annotation.folds import knowing_only, scorable
from indexer.annotation.methods import Annotator
from indexer.annotation.problem import PRESENT, UNKNOWN, Annotation, Problem, States
from mappings.arrays import Floats, Integers

MEASURES = ("map", "recall", "precision", "f1")  # in the order of the paper's Table 1


def measure(truth: States, annotation: Annotation) -> Floats:
    """(labels, measures), on the known states alone; NaN for a label that these works cannot test.

    A label that is never predicted has a precision of zero.
    """
    found = np.full((truth.shape[1], len(MEASURES)), np.nan)
    for label in np.flatnonzero(scorable(truth)):
        known = truth[:, label] != UNKNOWN
        present, predicted = truth[known, label] == PRESENT, annotation.predicted[known, label]
        right = (present & predicted).sum()
        found[label] = (
            average_precision_score(present, annotation.scores[known, label]),
            right / present.sum(),
            right / max(int(predicted.sum()), 1),
            2 * right / (present.sum() + predicted.sum()),
        )
    return found


def trial(annotate: Annotator, problems: Sequence[Problem], training: Integers, held_out: Integers) -> Floats:
    """(labels of all problems, measures), for a method that is shown the labels of the training works only."""
    annotations = annotate(knowing_only(problems, training), held_out)
    return np.vstack([measure(one.states[held_out], found) for one, found in zip(problems, annotations, strict=True)])
