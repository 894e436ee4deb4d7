"""Annotating the whole collection, and publishing the scores that have moved enough to matter."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from indexer.errors import PrintroomError, did_you_mean
from indexer.progress import Progress
from indexer.store import arrays
from indexer.store.database import Database, to_json
from indexer.store.folder import Store
from indexer.store.postings import Postings
from indexer.store.published import NONE, Published
from indexer.store.publishing import publish
from indexer.store.settings import Settings
from mappings.arrays import Integers
from mappings.vectors import to_histograms
from mappings.work import SCORE_UNIT, ByColumn

if TYPE_CHECKING:
    from indexer.annotation.problem import Annotation, Problem

ANNOTATOR_VERSION = 1
METHODS, FEATURES = ("ch",), ("words",)
DRIFT = 0.05  # one new label moves every score a little; less than this is not worth publishing


def choose_method(store: Store, method: str | None, features: str | None) -> None:
    for chosen, known in ((method, METHODS), (features, FEATURES)):
        if chosen is not None and chosen not in known:
            raise PrintroomError(f"Cannot annotate with {chosen!r}. {did_you_mean(chosen, known)}")
    with store.writing() as db:
        settings = Settings.of(db)
        replace(settings, method=method or settings.method, features=features or settings.features).save(db)


def annotate_if_stale(store: Store, progress: Progress) -> int:
    with store.reading() as db:
        if db.get("annotated") == _stamp(db):
            return 0
    return annotate(store, progress, everything=False)


def annotate(store: Store, progress: Progress, everything: bool) -> int:
    """Returns how many works were published anew. The caller holds the writer's lock."""
    from indexer.annotation.paper import combinatorial_harmonic
    from indexer.pipeline.problems import problems_of

    progress("Predicting labels", 0, 0)
    with store.reading() as db:
        published, stamp = Published(db), _stamp(db)
        rows = published.rows.in_id_order
        rows = rows[published.slots("words")[rows] != NONE]
        problems = problems_of(published, rows)
        histograms = to_histograms(published.vectors("words", rows if problems else rows[:0]))
        annotations = combinatorial_harmonic(histograms, list(problems.values())) if problems else []
    with store.writing() as db:
        everything |= db.get("annotated", stamp)[1:] != stamp[1:]
        count = _publish(Published(db), rows, problems, annotations, "ch", everything)
        db.put("annotated", stamp)
    return count


def _stamp(db: Database) -> list[object]:
    settings = Settings.of(db)
    return [db.get("evidence", 0), ANNOTATOR_VERSION, settings.method, settings.features]


def _publish(
    published: Published,
    rows: Integers,
    problems: Mapping[str, "Problem"],
    annotations: list["Annotation"],
    method: str,
    everything: bool,
) -> int:
    db = published.db
    labels = [(column, label) for column, problem in problems.items() for label in problem.labels]
    if not labels and not published.scored_labels:
        return 0
    nothing = np.zeros((len(rows), 0), bool)
    scores = np.rint(np.hstack([nothing, *(one.scores for one in annotations)]) * SCORE_UNIT).astype(np.int32)
    predicted = np.hstack([nothing, *(one.predicted for one in annotations)])

    due = np.ones(len(rows), bool)
    if labels == published.scored_labels and not everything:
        before = published.scores(rows)
        shown = [
            Postings.of(db, f"predicted.{name}").matrix(one.labels, published.size) for name, one in problems.items()
        ]
        due = (np.hstack(shown)[rows] != predicted).any(axis=1)
        due |= ((np.abs(scores - before) >= DRIFT * SCORE_UNIT) | (before == NONE)).any(axis=1)
        scores[~due] = before[~due]
    if not due.any():
        return 0

    stored = np.full((published.size, len(labels)), NONE, np.int32)
    stored[rows] = scores
    arrays.discard(db, "scores")
    if labels:
        arrays.append(db, "scores", stored)
    db.put("scored_labels", labels)

    found: dict[int, ByColumn] = {row: {} for row in rows[due].tolist()}
    works, positions = np.nonzero(predicted & due[:, None])
    likeliest_first = np.argsort(-scores[works, positions], kind="stable")
    for row, position in zip(rows[works[likeliest_first]].tolist(), positions[likeliest_first].tolist(), strict=True):
        column, label = labels[position]
        found[row].setdefault(column, []).append(label)
    bodies = [(row, to_json({"predicted": one, "method": method if labels else None})) for row, one in found.items()]
    db.run_many("INSERT OR REPLACE INTO predictions VALUES (?, ?)", bodies)
    publish(db, found, predictions_only=True)
    return len(found)
