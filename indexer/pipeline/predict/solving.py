"""Running the default annotation method on a collection, from where it last left off."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Self

import numpy as np

from indexer.annotation.harmonic import NeighbourGraph, build_graph
from indexer.annotation.harmonic.evidence import Evidence
from indexer.annotation.harmonic.label_names import name_matches
from indexer.annotation.harmonic.solution import Common, Solution, Solved, solve
from indexer.annotation.harmonic.thresholds import decide
from indexer.annotation.problem import Problem
from indexer.pipeline.predict.problems import BLOCKS, Pictures
from indexer.store import Snapshot
from indexer.store.arrays import spilled
from indexer.store.predictions import Parts, Solutions, taken
from mappings.arrays import Floats, Integers, Mask

SMALL = 2000  # works, up to which the axes are fitted again whenever they change
MAX_CHANGES = 0.2  # the share of a larger collection that may come or go before they are


@dataclass(frozen=True, eq=False)
class StoredGraph:
    """A graph, with the row and the picture's slot of each of its works."""

    graph: NeighbourGraph
    rows: Integers
    slots: Integers
    made_from: str  # changes with the features
    changes: int = 0  # works that have come or gone since its axes were fitted


@dataclass(frozen=True)
class Solving:
    kept: StoredGraph
    moved: bool  # whether that differs from the stored graph
    untouched: set[tuple[str, str]]  # the columns and labels that needed no work
    solutions: Mapping[str, Solution]
    scores: list[Floats]  # of each label; a matrix of them all would be one more copy
    predicted: Mask

    @classmethod
    def of(cls, pictures: Pictures, problems: Mapping[str, Problem], afresh: bool) -> Self:
        snapshot = pictures.snapshot
        stored = None if afresh else stored_graph(snapshot)
        kept, origins = _updated_graph(pictures, stored)
        subjects = cache(lambda: pictures.features(blocks=BLOCKS[pictures.kind][:1]))

        def matches(problem: Problem) -> Floats:
            return name_matches(subjects(), problem)

        keep = partial(spilled, snapshot.folder)
        solutions, untouched, carried = {}, set(), kept is stored or origins is not None
        for column, problem in problems.items():
            before = stored_solution(snapshot, column, problem.labels) if carried else None
            now = solutions[column] = solve(kept.graph, problem, partial(matches, problem), before, origins, keep)
            if before:
                untouched |= {(column, label) for label, one in before.labels.items() if now.labels[label] is one}
        scores = [one.scores for solution in solutions.values() for one in solution.labels.values()]
        return cls(kept, kept is not stored, untouched, solutions, scores, decide([*problems.values()], scores))

    def written(self, snapshot: Snapshot) -> Solutions:
        parts: dict[tuple[str, ...], Parts] = {}
        for column, solution in self.solutions.items():
            parts[column,] = vars(solution.common)
            parts |= {(column, label): _parts(one, evidence=one.evidence) for label, one in solution.labels.items()}
        graph = _parts(self.kept, graph=self.kept.graph) if self.moved else None
        return snapshot.predictions.write_solutions(graph, parts, self.untouched)


def _parts(whole: object, **nested: object) -> Parts:
    found = {name: part for one in (whole, *nested.values()) for name, part in taken(type(one), vars(one)).items()}
    return {name: part for name, part in found.items() if name not in nested}


def stored_graph(snapshot: Snapshot) -> StoredGraph | None:
    return snapshot.predictions.graph(
        lambda parts: StoredGraph(NeighbourGraph(**taken(NeighbourGraph, parts)), **taken(StoredGraph, parts))
    )


def stored_solution(snapshot: Snapshot, column: str, labels: tuple[str, ...]) -> Solution | None:
    """For those of the labels that it has."""
    common = snapshot.predictions.solution(column)
    found = {label: parts for label in labels if (parts := snapshot.predictions.solution(column, label))}
    solved = {
        label: Solved(evidence=Evidence(**taken(Evidence, one)), **taken(Solved, one)) for label, one in found.items()
    }
    return Solution(Common(**common), solved) if common else None


def _updated_graph(pictures: Pictures, stored: StoredGraph | None) -> tuple[StoredGraph, Integers | None]:
    """If it is the stored graph with works added or dropped, also each work's former place, or -1."""
    snapshot, rows, blocks = pictures.snapshot, pictures.rows, BLOCKS[pictures.kind]
    made_from = " ".join(map(snapshot.array_id, blocks))
    slots = snapshot.slots(snapshot.steps_by_array[blocks[0]])[rows]
    if stored and stored.made_from == made_from:
        if not pictures.visitors and np.array_equal(stored.rows, rows) and np.array_equal(stored.slots, slots):
            return stored, None
        formerly = np.full(snapshot.size, -1)
        formerly[stored.rows] = np.arange(len(stored.rows))
        origins = np.where(stored.slots[formerly[rows]] == slots, formerly[rows], -1)
        new = np.flatnonzero(origins < 0)
        changes = stored.changes + len(new) + len(stored.rows) - (len(rows) - len(new))
        if len(rows) > SMALL and changes <= MAX_CHANGES * len(rows):
            origins = np.pad(origins, (0, len(pictures.visitors)), constant_values=-1)
            graph = stored.graph.after(origins, pictures.features(new))
            return StoredGraph(graph, rows, slots, made_from, changes), origins
    return StoredGraph(build_graph(pictures.features()), rows, slots, made_from), None
