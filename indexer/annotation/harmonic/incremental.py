"""Bringing a label's evidence up to date after a few decisions, or after works have come and gone.

The examples' weights are solved for exactly. Comparing every work with every example is the costly part, and a few
decisions change few weights by much. So only those go through the kernel; the rest go through its tangent at zero,
which is close for all but look-alikes and takes a single product. A known work keeps its neighbours' mean from before
its label was known.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from indexer.annotation.harmonic.evidence import BY_WORK, Evidence, stacked
from indexer.annotation.harmonic.neighbour_graph import NeighbourGraph
from indexer.annotation.harmonic.prior import SHARPNESS, kernel, regress
from indexer.annotation.harmonic.propagation import neighbours_mean
from indexer.annotation.problem import PRESENT, UNKNOWN, States
from indexer.matching.neighbours import blocks_of, places_now
from mappings.arrays import Floats, Integers, Mask

MIN_EXAMPLES = 128  # with fewer, learning afresh is about as quick
MAX_UPDATES = 0.1  # as a share of the examples
SLIGHT = 0.02  # a change of weight for which the tangent is off by under 0.01, even between twins


def can_update(before: Evidence, states: States, scarcity: float) -> bool:
    updates = before.updates + np.count_nonzero(states != before.states)
    examples = len(before.examples)
    return bool(scarcity == before.scarcity and examples >= MIN_EXAMPLES and updates <= MAX_UPDATES * examples)


def updated_evidence(graph: NeighbourGraph, before: Sequence[Evidence], states: States) -> list[Evidence]:
    """For these new (works, labels) states. Every work that was decided on becomes an example."""
    changed = states != _states_of(before)
    works, taught, old_weights = _examples_of(before, np.flatnonzero(changed.any(axis=1)))
    examples = graph.vectors(works)
    known, present = (taught | changed[works]) & (states[works] != UNKNOWN), states[works] == PRESENT
    targets = (present - _means(before, works)) * known
    solved, diagonals = regress(examples, known, targets[None], np.zeros((0, len(works)), bool))
    weights = solved[0, 0]

    prior = stacked(before, "prior")
    held_out = prior[works]
    prior += _influence(graph, examples, (weights - old_weights).astype(np.float32))
    prior[works] = np.where(known, present - weights / diagonals, np.where(taught, held_out, prior[works]))
    updated = [
        replace(
            one,
            states=states[:, label].copy(),
            prior=prior[:, label],
            examples=works[known[:, label]],
            weights=weights[known[:, label], label],
            updates=one.updates + int(changed[:, label].sum()),
        )
        for label, one in enumerate(before)
    ]
    return _spread(graph, updated)


def moved(graph: NeighbourGraph, before: Sequence[Evidence], origins: Integers, hints: Floats) -> list[Evidence]:
    """`origins` has each work's former place, or -1, and `hints` are the newcomers'. No example may have gone."""
    new, now_at = np.flatnonzero(origins < 0), places_now(origins, len(before[0].states))
    evidence = []
    for one, its_hints in zip(before, hints.T, strict=True):
        arrays = {part: getattr(one, part).take(origins) for part in BY_WORK}
        arrays["states"][new], arrays["hints"][new] = UNKNOWN, its_hints
        evidence.append(replace(one, **arrays, examples=now_at[one.examples]))
    works, _, weights = _examples_of(evidence, new[:0])
    examples = graph.vectors(works)
    for block in blocks_of(new):
        scores = _means(evidence, block) + kernel(graph.vectors(block), examples) @ weights
        for one, its_scores in zip(evidence, scores.T, strict=True):
            one.prior[block] = its_scores
    return _spread(graph, evidence)


def _spread(graph: NeighbourGraph, evidence: Sequence[Evidence]) -> list[Evidence]:
    around = neighbours_mean(graph.steps, _states_of(evidence), stacked(evidence, "prior"))
    return [
        replace(one, around=np.where(one.states == UNKNOWN, found, one.around))
        for one, found in zip(evidence, np.ascontiguousarray(around.T), strict=True)
    ]


def _influence(graph: NeighbourGraph, examples: Floats, weights: Floats) -> Floats:
    """(works, labels): very nearly the works' likeness to the examples times these (examples, labels) weights."""
    strong = np.abs(weights).max(axis=1) > SLIGHT
    slight = weights[~strong] * np.float32(np.exp(-SHARPNESS))
    level, gradient = slight.sum(axis=0), SHARPNESS * examples[~strong].T @ slight
    examples, weights = examples[strong], weights[strong]
    influence = np.empty((len(graph.places), weights.shape[1]), np.float32)
    for block in blocks_of(np.arange(len(graph.places))):
        vectors = graph.vectors(block)
        influence[block] = level + vectors @ gradient + kernel(vectors, examples) @ weights
    return influence


def _examples_of(evidence: Sequence[Evidence], further: Integers) -> tuple[Integers, Mask, Floats]:
    """All the labels' examples and some further works; which is whose example; and its (works, labels) weights."""
    works = np.unique(np.concatenate([further, *(one.examples for one in evidence)]))
    taught, weights = np.zeros((len(works), len(evidence)), bool), np.zeros((len(works), len(evidence)))
    for label, one in enumerate(evidence):
        at = works.searchsorted(one.examples)
        taught[at, label], weights[at, label] = True, one.weights
    return works, taught, weights


def _means(evidence: Sequence[Evidence], works: Integers) -> Floats:
    return np.array([one.share + one.slope * one.hints[works].astype(float) for one in evidence]).T


def _states_of(evidence: Sequence[Evidence]) -> States:
    return np.array([one.states for one in evidence]).T
