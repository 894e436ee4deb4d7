"""The harmonic solution (Zhu, Ghahramani and Lafferty 2003), with a prior attached to every unknown work.

A walk from an unknown work either steps to a neighbour or stops and takes the prior; at a known work it takes the
label. The solution is what the walk takes on average. It is found by iteration, which needs only the sparse graph.
"""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.sparse import csr_array

from indexer.annotation.problem import PRESENT, UNKNOWN, States
from mappings.arrays import Floats, Integers

ONWARD = 0.5  # the chance that a walk goes on from an unknown work
STEPS = 5  # the error left is at most ONWARD ** STEPS of the graph's correction
LABELS_AT_ONCE = 16  # one line of the processor's cache for each work


def neighbours_mean(steps: csr_array, states: States, prior: Floats, works: Integers | None = None) -> Floats:
    """(works, labels): what the neighbours of these works, or of all, have in the harmonic solution."""
    last = steps if works is None else steps[works]
    parts = [slice(start, start + LABELS_AT_ONCE) for start in range(0, states.shape[1], LABELS_AT_ONCE)]
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        found = threads.map(lambda part: last @ harmonic_solution(steps, states[:, part], prior[:, part]), parts)
        return np.hstack(list(found))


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
