"""Annotating the whole collection, or pictures from outside it, with the method that the collection remembers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import numpy as np

from indexer.annotation.features import Kind
from indexer.annotation.problem import UNKNOWN, Problem
from indexer.errors import PrintroomError, did_you_mean
from indexer.pipeline.describe.examples import describe_example
from indexer.pipeline.predict.changes import changes_of
from indexer.pipeline.predict.predictions import Predictions
from indexer.pipeline.predict.problems import (
    BLOCKS,
    Pictures,
    described_rows,
    feature_kinds,
    name_vectors_of,
    problems_of,
)
from indexer.pipeline.run import Run
from indexer.store import Snapshot
from indexer.store.settings import Settings
from mappings.work import SCORE_UNIT

if TYPE_CHECKING:
    from indexer.pipeline.predict.solving import Solving


@dataclass(frozen=True)
class Method:
    """None keeps what the collection remembers."""

    method: str | None = None
    features: str | None = None
    neighbours: int | None = None

    def applied(self, snapshot: Snapshot) -> Settings:
        from indexer.annotation.methods import METHODS

        for chosen, known in ((self.method, METHODS), (self.features, get_args(Kind))):
            if chosen is not None and chosen not in known:
                raise PrintroomError(f"Cannot annotate with {chosen!r}. {did_you_mean(chosen, known)}")
        if self.features == "networks" and "networks" not in feature_kinds(snapshot):
            raise PrintroomError("The collection has no network features. Add them with `printroom index --models`.")
        if self.neighbours is not None and self.neighbours < 1:
            raise PrintroomError("Label propagation needs at least one neighbour.")
        chosen_now = {name: value for name, value in vars(self).items() if value is not None}
        return replace(snapshot.stored_settings, **chosen_now)


def predict_labels(run: Run, method: str) -> bool:
    run.progress("Predicting labels", 0, 0)
    with run.store.read() as snapshot:
        afresh = snapshot.predictions.method != method
        pictures, problems = _evidence(snapshot, snapshot.settings)
        predictions, solving = _predict(snapshot.settings, pictures, problems, afresh)
        changes = changes_of(snapshot, predictions, afresh, solving.untouched if solving else ())
        names, solutions = name_vectors_of(snapshot, problems), solving and solving.written(snapshot)
    with run.store.write() as transaction:
        transaction.predictions.save_name_vectors(names)
        if solutions:
            transaction.predictions.save_solutions(solutions)
        transaction.predictions.save(method, changes)
    run.summary.annotated = max(run.summary.annotated, len(changes.rescored) if changes else 0)
    return True


def annotate_pictures(
    snapshot: Snapshot, given: Sequence[Path | bytes], chosen: Method, method: str
) -> list[dict[str, Any]]:
    """The `predicted`, `scores`, `support` and `method` of pictures that join the graph for this once."""
    settings, afresh = chosen.applied(snapshot), snapshot.predictions.method != method
    pictures, problems = _evidence(snapshot, settings)
    if not problems or not given:
        return [{"predicted": {}, "scores": {}, "support": {}, "method": None} for _ in given]
    steps = {snapshot.steps_by_array[block] for block in BLOCKS[pictures.kind]}
    pictures = replace(pictures, visitors=[describe_example(snapshot, picture, steps) for picture in given])
    problems = {
        column: replace(problem, states=np.pad(problem.states, ((0, len(given)), (0, 0)), constant_values=UNKNOWN))
        for column, problem in problems.items()
    }
    predictions, _ = _predict(settings, pictures, problems, afresh)
    visitors = len(pictures.rows) + np.arange(len(given))
    found = predictions.described(snapshot, visitors, predictions.supported(visitors))
    for one, scores in zip(found, predictions.scores[visitors].tolist(), strict=True):
        one["scores"] = {column: {} for column in problems}
        for (column, label), score in zip(predictions.labels, scores, strict=True):
            one["scores"][column][label] = score / SCORE_UNIT
    return found


def _evidence(snapshot: Snapshot, settings: Settings) -> tuple[Pictures, dict[str, Problem]]:
    kinds = feature_kinds(snapshot)
    if not kinds or not snapshot.label_columns:
        return Pictures(snapshot, "words", snapshot.rows.in_id_order), {}
    kind = next((kind for kind in kinds if kind == settings.features), kinds[0])
    rows = described_rows(snapshot, kind)
    named = kind == "networks" and settings.method == "harmonic"
    return Pictures(snapshot, kind, rows), problems_of(snapshot, rows, named) if len(rows) else {}


def _predict(
    settings: Settings, pictures: Pictures, problems: dict[str, Problem], afresh: bool
) -> tuple[Predictions, Solving | None]:
    if not problems:
        return Predictions.of(
            settings.method, pictures.rows, None, problems, [], np.zeros((len(pictures.rows), 0), bool)
        ), None
    if settings.method == "harmonic":
        from indexer.pipeline.predict.solving import Solving

        solving = Solving.of(pictures, problems, afresh)
        graph = solving.kept.graph
        return Predictions.of(
            settings.method, pictures.rows, graph, problems, solving.scores, solving.predicted
        ), solving
    from indexer.annotation.methods import annotate_with
    from indexer.annotation.space import Space

    features = pictures.features()
    found = annotate_with(settings.method, features, [*problems.values()], settings.neighbours)
    scores, predicted = (label for one in found for label in one.scores.T), np.hstack([one.predicted for one in found])
    return Predictions.of(settings.method, pictures.rows, Space(features), problems, scores, predicted), None
