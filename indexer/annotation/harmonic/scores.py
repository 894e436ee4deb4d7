"""From the evidence for some labels of one column to their scores."""

from collections.abc import Sequence

import numpy as np
from scipy.special import logit

from indexer.annotation.harmonic.calibration import legible, log_odds, probabilities, shift_in_shares
from indexer.annotation.harmonic.evidence import Evidence
from indexer.annotation.harmonic.neighbour_graph import NeighbourGraph
from indexer.annotation.harmonic.parts import parts_of
from indexer.annotation.harmonic.scarce import scarce_log_odds
from indexer.matching.neighbours import BLOCK_ROWS
from mappings.arrays import Floats, Mask

NEIGHBOURS_SAY = 0.3  # the graph's share of a piece of evidence, where no examples set it


def odds_of(
    graph: NeighbourGraph,
    evidence: Sequence[Evidence],
    meanings: Sequence[float],
    one_of: bool,
    column: Floats | None,
) -> tuple[Floats, Floats | None]:
    """(works, labels) log odds, and the `column`'s weights if any label could set them.

    A one-of column's labels must come all together.
    """
    odds = np.zeros((len(graph.places), len(evidence)), np.float32, "F")
    ample = np.flatnonzero([one.scarcity < 1 for one in evidence])
    for part in [slice(None)] if one_of and len(ample) else parts_of(len(odds), len(ample)):
        some = [evidence[label] for label in ample[part]]
        states = np.array([one.states for one in some]).T
        found, column = log_odds(some, states, one_of, column)
        for label, its_odds in zip(ample[part], found, strict=True):
            odds[:, label] = its_odds
        if one_of:
            for label, shift in zip(ample, shift_in_shares(odds, ample, states), strict=True):
                odds[:, label] += shift
    for label, (one, meaning) in enumerate(zip(evidence, meanings, strict=True)):
        if one.scarcity > 0:
            prior, around, hints = (part.astype(np.float32) for part in (one.prior, one.around, one.hints))
            learnt = prior + NEIGHBOURS_SAY * (around - prior)
            named = hints + NEIGHBOURS_SAY * (graph.steps @ hints - hints)
            odds[:, label] += one.scarcity * (scarce_log_odds(learnt, named, meaning, one.states) - odds[:, label])
    return odds, column


def scores_of(odds: Floats, open_labels: Mask, one_of: bool, belongs: Floats, scarcities: Floats) -> Floats:
    """What is known of a work is kept from its own scores, but a label that is settled is no rival to an open one.

    They take the place of the odds. `belongs` is the chance that each work is no outsider.
    """
    for start in range(0, len(odds), BLOCK_ROWS):
        works = slice(start, start + BLOCK_ROWS)
        found, is_open = odds[works], open_labels[works]
        if one_of:
            held_out, left = (
                probabilities(found.astype(float), rivals, one_of) for rivals in (np.ones(found.shape, bool), is_open)
            )
            found = logit(np.where(is_open, left, held_out).clip(max=1 - np.finfo(float).eps)).astype(np.float32)
        # A scarce label is measured against the whole collection already, and may be for the very outsiders.
        odds[works] = legible(found) * belongs[works, None] ** (1 - scarcities)
    return odds
