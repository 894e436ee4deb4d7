"""The harmonic solution (Zhu, Ghahramani and Lafferty 2003), with a prior attached to every unknown work.

A walk from an unknown work either steps to a neighbour or stops and takes the prior; at a known work it takes the
label. The solution is what the walk takes on average. It is found by iteration, which needs only the sparse graph.
"""

import numpy as np
from scipy.sparse import csr_array

from indexer.annotation.problem import PRESENT, UNKNOWN, States
from mappings.arrays import Floats

ONWARD = 0.5  # the chance that a walk goes on from an unknown work
STEPS = 5  # the error left is at most ONWARD ** STEPS of the graph's correction


def neighbours_mean(steps: csr_array, states: States, prior: Floats) -> Floats:
    """(works, labels): what each work's neighbours have in the harmonic solution."""
    return np.asarray(steps @ harmonic_solution(steps, states, prior))


def harmonic_solution(steps: csr_array, states: States, prior: Floats) -> Floats:
    """(works, labels): the harmonic solution, in which known works keep their labels."""
    states, prior = np.ascontiguousarray(states), np.ascontiguousarray(prior)  # as the sparse product reads them
    unknown = states == UNKNOWN
    onward = unknown * np.float32(ONWARD)
    values = np.where(unknown, prior, states == PRESENT)
    stopped = values * (1 - onward)
    for _ in range(STEPS):
        values = steps @ values
        values *= onward
        values += stopped
    return values
