"""Why a label was suggested: the works known to have it that are most like the work."""

import numpy as np

from indexer.annotation.examples import spread
from indexer.annotation.harmonic.neighbour_graph import NeighbourGraph
from indexer.annotation.problem import PRESENT, Problem
from indexer.annotation.space import Space
from indexer.matching.neighbours import Nearest, blocks_of
from mappings.arrays import Integers

MAX_CANDIDATES = 1000  # of a label's works, beside those among a work's own neighbours


def supporters(
    space: NeighbourGraph | Space, problem: Problem, works: Integers, labels: Integers, count: int = 3
) -> Integers:
    """(pairs, count) for the (work, label) pairs: the nearest first, never the work itself, padded with -1."""
    found = np.full((len(works), count), -1, np.int32)
    for label in np.unique(labels):
        asking, others = np.flatnonzero(labels == label), problem.states[:, label] == PRESENT
        examples = spread(np.flatnonzero(others), MAX_CANDIDATES)
        others[examples] = False
        nearest, candidates = Nearest(len(asking), count), space.vectors(examples)
        for rows in blocks_of(np.arange(len(asking))) if len(examples) else ():
            seekers = works[asking[rows]]
            nearest.offer(rows, seekers, examples, space.vectors(seekers) @ candidates.T)
            if isinstance(space, NeighbourGraph) and others.any():
                around = space.neighbours[seekers]
                nearest.merge(rows, around, np.where(others[around], space.cosines[seekers], -np.inf))
        found[asking] = nearest.works
    return found
