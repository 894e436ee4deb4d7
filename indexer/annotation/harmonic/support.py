"""Why a label was suggested: the works known to have it that are most like the work."""

import numpy as np

from indexer.annotation.examples import spread
from indexer.annotation.features import Features
from indexer.annotation.harmonic.layout import MOST_FITTED, Joiner, row_blocks
from indexer.annotation.problem import PRESENT, Problem
from indexer.matching.neighbours import Nearest
from mappings.arrays import Integers
from mappings.vectors import to_unit


def supporters(features: Features, problem: Problem, works: Integers, labels: Integers, count: int = 3) -> Integers:
    """(pairs, count) for the (work, label) pairs: the nearest first, never the work itself, padded with -1."""
    joined = Joiner(features.of(spread(np.arange(len(features)), MOST_FITTED)))
    found = np.full((len(works), count), -1, np.int32)
    for label in np.unique(labels):
        asking, examples = np.flatnonzero(labels == label), np.flatnonzero(problem.states[:, label] == PRESENT)
        nearest = Nearest(len(asking), count)
        for part in row_blocks(len(examples)):
            candidates = to_unit(joined(features.of(examples[part])))
            for rows in row_blocks(len(asking)):
                seekers = works[asking[rows]]
                nearest.offer(rows, seekers, examples[part], joined(features.of(seekers)) @ candidates.T)
        found[asking] = nearest.works
    return found
