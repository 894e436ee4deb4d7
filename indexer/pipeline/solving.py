"""Running the default annotation method on a collection, from where it last left off."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Self

import numpy as np

from indexer.annotation.harmonic import build_graph
from indexer.annotation.harmonic.label_names import name_matches
from indexer.annotation.harmonic.method import annotations
from indexer.annotation.harmonic.solution import Solution, solve
from indexer.annotation.problem import Annotation, Problem
from indexer.pipeline.problems import BLOCKS, Pictures
from indexer.store.database import Database, to_json
from indexer.store.solutions import StoredGraph, save_graph, save_solutions, stored_graph, stored_solution
from mappings.arrays import Floats, Integers

SOLVER_VERSION = 1  # raise it when what is stored would no longer do
SMALL = 2000  # works, up to which the axes are fitted again whenever they change
MAX_CHANGES = 0.2  # the share of a larger collection that may come or go before they are


@dataclass(frozen=True)
class Solving:
    kept: StoredGraph
    moved: bool  # whether that differs from the stored graph
    untouched: set[tuple[str, str]]  # the columns and labels that needed no work
    solutions: Mapping[str, Solution]
    annotations: list[Annotation]

    @classmethod
    def of(cls, pictures: Pictures, problems: Mapping[str, Problem], afresh: bool) -> Self:
        db = pictures.snapshot.db
        stored = None if afresh else stored_graph(db)
        kept, origins = _placed(pictures, stored)
        subjects = cache(lambda: pictures.features(blocks=BLOCKS[pictures.kind][:1]))

        def matches(problem: Problem) -> Floats:
            return name_matches(subjects(), problem)

        solutions, untouched, carried = {}, set(), kept is stored or origins is not None
        for column, problem in problems.items():
            before = stored_solution(db, column, problem.labels) if carried else None
            now = solutions[column] = solve(kept.graph, problem, partial(matches, problem), before, origins)
            if before:
                untouched |= {(column, label) for label, one in before.labels.items() if now.labels[label] is one}
        found = annotations([*problems.values()], [solution.scores for solution in solutions.values()])
        return cls(kept, kept is not stored, untouched, solutions, found)

    def save(self, db: Database) -> None:
        if self.moved:
            save_graph(db, self.kept)
        save_solutions(db, self.solutions, self.untouched)


def _placed(pictures: Pictures, stored: StoredGraph | None) -> tuple[StoredGraph, Integers | None]:
    """If it is the stored graph with works added or dropped, also each work's former place, or -1."""
    snapshot, rows, blocks = pictures.snapshot, pictures.rows, BLOCKS[pictures.kind]
    # An array's file keeps its name for as long as each slot keeps its content.
    made_from = to_json([SOLVER_VERSION, *(snapshot.db.get("arrays")[block]["file"] for block in blocks)])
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
