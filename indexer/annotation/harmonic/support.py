"""Why a label was suggested: the works known to have it that are most like the work."""

import numpy as np

from indexer.annotation.features import Features
from indexer.annotation.harmonic.layout import row_blocks
from indexer.annotation.problem import PRESENT, Problem
from indexer.annotation.space import Space
from indexer.matching.neighbours import Nearest
from mappings.arrays import Integers


def supporters(features: Features, problem: Problem, works: Integers, labels: Integers, count: int = 3) -> Integers:
    """(pairs, count) for the (work, label) pairs: the nearest first, never the work itself, padded with -1."""
    space = Space(features)
    found = np.full((len(works), count), -1, np.int32)
    for label in np.unique(labels):
        asking, examples = np.flatnonzero(labels == label), np.flatnonzero(problem.states[:, label] == PRESENT)
        nearest = Nearest(len(asking), count)
        for part in row_blocks(len(examples)):
            candidates = space.vectors(examples[part])
            for rows in row_blocks(len(asking)):
                seekers = works[asking[rows]]
                nearest.offer(rows, seekers, examples[part], space.vectors(seekers) @ candidates.T)
        found[asking] = nearest.works
    return found
