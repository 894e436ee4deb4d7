"""The steps of the default method, in order."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from indexer.annotation.examples import choose_examples
from indexer.annotation.features import Features
from indexer.annotation.harmonic.calibration import log_odds, probabilities
from indexer.annotation.harmonic.deciding import decide
from indexer.annotation.harmonic.layout import Layout, layout_of
from indexer.annotation.harmonic.naming import hints_from, name_matches
from indexer.annotation.harmonic.prior import learn_prior
from indexer.annotation.harmonic.scarce import is_scarce, scarce_log_odds
from indexer.annotation.harmonic.spreading import harmonic_solution, transitions
from indexer.annotation.problem import Annotation, Problem, States
from mappings.arrays import Floats, Mask

FOLDS = 5
MOST_EXAMPLES = 2000  # from which the prior is learnt; the graph carries every known work
NEIGHBOURS_SAY = 0.3  # the graph's share of the evidence for a label whose examples cannot set it


def harmonic(features: Features, problems: Sequence[Problem], layout: Layout | None = None) -> list[Annotation]:
    """Annotate every work for each problem. A known work is scored without its own labels."""
    if not problems:
        return []
    layout = layout or layout_of(features)
    steps = transitions(layout)
    scores = [_scores(features, layout, steps, problem) for problem in problems]
    return [Annotation(*pair) for pair in zip(scores, decide(problems, scores), strict=True)]


def _scores(features: Features, layout: Layout, steps: csr_array, problem: Problem) -> Floats:
    states = problem.states
    if not states.size:
        return np.zeros(states.shape, np.float32)
    matches, scarce = name_matches(features, problem), is_scarce(layout.places, states)
    own, around = _evidence(layout, steps, states, hints_from(matches, problem.one_of), scarce)

    odds = np.empty_like(own)
    if not scarce.all():
        odds[:, ~scarce] = log_odds(own[:, ~scarce], around[:, ~scarce], states[:, ~scarce], problem.one_of)
    for label in np.flatnonzero(scarce):
        named = matches[:, label] + NEIGHBOURS_SAY * (steps @ matches[:, label] - matches[:, label])
        learnt = own[:, label] + NEIGHBOURS_SAY * (around[:, label] - own[:, label])
        odds[:, label] = scarce_log_odds(learnt, named, states[:, label])

    # What is known of a work is kept from its own scores, but a label that is settled is no rival to one that is open.
    open_labels = problem.undecided()
    held_out = probabilities(odds, np.ones_like(open_labels), problem.one_of)
    return np.where(open_labels, probabilities(odds, open_labels, problem.one_of), held_out).astype(np.float32)


def _evidence(layout: Layout, steps: csr_array, states: States, hints: Floats, scarce: Mask) -> tuple[Floats, Floats]:
    """Each work's prior, and its neighbours' mean in the harmonic solution. Neither has seen the work's own labels."""
    examples, known = choose_examples(states, MOST_EXAMPLES), states.any(axis=1)
    folds = (np.cumsum(known) % FOLDS == np.arange(FOLDS)[:, None]) & known
    folds = folds[folds.any(axis=1)]
    prior = learn_prior(layout.places, examples.works, examples.states, hints, folds[:, examples.works], scarce)
    around = steps @ harmonic_solution(steps, states, prior.scores)
    for fold, folded in zip(folds, prior.folded, strict=True):
        around[fold] = steps[fold] @ harmonic_solution(steps, states * ~fold[:, None], folded)
    return prior.scores, around
