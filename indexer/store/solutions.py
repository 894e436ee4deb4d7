"""What the default annotation method has worked out, kept so that the next change need not start from scratch.

All of it is in the order of one list of works, and is replaced together when that list changes.
"""

from collections.abc import Container, Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from indexer.annotation.harmonic import NeighbourGraph
from indexer.annotation.harmonic.evidence import Evidence
from indexer.annotation.harmonic.solution import Common, Solution, Solved
from indexer.store import arrays
from indexer.store.database import Arrays, Database, to_json
from mappings.arrays import Integers

_PREFIX = "solved/"
_HALVED = ("hints", "prior", "around")  # three digits of these are enough


@dataclass(frozen=True, eq=False)
class StoredGraph:
    """A graph, with the row and the picture's slot of each of its works."""

    graph: NeighbourGraph
    rows: Integers
    slots: Integers
    made_from: str  # changes with the method's version and with the features
    changes: int = 0  # works that have come or gone since its axes were fitted


def stored_graph(db: Database) -> StoredGraph | None:
    def parse(stored: Arrays) -> StoredGraph:
        found = _unpacked(stored)
        graph = NeighbourGraph(**_taken(NeighbourGraph, found), places=np.asarray(arrays.mapped(db, "places")))
        return StoredGraph(graph, **_taken(StoredGraph, found))

    return db.load("graph", parse)


def save_graph(db: Database, kept: StoredGraph) -> None:
    parts = vars(kept) | {one.name: getattr(kept.graph, one.name) for one in fields(NeighbourGraph)}
    arrays.discard(db, "places")
    arrays.append(db, "places", parts.pop("places"))
    db.save("graph", _packed(parts, without="graph"))


def stored_solution(db: Database, column: str, labels: tuple[str, ...]) -> Solution | None:
    """For those of the labels that it has."""

    def parse(stored: Arrays) -> Solved:
        found = _unpacked(stored)
        return Solved(evidence=Evidence(**_taken(Evidence, found)), **_taken(Solved, found))

    common = db.load(_name(column), lambda stored: Common(**_unpacked(stored)))
    found = {label: db.load(_name(column, label), parse) for label in labels}
    return Solution(common, {label: one for label, one in found.items() if one}) if common else None


def save_solutions(db: Database, solutions: Mapping[str, Solution], untouched: Container[tuple[str, str]]) -> None:
    """The `untouched` columns and labels are stored already."""
    wanted = set()
    for column, solution in solutions.items():
        wanted |= {_name(column), *(_name(column, label) for label in solution.labels)}
        db.save(_name(column), _packed(vars(solution.common)))
        for label, one in solution.labels.items():
            if (column, label) not in untouched:
                halved = {part: getattr(one.evidence, part).astype(np.float16, copy=False) for part in _HALVED}
                db.save(_name(column, label), _packed(vars(one) | vars(one.evidence) | halved, without="evidence"))
    for name in {_PREFIX + name for name in db.blob_names(_PREFIX)} - wanted:
        db.drop(name)


def _name(*parts: str) -> str:
    return _PREFIX + to_json(parts)


def _packed(parts: Mapping[str, Any], without: str = "") -> Arrays:
    return {name: np.asarray(part) for name, part in parts.items() if name != without and part is not None}


def _unpacked(stored: Arrays) -> dict[str, Any]:
    return {name: array if array.ndim else array.item() for name, array in stored.items()}


def _taken(kind: type, parts: Mapping[str, Any]) -> dict[str, Any]:
    return {one.name: parts[one.name] for one in fields(kind) if one.name in parts}
