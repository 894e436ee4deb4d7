"""An annotator's answer for all columns at once."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from indexer.annotation.problem import Problem
from indexer.store import NONE, Snapshot
from mappings.arrays import Floats, Integers, Mask
from mappings.work import SCORE_UNIT, id_of

if TYPE_CHECKING:
    from indexer.annotation.harmonic import NeighbourGraph
    from indexer.annotation.space import Space

SUPPORTERS = 3
NO_LINES = np.zeros((0, 2 + SUPPORTERS), np.int32)


@dataclass(frozen=True, eq=False)
class Predictions:
    """A `work` here is a position in `rows`, and a `label` a position in `labels`."""

    method: str
    rows: Integers
    space: NeighbourGraph | Space | None  # in which supporters are looked for
    problems: Mapping[str, Problem]
    labels: list[tuple[str, str]]
    scores: Integers  # (works, labels), in millionths
    predicted: Mask

    @classmethod
    def of(
        cls,
        method: str,
        rows: Integers,
        space: NeighbourGraph | Space | None,
        problems: Mapping[str, Problem],
        found: Iterable[Floats],
        predicted: Mask,
    ) -> Self:
        """`found` has each label's scores."""
        labels = [(column, label) for column, problem in problems.items() for label in problem.labels]
        scores = np.empty(predicted.shape, np.int32, "F")
        for whole, shares in zip(scores.T, found, strict=True):
            whole[:] = np.rint(shares * SCORE_UNIT)
        return cls(method, rows, space, problems, labels, scores, predicted)

    def supported(self, works: Integers, earlier: Integers = NO_LINES) -> Integers:
        """A line for each prediction of these ascending works: work, label, then its supporters' rows or NONE.

        Each work's likeliest label comes first. The `earlier` lines of the same works are kept where they can be.
        """
        earlier, asked = earlier[self.predicted[earlier[:, 0], earlier[:, 1]]], self.predicted[works]
        asked[works.searchsorted(earlier[:, 0]), earlier[:, 1]] = False
        lines, first = [earlier], 0
        for problem in self.problems.values():
            at, labels = np.nonzero(asked[:, first : first + len(problem.labels)])
            if len(at) and self.space:
                from indexer.annotation.harmonic import supporters

                found = supporters(self.space, problem, works[at], labels, SUPPORTERS)
                lines.append(np.column_stack([works[at], labels + first, np.where(found < 0, NONE, self.rows[found])]))
            first += len(problem.labels)
        found = np.vstack(lines).astype(np.int32)
        return found[np.lexsort((found[:, 1], -self.scores[found[:, 0], found[:, 1]], found[:, 0]))]

    def described(self, snapshot: Snapshot, works: Integers, supported: Integers) -> list[dict[str, Any]]:
        """Each work's `predicted` labels, likeliest first, with their `support` and `method`."""
        method = self.method if self.labels else None
        found: dict[int, dict[str, Any]] = {
            work: {"predicted": {}, "support": {}, "method": method} for work in works.tolist()
        }
        named = np.setdiff1d(supported[:, 2:], NONE)
        ids = dict(zip(named.tolist(), map(id_of, snapshot.rows.id[named].tolist()), strict=True))
        for work, position, *rows in supported.tolist():
            column, label = self.labels[position]
            found[work]["predicted"].setdefault(column, []).append(label)
            found[work]["support"].setdefault(column, {})[label] = [ids[row] for row in rows if row != NONE]
        return list(found.values())
