"""Scores and predictions, with what the default method worked out, so that the next change need not start afresh.

The solutions are in the order of the graph's works, and are replaced with it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from indexer.store import arrays
from indexer.store.database import AMONG, Part, to_json
from mappings.arrays import Arrays, Floats, Integers

ARRAYS = ("scores", "support", "places")
Parts = Mapping[str, Any]  # arrays and numbers, by name


@dataclass(frozen=True, eq=False)
class Changes:
    """Worked out before writing, so that cataloguers' decisions wait for as short a time as can be."""

    labels: list[tuple[str, str]]
    scores: Integers  # (rows, labels), to be stored whole
    rescored: Integers  # the rows whose scores differ
    bodies: dict[int, str]  # by row, for those of them whose predictions differ too
    support: Integers  # a line for each prediction: row, label, then its supporters' rows


class StoredPredictions(Part):
    @property
    def method(self) -> str | None:
        """How they were made."""
        return self._db.get("annotated") and str(self._db.get("annotated"))

    def save(self, method: str | None, changes: Changes | None = None) -> None:
        db = self._db
        db.put("annotated", method)
        if changes is None:
            return
        arrays.discard(db, "scores", "support")
        for name, array in (("scores", changes.scores), ("support", changes.support)):
            if array.shape[1]:
                arrays.append(db, name, array)
        db.put("scored_labels", changes.labels)
        db.run_many("INSERT OR REPLACE INTO predictions VALUES (?, ?)", changes.bodies.items())
        db.mark(changes.bodies, ("predicted.", "either."))
        revision = db.advance("revision")
        if db.get("elasticsearch"):  # a copy that has been filled must learn that the other works' scores have changed
            others = to_json(np.setdiff1d(changes.rescored, [*changes.bodies]))
            db.run(f"UPDATE documents SET revision = ? WHERE row {AMONG}", revision, others)

    def graph[Graph](self, parse: Callable[[Parts], Graph]) -> Graph | None:
        """Parsed once for as long as it stays the same."""
        if (places := arrays.mapped(self._db, "places")) is None:
            return None
        return self._db.load("graph", lambda stored: parse({**_unpacked(stored), "places": places}))

    def save_graph(self, parts: Parts) -> None:
        arrays.discard(self._db, "places")
        arrays.append(self._db, "places", parts["places"])
        self._db.save("graph", _packed({**parts, "places": None}))

    def solution(self, *key: str) -> Parts | None:
        """Of a column, or of a column and a label."""
        return self._db.load(f"solved/{to_json(key)}", _unpacked)

    def save_solutions(self, solutions: Mapping[tuple[str, ...], Parts | None]) -> None:
        """None stands for one that is stored already. No others are kept."""
        for key, parts in solutions.items():
            if parts is not None:
                self._db.save(f"solved/{to_json(key)}", _packed(parts))
        self._db.drop(*(f"solved/{name}" for name in {*self._db.blob_names("solved/")} - {*map(to_json, solutions)}))

    def name_vector(self, key: str) -> Floats | None:
        """Kept so that confirming a label need not load the text network."""
        return self._db.load(f"name/{key}", lambda stored: stored["vector"])

    def save_name_vectors(self, vectors: Mapping[str, Floats]) -> None:
        for key in vectors.keys() - {*self._db.blob_names("name/")}:
            self._db.save(f"name/{key}", {"vector": vectors[key]})


def taken(kind: type, parts: Parts) -> dict[str, Any]:
    """The parts that are fields of a dataclass."""
    return {one.name: parts[one.name] for one in fields(kind) if one.name in parts}


def _packed(parts: Parts) -> Arrays:
    return {name: np.asarray(part) for name, part in parts.items() if part is not None}


def _unpacked(stored: Arrays) -> Parts:
    return {name: array if array.ndim else array.item() for name, array in stored.items()}
