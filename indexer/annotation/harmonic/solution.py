"""One column's solution, and how it follows a change: only what the change touches is worked out again."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from indexer.annotation.harmonic.evidence import BY_WORK, Evidence, learn, stacked
from indexer.annotation.harmonic.incremental import can_update, moved, updated_evidence
from indexer.annotation.harmonic.label_names import hints_from, meaning
from indexer.annotation.harmonic.neighbour_graph import NeighbourGraph
from indexer.annotation.harmonic.outsiders import belonging
from indexer.annotation.harmonic.parts import Keep, in_memory, parts_of
from indexer.annotation.harmonic.scarce import scarcity, with_rivals
from indexer.annotation.harmonic.scores import odds_of, scores_of
from indexer.annotation.problem import Problem, States
from indexer.matching.neighbours import places_now
from mappings.arrays import Floats, Integers

SMALL = 20_000  # works times labels, up to which a column is solved afresh in a moment
MAX_SHIFT = 0.02  # in any work's chance of belonging, before every label is scored again for it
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
    belonging: Floats | None = None  # (works,), until it needs working out again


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
    keep: Keep = in_memory,
) -> Solution:
    """`matches` gives the names' (works, labels) cosines, if they are needed.

    `origins` has each work's place in the solution `before`, or -1; None if the works are the same. A label that
    needed no work is the same object as before.
    """
    states = with_rivals(problem)
    keep = keep if len(parts_of(*states.shape)) > 1 else in_memory
    matched = cache(lambda: keep(matches().T).T)
    hints = cache(lambda: keep(hints_from(matched(), problem.one_of).T).T)
    names = np.zeros((len(problem.labels), 0)) if problem.names is None else problem.names
    common = Common(problem.one_of, int(states.any(axis=1).sum()))
    earlier: dict[int, Solved] = {}
    if before and _still_holds(before.common, common, states):
        common = before.common
        found = {at: before.labels.get(label) for at, label in enumerate(problem.labels)}
        earlier = {at: one for at, one in found.items() if one and np.array_equal(one.name, names[at])}
    evidence = {at: one.evidence for at, one in earlier.items()}
    if origins is not None:
        evidence = evidence and _moved(graph, evidence, origins, hints()[origins < 0], keep)
        common = replace(common, belonging=None)
    common = _updated(graph, evidence, common, states, hints, keep)

    due = [at for at in range(len(names)) if at not in earlier or evidence[at] is not earlier[at].evidence]
    belongs = belonging(graph, states, matched()) if common.belonging is None else common.belonging
    formerly = before.common.belonging if before and earlier and origins is None else None
    shifted = formerly is None or np.abs(belongs - formerly).max() > MAX_SHIFT
    belongs = belongs if shifted or formerly is None else formerly
    if shifted or (problem.one_of and (due or (before and len(before.labels) != len(names)))):
        due = list(range(len(names)))
    common = replace(common, belonging=belongs)
    if due:
        meanings = [earlier[at].meaning if at in earlier else meaning(matched()[:, at]) for at in due]
        whole = len(due) == len(names)
        odds, weights = odds_of(
            graph, [evidence[at] for at in due], meanings, problem.one_of, None if whole else common.weights
        )
        common = replace(common, weights=weights) if whole else common
        scarcities = np.array([evidence[at].scarcity for at in due], np.float32)
        scores = keep(scores_of(odds, problem.undecided()[:, due], problem.one_of, belongs, scarcities).T)
        earlier |= {at: Solved(names[at], meanings[i], evidence[at], scores[i]) for i, at in enumerate(due)}
    return Solution(common, {label: earlier[at] for at, label in enumerate(problem.labels)})


def _still_holds(before: Common, now: Common, states: States) -> bool:
    fewer, more = sorted((before.known, now.known))
    return states.size > SMALL and before.one_of == now.one_of and more <= MAX_GROWTH * fewer


def _moved(
    graph: NeighbourGraph, evidence: dict[int, Evidence], origins: Integers, hints: Floats, keep: Keep
) -> dict[int, Evidence]:
    """A label that has lost an example is left out."""
    now_at = places_now(origins, len(next(iter(evidence.values())).states))
    kept = [at for at, one in evidence.items() if (now_at[one.examples] >= 0).all()]
    found: dict[int, Evidence] = {}
    for some in (kept[part] for part in parts_of(len(origins), len(kept))):
        found |= _kept(some, moved(graph, [evidence[at] for at in some], origins, hints[:, some]), keep)
    return found


def _kept(labels: list[int], evidence: list[Evidence], keep: Keep) -> dict[int, Evidence]:
    if keep is not in_memory:
        parts = {name: keep(np.array([getattr(one, name) for one in evidence])) for name in BY_WORK}
        evidence = [replace(one, **{name: parts[name][at] for name in parts}) for at, one in enumerate(evidence)]
    return dict(zip(labels, evidence, strict=True))


def _updated(
    graph: NeighbourGraph,
    evidence: dict[int, Evidence],
    common: Common,
    states: States,
    hints: Callable[[], Floats],
    keep: Keep,
) -> Common:
    """Replaces or adds the `evidence` of each label whose states it was not learnt from."""
    labels = range(states.shape[1])
    changed = [at for at in labels if at not in evidence or not np.array_equal(evidence[at].states, states[:, at])]
    if not changed:
        return common
    judged = list(labels) if common.one_of else changed
    scarce = dict(zip(judged, scarcity(graph.places, states[:, judged], common.one_of).tolist(), strict=True))
    changed = [at for at in judged if at in changed or scarce[at] != evidence[at].scarcity]
    light = [at for at in changed if at in evidence and can_update(evidence[at], states[:, at], scarce[at])]
    for some in (light[part] for part in parts_of(len(states), len(light))):
        evidence |= _kept(some, updated_evidence(graph, [evidence[at] for at in some], states[:, some]), keep)
    if afresh := sorted({*changed} - {*light}):
        whole, known_before = len(afresh) == len(labels), {*afresh} <= {*evidence}
        scarcities, trust = np.array([scarce[at] for at in afresh]), None if whole else common.trust
        for part in parts_of(len(states), len(afresh)):
            some = afresh[part]
            hinted = stacked([evidence[at] for at in some], "hints") if known_before else hints()[:, some]
            learnt, trust = learn(graph, states[:, some], hinted, scarcities[part], trust)
            evidence |= _kept(some, learnt, keep)
        if whole:
            common = replace(common, known=int(states.any(axis=1).sum()), trust=trust)
        return common if scarcities.min() == 1 and not whole else replace(common, belonging=None)
    return common
