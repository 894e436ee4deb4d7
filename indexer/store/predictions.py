"""Scores and predictions, with what the default method worked out, so that the next change need not start afresh.

The solutions are in the order of the graph's works, and are replaced with it.
"""

from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass, fields
from itertools import batched
from typing import Any

import numpy as np

from indexer.store import arrays
from indexer.store.arrays import Header
from indexer.store.database import AMONG, Part, to_json
from mappings.arrays import Arrays, Floats, Integers

ARRAYS = ("scores", "support", "places", "solved")
# A label's line in "solved", the widest first so that all are aligned. Three digits of the evidence are enough.
_LINE = {"scores": "<f4", "hints": "<f2", "prior": "<f2", "around": "<f2", "states": "i1"}
_BYTES_AT_ONCE = 1 << 25
Parts = Mapping[str, Any]  # arrays and numbers, by name


@dataclass(frozen=True, eq=False)
class Changes:
    """Worked out before writing, so that cataloguers' decisions wait for as short a time as can be."""

    labels: list[tuple[str, str]]
    arrays: dict[str, Header]  # `scores` and `support`
    rescored: Integers  # the rows whose scores differ
    bodies: dict[int, str]  # by row, for those of them whose predictions differ too


@dataclass(frozen=True, eq=False)
class Solutions:
    """Their large arrays are on disk already. A blob that is None is stored already, and no others are kept."""

    arrays: dict[str, Header]
    blobs: dict[str, Arrays | None]


class StoredPredictions(Part):
    @property
    def method(self) -> str | None:
        """How they were made."""
        return self._db.get("annotated") and str(self._db.get("annotated"))

    def write(self, scores: Iterable[Integers], support: Integers) -> dict[str, Header]:
        """`scores` is (rows, labels) in blocks. A line of `support` is a row, a label and its supporters' rows."""
        blocks = {"scores": (block for block in scores if block.shape[1]), "support": [support]}
        return {name: arrays.written(self._db, name, blocks[name]) for name in blocks}

    def save(self, method: str | None, changes: Changes | None = None) -> None:
        db = self._db
        db.put("annotated", method)
        if changes is None:
            return
        arrays.adopt(db, changes.arrays)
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

    def solution(self, *key: str) -> Parts | None:
        """Of a column, or of a column and a label."""
        parts, lines = self._db.load(_blob_name(key), _unpacked), arrays.mapped(self._db, "solved")
        if parts is None or "line" not in parts:
            return parts
        if lines is None:
            return None
        line = lines[parts["line"]].view(_line_type(parts["works"]))
        return {**parts, **{name: line[name][0] for name in _LINE}}

    def write_solutions(
        self, graph: Parts | None, solutions: Mapping[tuple[str, ...], Parts], untouched: Container[tuple[str, ...]]
    ) -> Solutions:
        """`graph` is None if it is the stored one."""
        db, labels = self._db, [key for key, parts in solutions.items() if "scores" in parts]
        due, stored = [key for key in labels if key not in untouched], arrays.mapped(db, "solved")
        first = 0 if graph or stored is None or len(stored) + len(due) > 2 * len(labels) else len(stored)
        due, works = due if first else labels, len(solutions[labels[0]]["scores"])
        kind = _line_type(works)
        blocks = (
            np.array([tuple(solutions[key][name] for name in _LINE) for key in some], kind)[:, None].view(np.uint8)
            for some in batched(due, max(_BYTES_AT_ONCE // kind.itemsize, 1), strict=False)
        )
        headers = {"solved": arrays.written(db, "solved", blocks, appended=bool(first))}
        blobs = {_blob_name(key): None if len(key) > 1 else _packed(parts) for key, parts in solutions.items()}
        for line, key in enumerate(due, first):
            blobs[_blob_name(key)] = _packed({**solutions[key], **dict.fromkeys(_LINE), "line": line, "works": works})
        if graph:
            headers["places"] = arrays.written(db, "places", [graph["places"]])
            blobs["graph"] = _packed({**graph, "places": None})
        return Solutions(headers, blobs)

    def save_solutions(self, solutions: Solutions) -> None:
        arrays.adopt(self._db, solutions.arrays)
        for name, blob in solutions.blobs.items():
            if blob is not None:
                self._db.save(name, blob)
        self._db.drop(*{f"solved/{name}" for name in self._db.blob_names("solved/")} - solutions.blobs.keys())

    def name_vector(self, key: str) -> Floats | None:
        """Kept so that confirming a label need not load the text network."""
        return self._db.load(f"name/{key}", lambda stored: stored["vector"])

    def save_name_vectors(self, vectors: Mapping[str, Floats]) -> None:
        for key in vectors.keys() - {*self._db.blob_names("name/")}:
            self._db.save(f"name/{key}", {"vector": vectors[key]})


def taken(kind: type, parts: Parts) -> dict[str, Any]:
    """The parts that are fields of a dataclass."""
    return {one.name: parts[one.name] for one in fields(kind) if one.name in parts}


def _blob_name(key: tuple[str, ...]) -> str:
    return f"solved/{to_json(key)}"


def _line_type(works: int) -> np.dtype[Any]:
    return np.dtype([(name, kind, (works,)) for name, kind in _LINE.items()], align=True)


def _packed(parts: Parts) -> Arrays:
    return {name: np.asarray(part) for name, part in parts.items() if part is not None}


def _unpacked(stored: Arrays) -> Parts:
    return {name: array if array.ndim else array.item() for name, array in stored.items()}
