"""What a label's name says of each work, before any example is looked at."""

import numpy as np

from indexer.annotation.features import Features
from indexer.annotation.harmonic.layout import TINY, row_blocks
from indexer.annotation.problem import Problem
from mappings.arrays import Floats
from mappings.vectors import to_unit


def name_matches(features: Features, problem: Problem) -> Floats:
    """(works, labels) cosines between pictures and names; zero where there are no names."""
    matches = np.zeros(problem.states.shape, np.float32)
    if problem.names is not None:
        names = to_unit(problem.names)
        for rows in row_blocks(len(features)):
            matches[rows] = to_unit(features.blocks["subject"][rows]) @ names.T
    return matches


def standardised(values: Floats) -> Floats:
    """Each column in deviations from its mean."""
    return np.asarray((values - values.mean(axis=0)) / np.maximum(values.std(axis=0), TINY))
