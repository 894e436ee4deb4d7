"""An annotator's answer for all columns at once, and publishing the part of it that has moved enough to matter."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from indexer.annotation.features import Features
from indexer.annotation.problem import PRESENT, Annotation, Problem
from indexer.store import arrays
from indexer.store.database import to_json
from indexer.store.postings import Postings
from indexer.store.published import NONE, Published
from indexer.store.publishing import publish
from mappings.arrays import Integers, Mask
from mappings.work import SCORE_UNIT, id_of

DRIFT = 0.05  # one new label moves every score a little; less than this is not worth publishing
SUPPORTERS = 3


@dataclass(frozen=True, eq=False)
class Predictions:
    """A `work` here is a position in `rows`, and a `label` a position in `labels`."""

    method: str
    rows: Integers
    features: Features
    problems: Mapping[str, Problem]
    labels: list[tuple[str, str]]
    scores: Integers  # (works, labels), in millionths
    predicted: Mask

    @classmethod
    def of(
        cls, method: str, rows: Integers, features: Features, problems: Mapping[str, Problem], found: list[Annotation]
    ) -> Self:
        labels = [(column, label) for column, problem in problems.items() for label in problem.labels]
        nothing = [np.zeros((len(rows), 0), bool)]
        scores = np.rint(np.hstack([one.scores for one in found] or nothing) * SCORE_UNIT).astype(np.int32)
        return cls(
            method, rows, features, problems, labels, scores, np.hstack([one.predicted for one in found] or nothing)
        )

    def supported(self, works: Integers) -> Integers:
        """A line for each prediction of these works: work, label, then its supporters' rows or NONE."""
        lines, first = [np.zeros((0, 2 + SUPPORTERS), np.int32)], 0
        for problem in self.problems.values():
            at, labels = np.nonzero(self.predicted[works, first : first + len(problem.labels)])
            if len(at):
                from indexer.annotation.harmonic import supporters

                found = supporters(self.features, problem, works[at], labels, SUPPORTERS)
                lines.append(np.column_stack([works[at], labels + first, np.where(found < 0, NONE, self.rows[found])]))
            first += len(problem.labels)
        return np.vstack(lines).astype(np.int32)

    def described(self, published: Published, works: Integers, supported: Integers) -> list[dict[str, Any]]:
        """Each work's `predicted` labels, likeliest first, with their `support` and `method`."""
        method = self.method if self.labels else None
        found: dict[int, dict[str, Any]] = {
            work: {"predicted": {}, "support": {}, "method": method} for work in works.tolist()
        }
        ids = published.rows.id
        likeliest_first = np.argsort(-self.scores[supported[:, 0], supported[:, 1]], kind="stable")
        for work, position, *rows in supported[likeliest_first].tolist():
            column, label = self.labels[position]
            found[work]["predicted"].setdefault(column, []).append(label)
            found[work]["support"].setdefault(column, {})[label] = [id_of(ids[row]) for row in rows if row != NONE]
        return list(found.values())


def publish_predictions(published: Published, new: Predictions, everything: bool) -> int:
    """Returns how many works were published anew."""
    db, rows, scores = published.db, new.rows, new.scores.copy()
    if not new.labels and not published.scored_labels:
        return 0
    support = db.load("support", lambda stored: stored["lines"])  # as `supported` gives them, but by row
    due = np.ones(len(rows), bool)
    if everything or support is None or new.labels != published.scored_labels:
        support = np.zeros((0, 2 + SUPPORTERS), np.int32)
    else:
        before = published.scores(rows)
        due = ((np.abs(scores - before) >= DRIFT * SCORE_UNIT) | (before == NONE)).any(axis=1)
        due |= (_shown(published, new.problems)[rows] != new.predicted).any(axis=1)
        due |= np.isin(rows, _badly_supported(published, new, support))
        scores[~due] = before[~due]
    if len(rows) and not due.any():
        return 0

    stored = np.full((published.size, len(new.labels)), NONE, np.int32)
    stored[rows] = scores
    arrays.discard(db, "scores")
    if stored.size:
        arrays.append(db, "scores", stored)
    db.put("scored_labels", new.labels)

    works = np.flatnonzero(due)
    supported = new.supported(works)
    bodies = map(to_json, new.described(published, works, supported))
    db.run_many("INSERT OR REPLACE INTO predictions VALUES (?, ?)", zip(rows[works].tolist(), bodies, strict=True))
    supported[:, 0] = rows[supported[:, 0]]
    db.save("support", {"lines": np.vstack([support[np.isin(support[:, 0], rows[~due])], supported])})
    publish(db, rows[works].tolist(), only=("predicted.", "either."))
    return len(works)


def _shown(published: Published, problems: Mapping[str, Problem]) -> Mask:
    """(rows, labels): the predictions that readers see at present."""
    postings: Sequence[Postings] = [Postings.of(published.db, f"predicted.{column}") for column in problems]
    pairs = zip(postings, problems.values(), strict=True)
    return np.hstack([one.matrix(problem.labels, published.size) for one, problem in pairs])


def _badly_supported(published: Published, new: Predictions, support: Integers) -> Integers:
    """The rows whose predictions name a work that no longer has the label."""
    has = np.zeros((published.size, len(new.labels)), bool)
    has[new.rows] = np.hstack([problem.states == PRESENT for problem in new.problems.values()])
    named = support[:, 2:]
    return support[:, 0].compress(((named != NONE) & ~has[named, support[:, 1:2]]).any(axis=1))
