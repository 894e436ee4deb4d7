"""What speaks for a label in each work: its name, the prior and the neighbours. None has seen the work's own labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from indexer.annotation.examples import choose_examples
from indexer.annotation.harmonic.neighbour_graph import NeighbourGraph
from indexer.annotation.harmonic.prior import learn_prior
from indexer.annotation.harmonic.propagation import neighbours_mean
from indexer.annotation.problem import PRESENT, States
from mappings.arrays import Floats, Integers, Mask

FOLDS = 5
MAX_EXAMPLES = 2000  # from which the prior is learnt; the graph carries every known work
BY_WORK = ("states", "hints", "prior", "around")  # the parts of Evidence that have an entry for each work


@dataclass(frozen=True, eq=False)
class Evidence:
    """For one label. From `examples` to `slope`, it is as in `Prior`."""

    states: States  # what it was learnt from
    hints: Floats
    prior: Floats
    around: Floats  # the neighbours' mean in the harmonic solution
    examples: Integers
    weights: Floats
    share: float
    slope: float
    scarcity: float
    updates: int = 0  # the states that have changed since it was learnt afresh


def learn(
    graph: NeighbourGraph, states: States, hints: Floats, scarcity: Floats, trust: float | None = None
) -> tuple[list[Evidence], float]:
    """Afresh, for some labels of one column. `states` and `hints` are (works, labels). Also the trust in names."""
    examples, folds = choose_examples(states, MAX_EXAMPLES), _folds(states)
    prior = learn_prior(graph.places, examples.works, examples.states, hints, folds[:, examples.works], scarcity, trust)
    around = neighbours_mean(graph.steps, states, prior.scores)
    for fold, folded in zip(folds, prior.folded, strict=True):
        around[fold] = neighbours_mean(graph.steps, states * ~fold[:, None], folded, np.flatnonzero(fold))
    evidence = [
        Evidence(
            states=states[:, label].copy(),
            hints=hints[:, label].copy(),
            prior=prior.scores[:, label].copy(),
            around=around[:, label].copy(),
            examples=examples.works[known != 0],
            weights=prior.weights[known != 0, label],
            share=float(prior.shares[label]),
            slope=float(prior.slopes[label]),
            scarcity=float(scarcity[label]),
        )
        for label, known in enumerate(examples.states.T)
    ]
    return evidence, prior.trust


def stacked(evidence: Sequence[Evidence], part: str) -> Floats:
    """(works, labels) of `hints`, `prior` or `around`."""
    return np.array([getattr(one, part) for one in evidence], np.float32).T


def _folds(states: States) -> Mask:
    """(folds, works): the known works, dealt out by their rarest label so that no fold takes all of its examples."""
    known = np.flatnonzero(states.any(axis=1))
    present = states[known] == PRESENT
    rarest = (present / np.maximum(present.sum(axis=0), 1).astype(np.float32)).argmax(axis=1)
    folds = np.zeros((min(FOLDS, len(known)), len(states)), bool)
    folds[np.arange(len(known)) % FOLDS, known[np.argsort(rarest, kind="stable")]] = True
    return folds
