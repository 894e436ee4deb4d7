"""The harmonic solution (Zhu, Ghahramani and Lafferty 2003), with a prior attached to every unknown work.

A walk from an unknown work either steps to a neighbour or stops and takes the prior; at a known work it takes the
label. The solution is what the walk takes on average. It is found by iteration, which needs only the sparse graph.
"""

import numpy as np
from scipy.sparse import csr_array

from indexer.annotation.harmonic.layout import Layout
from indexer.annotation.problem import PRESENT, UNKNOWN, States
from mappings.arrays import Floats

ONWARD = 0.5  # the chance that a walk goes on from an unknown work
STEPS = 5  # the error left is at most ONWARD ** STEPS of the graph's correction
EDGE_SHARPNESS = 8.0  # an edge weighs exp(this × cosine)


def transitions(layout: Layout) -> csr_array:
    """Sparse (works, works): the chance of each step. Edges run both ways, and the nearer neighbour weighs more."""
    works, places = np.nonzero(layout.neighbours >= 0)
    weights = np.exp(EDGE_SHARPNESS * (layout.cosines[works, places] - 1))
    edges = csr_array((weights, (works, layout.neighbours[works, places])), shape=(len(layout.places),) * 2)
    edges = edges + edges.T
    edges.data /= np.repeat(edges.sum(axis=1), np.diff(edges.indptr))
    return edges


def harmonic_solution(steps: csr_array, states: States, prior: Floats) -> Floats:
    """(works, labels): the harmonic solution, in which known works keep their labels."""
    unknown = states == UNKNOWN
    onward = unknown * np.float32(ONWARD)
    values = np.where(unknown, prior, states == PRESENT)
    stopped = values * (1 - onward)
    for _ in range(STEPS):
        values = steps @ values
        values *= onward
        values += stopped
    return values
