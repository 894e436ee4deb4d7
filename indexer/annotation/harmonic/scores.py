"""From the evidence for some labels of one column to their scores."""

from collections.abc import Sequence

import numpy as np
from scipy.special import logit

from indexer.annotation.harmonic.calibration import legible, log_odds, probabilities, shift_in_shares
from indexer.annotation.harmonic.evidence import Evidence, stacked
from indexer.annotation.harmonic.neighbour_graph import NeighbourGraph
from indexer.annotation.harmonic.scarce import scarce_log_odds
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
    if ample := [one for one in evidence if one.scarcity < 1]:
        states = np.array([one.states for one in ample]).T
        prior, around, hints = (stacked(ample, part) for part in ("prior", "around", "hints"))
        found, column = log_odds(prior, around, hints, states, one_of, column)
        if one_of:
            found += shift_in_shares(found, states)
        odds[:, [one.scarcity < 1 for one in evidence]] = found
    for label, (one, meaning) in enumerate(zip(evidence, meanings, strict=True)):
        if one.scarcity > 0:
            prior, around, hints = (part.astype(np.float32) for part in (one.prior, one.around, one.hints))
            learnt = prior + NEIGHBOURS_SAY * (around - prior)
            named = hints + NEIGHBOURS_SAY * (graph.steps @ hints - hints)
            odds[:, label] += one.scarcity * (scarce_log_odds(learnt, named, meaning, one.states) - odds[:, label])
    return odds, column


def scores_of(odds: Floats, open_labels: Mask, one_of: bool, ceilings: Floats) -> Floats:
    """What is known of a work is kept from its own scores, but a label that is settled is no rival to an open one.

    `ceilings` are (works, labels): the chance that the work is no outsider.
    """
    if one_of:
        held_out, left = (
            probabilities(odds.astype(float), rivals, one_of) for rivals in (np.ones(odds.shape, bool), open_labels)
        )
        odds = logit(np.where(open_labels, left, held_out).clip(max=1 - np.finfo(float).eps)).astype(np.float32)
    return legible(odds) * ceilings
