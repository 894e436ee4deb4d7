"""None of these: how likely each work is to be of the kind that a column's examples were drawn from.

Examples tell labels apart, but say nothing of a portrait among biblical scenes. So each work gets a measure of how
typical it is, from its likeness to all the examples and from the names. If the collection reaches far below the
examples on that measure, the works down there are outsiders. The cut is found by the presence-only likelihood (Lele and
Keim 2006), which needs no negative example, and is averaged over what that leaves open.
"""

import numpy as np
from scipy.special import expit, softmax

from indexer.annotation.examples import spread
from indexer.annotation.harmonic.label_names import standardised
from indexer.annotation.harmonic.neighbour_graph import NeighbourGraph
from indexer.annotation.problem import PRESENT, States
from indexer.matching.neighbours import blocks_of
from mappings.arrays import Floats, Integers

MAX_EXAMPLES = 1000
MAX_COMPARED = 4000  # works that stand for the collection
RIDGE = 0.5
NEIGHBOURS_SHARE = 0.5  # of a work's measure
MIN_WEIGHT = 0.05  # of likeness or of the names, where the examples do not stand out by it
STEEPNESS = 2.5  # log odds for each of the examples' standard deviations
USUAL_VARIANCE, USUAL_EXAMPLES = 0.5, 3  # of their measure, and how many examples that guess is worth
SHARES, CUTS = (0.02, 0.98), 32  # of the collection that may be outsiders, and how many cuts are tried between
STRAYS = 0.01  # the share of examples that may lie anywhere
# People do not choose examples at random, which can mimic a few outsiders. Each example takes this much from the log
# likelihood of there being any, up to a limit.
BIAS, MAX_BIAS = 0.08, 4.0


def belonging(graph: NeighbourGraph, states: States, matches: Floats) -> Floats:
    """(works,) probabilities. `matches` are the (works, labels) cosines of the names."""
    examples = spread(np.flatnonzero((states == PRESENT).any(axis=1)), MAX_EXAMPLES)
    if len(examples) < 2:
        return np.ones(len(states), np.float32)
    signs = standardised(np.column_stack([_likeness(graph, examples), _with_neighbours(graph, matches.max(axis=1))]))
    typical = standardised(signs @ np.maximum(signs[examples].mean(axis=0), MIN_WEIGHT))
    variance = np.average([typical[examples].var(), USUAL_VARIANCE], weights=[len(examples), USUAL_EXAMPLES])
    typical *= STEEPNESS / np.sqrt(variance)

    sample = typical[spread(np.arange(len(states)), MAX_COMPARED)]
    lowest, highest = np.quantile(sample, SHARES)
    cuts = np.linspace(lowest, highest, CUTS)
    inside = expit(sample[:, None] - cuts).mean(axis=0)
    likelihoods = np.log(STRAYS + (1 - STRAYS) * expit(typical[examples, None] - cuts) / inside).sum(axis=0)
    # Beforehand, a collection is as likely as not to have outsiders.
    none, *weights = softmax([min(BIAS * len(examples), MAX_BIAS), *(likelihoods - np.log(len(cuts)))])
    return np.asarray(none + expit(typical[:, None] - cuts) @ weights, np.float32)


def _likeness(graph: NeighbourGraph, examples: Integers) -> Floats:
    """(works,): a ridge regression that gives every example 1. Each example is measured without itself."""
    steps = graph.steps[examples]
    near = np.unique(steps.indices)
    vectors = (1 - NEIGHBOURS_SHARE) * graph.vectors(examples) + NEIGHBOURS_SHARE * steps[:, near] @ graph.vectors(near)
    inverse = np.linalg.inv(vectors @ vectors.T + RIDGE * np.eye(len(examples), dtype=np.float32))
    weights = inverse.sum(axis=1)
    direction = weights @ vectors
    blocks = blocks_of(np.arange(len(graph.places)))
    likeness = _with_neighbours(graph, np.concatenate([graph.vectors(block) @ direction for block in blocks]))
    likeness[examples] = 1 - weights / inverse.diagonal()
    return likeness


def _with_neighbours(graph: NeighbourGraph, values: Floats) -> Floats:
    return np.asarray((1 - NEIGHBOURS_SHARE) * values + NEIGHBOURS_SHARE * (graph.steps @ values))
