"""One column's solution, and how it follows a change: only what the change touches is worked out again."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from indexer.annotation.harmonic.calibration import strangeness
from indexer.annotation.harmonic.evidence import Evidence, learn, stacked
from indexer.annotation.harmonic.incremental import can_update, moved, updated_evidence
from indexer.annotation.harmonic.label_names import hints_from, meaning
from indexer.annotation.harmonic.neighbour_graph import NeighbourGraph
from indexer.annotation.harmonic.prior import kernel, nearest_other
from indexer.annotation.harmonic.scarce import is_scarce, with_rivals
from indexer.annotation.harmonic.scores import odds_of, scores_of
from indexer.annotation.problem import Problem, States
from indexer.matching.neighbours import blocks_of, places_now
from mappings.arrays import Floats, Integers

SMALL = 20_000  # works times labels, up to which a column is solved afresh in a moment
MAX_GROWTH = 1.25  # of the known works, either way, before what the labels share is learnt again


@dataclass(frozen=True, eq=False)
class Solved:
    """One label. `name` is its vector, and `meaning` how surely that means something."""

    name: Floats
    meaning: float
    evidence: Evidence
    scores: Floats


@dataclass(frozen=True, eq=False)
class Common:
    """What a column's labels share, learnt when `known` works were known."""

    one_of: bool
    known: int
    trust: float | None = None  # in names
    weights: Floats | None = None  # of the kinds of evidence
    examples: Integers = field(default_factory=lambda: np.zeros(0, int))  # these two are for a one-of column
    nearest: Floats = field(default_factory=lambda: np.zeros(0))


@dataclass(frozen=True, eq=False)
class Solution:
    common: Common
    labels: Mapping[str, Solved]

    @property
    def scores(self) -> Floats:
        """(works, labels)."""
        return np.array([one.scores for one in self.labels.values()]).T


def solve(
    graph: NeighbourGraph,
    problem: Problem,
    matches: Callable[[], Floats],
    before: Solution | None = None,
    origins: Integers | None = None,
) -> Solution:
    """`matches` gives the names' (works, labels) cosines, if they are needed.

    `origins` has each work's place in the solution `before`, or -1; None if the works are the same. A label that
    needed no work is the same object as before.
    """
    states, matches = with_rivals(problem), cache(matches)
    hints = cache(lambda: hints_from(matches(), problem.one_of))
    names = np.zeros((len(problem.labels), 0)) if problem.names is None else problem.names
    common = Common(problem.one_of, int(states.any(axis=1).sum()))
    earlier: dict[int, Solved] = {}
    if before and _still_holds(before.common, common, states):
        common = before.common
        found = {at: before.labels.get(label) for at, label in enumerate(problem.labels)}
        earlier = {at: one for at, one in found.items() if one and np.array_equal(one.name, names[at])}
    evidence = {at: one.evidence for at, one in earlier.items()}
    if origins is not None and evidence:
        evidence, common = _moved(graph, evidence, common, origins, hints()[origins < 0])
    common = _updated(graph, evidence, common, states, hints)

    due = [at for at in range(len(names)) if at not in earlier or evidence[at] is not earlier[at].evidence]
    if problem.one_of and (due or (before and len(before.labels) != len(names))):
        due = list(range(len(names)))
    if due:
        meanings = [earlier[at].meaning if at in earlier else meaning(matches()[:, at]) for at in due]
        strange = strangeness(common.nearest.astype(np.float32), common.examples) if problem.one_of else None
        whole = len(due) == len(names)
        odds, weights = odds_of(
            graph, [evidence[at] for at in due], meanings, strange, None if whole else common.weights
        )
        common = replace(common, weights=weights) if whole else common
        scores = np.ascontiguousarray(scores_of(odds, problem.undecided()[:, due], problem.one_of).T)
        earlier |= {at: Solved(names[at], meanings[i], evidence[at], scores[i]) for i, at in enumerate(due)}
    return Solution(common, {label: earlier[at] for at, label in enumerate(problem.labels)})


def _still_holds(before: Common, now: Common, states: States) -> bool:
    fewer, more = sorted((before.known, now.known))
    return states.size > SMALL and before.one_of == now.one_of and more <= MAX_GROWTH * fewer


def _moved(
    graph: NeighbourGraph, evidence: dict[int, Evidence], common: Common, origins: Integers, hints: Floats
) -> tuple[dict[int, Evidence], Common]:
    """A label that has lost an example is left out."""
    now_at = places_now(origins, len(next(iter(evidence.values())).states))
    kept = [at for at, one in evidence.items() if (now_at[one.examples] >= 0).all()]
    if common.one_of:
        examples, nearest = now_at[common.examples], np.where(origins < 0, 0, common.nearest[origins])
        examples = examples[examples >= 0]
        nearest = _nearer(graph, nearest, np.flatnonzero(origins < 0), examples)
        common = replace(common, examples=examples, nearest=nearest)
    found = moved(graph, [evidence[at] for at in kept], origins, hints[:, kept]) if kept else []
    return dict(zip(kept, found, strict=True)), common


def _updated(
    graph: NeighbourGraph, evidence: dict[int, Evidence], common: Common, states: States, hints: Callable[[], Floats]
) -> Common:
    """Replaces or adds the `evidence` of each label whose states it was not learnt from."""
    labels = range(states.shape[1])
    changed = [at for at in labels if at not in evidence or not np.array_equal(evidence[at].states, states[:, at])]
    if not changed:
        return common
    judged = list(labels) if common.one_of else changed
    scarce = dict(zip(judged, is_scarce(graph.places, states[:, judged], common.one_of).tolist(), strict=True))
    changed = [at for at in judged if at in changed or scarce[at] != evidence[at].scarce]
    light = [at for at in changed if at in evidence and can_update(evidence[at], states[:, at], scarce[at])]
    if light:
        evidence.update(
            zip(light, updated_evidence(graph, [evidence[at] for at in light], states[:, light]), strict=True)
        )
    if afresh := [at for at in changed if at not in light]:
        hinted = stacked([evidence[at] for at in afresh], "hints") if {*afresh} <= {*evidence} else hints()[:, afresh]
        whole = len(afresh) == len(labels)
        flags = np.array([scarce[at] for at in afresh])
        learnt = learn(graph, states[:, afresh], hinted, flags, None if whole else common.trust)
        evidence.update(zip(afresh, learnt.evidence, strict=True))
        if whole:
            common = replace(common, known=int(states.any(axis=1).sum()), trust=learnt.trust)
            return replace(common, examples=learnt.examples, nearest=learnt.nearest) if common.one_of else common
    if not common.one_of:
        return common
    added = np.setdiff1d(np.concatenate([evidence[at].examples for at in changed]), common.examples)
    nearest = _nearer(graph, common.nearest, np.arange(len(states)), added)
    return replace(common, examples=np.union1d(common.examples, added), nearest=nearest)


def _nearer(graph: NeighbourGraph, nearest: Floats, works: Integers, examples: Integers) -> Floats:
    """Each work's likeness to its nearest example, once these works have been compared with these examples."""
    nearest, vectors = nearest.astype(np.float32), graph.vectors(examples)
    for block in blocks_of(works) if len(examples) else ():
        found = nearest_other(kernel(graph.vectors(block), vectors), block, examples)
        nearest[block] = np.maximum(nearest[block], found)
    return nearest
