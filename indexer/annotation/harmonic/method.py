"""The steps of the default method, in order."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from indexer.annotation.examples import choose_examples
from indexer.annotation.features import Features
from indexer.annotation.harmonic.calibration import legible, log_odds, probabilities, shift_in_shares
from indexer.annotation.harmonic.deciding import decide
from indexer.annotation.harmonic.layout import Layout, layout_of
from indexer.annotation.harmonic.naming import hints_from, meaning, name_matches
from indexer.annotation.harmonic.prior import Prior, learn_prior
from indexer.annotation.harmonic.scarce import is_scarce, scarce_log_odds, with_rivals
from indexer.annotation.harmonic.spreading import harmonic_solution, transitions
from indexer.annotation.problem import PRESENT, Annotation, Problem, States
from mappings.arrays import Floats, Mask

FOLDS = 5
MOST_EXAMPLES = 2000  # from which the prior is learnt; the graph carries every known work
NEIGHBOURS_SAY = 0.3  # the graph's share of a piece of evidence, where no examples set it


def harmonic(features: Features, problems: Sequence[Problem], layout: Layout | None = None) -> list[Annotation]:
    """Annotate every work for each problem. A known work is scored without its own labels."""
    if not problems:
        return []
    layout = layout or layout_of(features)
    steps = transitions(layout)
    scores = [_scores(features, layout, steps, problem) for problem in problems]
    return [Annotation(*pair) for pair in zip(scores, decide(problems, scores), strict=True)]


def _scores(features: Features, layout: Layout, steps: csr_array, problem: Problem) -> Floats:
    states = with_rivals(problem)
    if not states.size:
        return np.zeros(states.shape, np.float32)
    matches, scarce = name_matches(features, problem), is_scarce(layout.places, states, problem.one_of)
    hints = hints_from(matches, problem.one_of)
    prior, around = _evidence(layout, steps, states, hints, scarce)

    odds, ample = np.empty(around.shape), ~scarce
    if ample.any():
        odds[:, ample] = log_odds(
            prior.scores[:, ample], around[:, ample], hints[:, ample], states[:, ample], problem.one_of
        )
    if ample.any() and problem.one_of:
        odds[:, ample] -= prior.strangeness[:, None]
        odds[:, ample] += shift_in_shares(odds[:, ample], states[:, ample])
    for label in np.flatnonzero(scarce):
        learnt = prior.scores[:, label] + NEIGHBOURS_SAY * (around[:, label] - prior.scores[:, label])
        named = hints[:, label] + NEIGHBOURS_SAY * (steps @ hints[:, label] - hints[:, label])
        odds[:, label] = scarce_log_odds(learnt, named, meaning(matches[:, label]), states[:, label])

    # What is known of a work is kept from its own scores, but a label that is settled is no rival to one that is open.
    open_labels = problem.undecided()
    held_out = probabilities(odds, np.ones_like(open_labels), problem.one_of)
    return legible(np.where(open_labels, probabilities(odds, open_labels, problem.one_of), held_out)).astype(np.float32)


def _evidence(layout: Layout, steps: csr_array, states: States, hints: Floats, scarce: Mask) -> tuple[Prior, Floats]:
    """Each work's prior, and its neighbours' mean in the harmonic solution. Neither has seen the work's own labels."""
    examples, folds = choose_examples(states, MOST_EXAMPLES), _folds(states)
    prior = learn_prior(layout.places, examples.works, examples.states, hints, folds[:, examples.works], scarce)
    around = steps @ harmonic_solution(steps, states, prior.scores)
    for fold, folded in zip(folds, prior.folded, strict=True):
        around[fold] = steps[fold] @ harmonic_solution(steps, states * ~fold[:, None], folded)
    return prior, around


def _folds(states: States) -> Mask:
    """(folds, works): the known works, dealt out by their rarest label so that no fold takes all of its examples."""
    known = np.flatnonzero(states.any(axis=1))
    present = states[known] == PRESENT
    rarest = (present / np.maximum(present.sum(axis=0), 1).astype(np.float32)).argmax(axis=1)
    folds = np.zeros((min(FOLDS, len(known)), len(states)), bool)
    folds[np.arange(len(known)) % FOLDS, known[np.argsort(rarest, kind="stable")]] = True
    return folds
