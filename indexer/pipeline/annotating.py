"""Annotating the whole collection, or pictures from outside it, with the method that the collection remembers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import numpy as np

from indexer.annotation.features import Kind
from indexer.annotation.problem import UNKNOWN, Problem
from indexer.errors import PrintroomError, did_you_mean
from indexer.pipeline.predictions import Predictions
from indexer.pipeline.predictions_publishing import changes_of, publish_changes
from indexer.pipeline.problems import BLOCKS, Pictures, described_rows, feature_kinds, problems_of, remember_names
from indexer.progress import Progress
from indexer.store.database import Database
from indexer.store.folder import Store
from indexer.store.settings import Settings
from indexer.store.snapshot import Snapshot
from mappings.work import SCORE_UNIT

if TYPE_CHECKING:
    from indexer.pipeline.solving import Solving

ANNOTATOR_VERSION = 3
_MAX_ROUNDS = 3  # of catching up with decisions that were made while annotating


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
        return replace(Settings.of(snapshot.db), **chosen_now)


def annotate_if_stale(store: Store, progress: Progress) -> int:
    count = 0
    for _ in range(_MAX_ROUNDS):
        with store.reading() as db:
            if db.get("annotated") == _stamp(db):
                break
        count = max(count, annotate(store, progress, everything=False))
    return count


def annotate(store: Store, progress: Progress, everything: bool) -> int:
    """From scratch if `everything`. Returns how many works were published. The caller holds the writer's lock."""
    progress("Predicting labels", 0, 0)
    with store.reading() as db:
        snapshot, stamp = Snapshot(db), _stamp(db)
        pictures, problems = _evidence(snapshot, snapshot.settings)
        predictions, solving = _predict(snapshot.settings, pictures, problems, afresh=everything)
        everything = everything or db.get("annotated", stamp)[1:] != stamp[1:]
        changes = changes_of(snapshot, predictions, everything, solving.untouched if solving else ())
    with store.writing() as db:
        remember_names(db, problems)
        if solving:
            solving.save(db)
        if changes:
            publish_changes(db, changes)
        db.put("annotated", stamp)
    return len(changes.rescored) if changes else 0


def annotate_pictures(snapshot: Snapshot, given: Sequence[Path | bytes], method: Method) -> list[dict[str, Any]]:
    """The `predicted`, `scores`, `support` and `method` of pictures that join the graph for this once."""
    from indexer.pipeline.examples import describe_example

    settings = method.applied(snapshot)
    pictures, problems = _evidence(snapshot, settings)
    if not problems or not given:
        return [{"predicted": {}, "scores": {}, "support": {}, "method": None} for _ in given]
    steps = {snapshot.steps_by_array[block] for block in BLOCKS[pictures.kind]}
    pictures = replace(pictures, visitors=[describe_example(snapshot, picture, steps) for picture in given])
    problems = {
        column: replace(problem, states=np.pad(problem.states, ((0, len(given)), (0, 0)), constant_values=UNKNOWN))
        for column, problem in problems.items()
    }
    predictions, _ = _predict(settings, pictures, problems, afresh=False)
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
) -> tuple[Predictions, "Solving | None"]:
    if not problems:
        return Predictions.of(settings.method, pictures.rows, None, problems, []), None
    if settings.method == "harmonic":
        from indexer.pipeline.solving import Solving

        solving = Solving.of(pictures, problems, afresh)
        graph = solving.kept.graph
        return Predictions.of(settings.method, pictures.rows, graph, problems, solving.annotations), solving
    from indexer.annotation.methods import annotate_with
    from indexer.annotation.space import Space

    features = pictures.features()
    found = annotate_with(settings.method, features, [*problems.values()], settings.neighbours)
    return Predictions.of(settings.method, pictures.rows, Space(features), problems, found), None


def _stamp(db: Database) -> list[object]:
    """First what was learnt from, then how."""
    settings = Settings.of(db)
    how = [settings.method, settings.features, settings.neighbours, settings.models]
    return [db.get("evidence", 0), ANNOTATOR_VERSION, *how]
