"""What a label's name says of each work, before any example is looked at."""

import numpy as np
from scipy.special import softmax

from indexer.annotation.features import Features
from indexer.annotation.harmonic.layout import TINY, row_blocks
from indexer.annotation.problem import Problem
from mappings.arrays import Floats
from mappings.vectors import to_unit

RIVALRY = 40  # log odds for each unit of cosine; a third of SigLIP's own, which is too sure of itself on art


def name_matches(features: Features, problem: Problem) -> Floats:
    """(works, labels) cosines between pictures and names; zero where there are no names."""
    matches = np.zeros(problem.states.shape, np.float32)
    if problem.names is not None:
        names = to_unit(problem.names)
        for rows in row_blocks(len(features)):
            matches[rows] = to_unit(features.blocks["subject"][rows]) @ names.T
    return matches


def hints_from(matches: Floats, one_of: bool) -> Floats:
    """The matches in deviations from each label's mean. In a one-of problem the names first compete for each work."""
    named = matches.any(axis=0)
    hints = matches - matches.mean(axis=0)
    if one_of and named.sum() > 1:
        hints[:, named] = softmax(RIVALRY * hints[:, named], axis=1)
        hints -= hints.mean(axis=0)
    return np.asarray(hints / np.maximum(hints.std(axis=0), TINY))
