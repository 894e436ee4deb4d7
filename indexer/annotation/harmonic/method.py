"""The steps of the default method, in order."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from indexer.annotation.examples import choose_examples
from indexer.annotation.features import Features
from indexer.annotation.harmonic.calibration import calibrated, standing_out
from indexer.annotation.harmonic.deciding import decide
from indexer.annotation.harmonic.layout import Layout, layout_of
from indexer.annotation.harmonic.naming import name_matches, standardised
from indexer.annotation.harmonic.prior import learn_prior
from indexer.annotation.harmonic.spreading import harmonic_solution, transitions
from indexer.annotation.problem import ABSENT, PRESENT, UNKNOWN, Annotation, Problem
from mappings.arrays import Floats

FOLDS = 5


def harmonic(features: Features, problems: Sequence[Problem], layout: Layout | None = None) -> list[Annotation]:
    """Annotate every work for each problem. A known work is scored without its own labels."""
    if not problems:
        return []
    layout = layout or layout_of(features)
    steps = transitions(layout)
    scores = [_probabilities(features, layout, steps, problem) for problem in problems]
    return [Annotation(*pair) for pair in zip(scores, decide(problems, scores), strict=True)]


def _probabilities(features: Features, layout: Layout, steps: csr_array, problem: Problem) -> Floats:
    examples = choose_examples(problem.states, 2000)
    states = problem.states
    hints = standardised(name_matches(features, problem))
    known = states.any(axis=1)
    folds = (np.cumsum(known) % FOLDS == np.arange(FOLDS)[:, None]) & known
    prior = learn_prior(layout.places, examples.works, examples.states, hints, folds[:, examples.works])
    around = steps @ harmonic_solution(steps, states, prior.scores)
    for fold, folded in zip(folds, prior.folded, strict=True):
        around[fold] = steps[fold] @ harmonic_solution(steps, states * ~fold[:, None], folded)
    odds = calibrated(prior.scores, around, states)
    for label in np.flatnonzero(((states == PRESENT).sum(axis=0) < 2) | ((states == ABSENT).sum(axis=0) < 10)):
        odds[:, label] = standing_out(prior.scores[:, label] + around[:, label], states[:, label])
    return expit(odds)
