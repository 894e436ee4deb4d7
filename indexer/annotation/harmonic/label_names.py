"""What a label's name says of each work, before any example is looked at."""

import numpy as np
from scipy.special import softmax

from indexer.annotation.features import Features
from indexer.annotation.harmonic.neighbour_graph import TINY
from indexer.annotation.harmonic.parts import parts_of
from indexer.annotation.problem import Problem
from indexer.matching.neighbours import blocks_of
from mappings.arrays import Floats
from mappings.vectors import to_unit

RIVALRY = 30  # log odds for each unit of cosine; a quarter of SigLIP's own, which is too sure of itself on art
REGIONS_SHARE = 0.5
_WORKS_AT_ONCE = 256
COMMON_SHARE = 0.6  # taken out of what all names have in common: some pictures suit any caption

MIN_MEANING = 0.1  # too little to predict by, and enough to put suggestions in order
BEST_MATCHES = 0.995  # their quantile
GOOD_MATCH = (0.0, 0.04)  # their score: from that of a subject that is not there, to that of one that is
CLEAR_LEAD = (0.03, 0.055)  # their lead over the median: from that of gibberish, to that of a subject


def name_matches(features: Features, problem: Problem) -> Floats:
    """(works, labels) products of pictures and names; zero where there are no names.

    The labels of an any-of column are often small things, so the best region has a say. Rivals are whole scenes.
    """
    matches = np.zeros(problem.states.shape, np.float32, "F")
    if problem.names is None or features.kind != "networks":
        return matches
    for start in range(0, len(features), _WORKS_AT_ONCE):
        works = np.arange(start, min(start + _WORKS_AT_ONCE, len(features)))
        matches[works] = to_unit(features.blocks["subject"][works]) @ problem.names.T
        if features.regions and not problem.one_of:
            best = np.tensordot(to_unit(features.regions(works)), problem.names.T, 1).max(axis=1)
            matches[works] += REGIONS_SHARE * (best - matches[works])
    return matches


def hints_from(matches: Floats, one_of: bool) -> Floats:
    """The matches in deviations from each label's mean. In a one-of problem the names first compete for each work."""
    named, hints, parts = matches.any(axis=0), np.empty_like(matches), parts_of(*matches.shape)
    for part in parts:
        hints[:, part] = standardised(matches[:, part])
    if named.sum() > 1 and one_of:
        means = matches.mean(axis=0)
        for works in blocks_of(np.arange(len(matches))):
            hints[np.ix_(works, named)] = softmax(RIVALRY * (matches[works] - means)[:, named], axis=1)
    common = standardised(hints.mean(axis=1, keepdims=True)) * (named.sum() > 1 and not one_of)
    for part in parts:
        some = hints[:, part]
        hints[:, part] = standardised(some - COMMON_SHARE * common * (common * some).mean(axis=0))
    return hints


def meaning(matches: Floats) -> float:
    """0..1: how surely a name, with these scores, means something that the collection shows."""
    middle, best = np.quantile(matches, (0.5, BEST_MATCHES))
    sure = float(np.interp(best, GOOD_MATCH, (0, 1)) * np.interp(best - middle, CLEAR_LEAD, (0, 1)))
    return max(sure, MIN_MEANING * bool(matches.any()))


def standardised(values: Floats) -> Floats:
    """Each column in deviations from its mean."""
    return np.asarray((values - values.mean(axis=0)) / np.maximum(values.std(axis=0), TINY))
