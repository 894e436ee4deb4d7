"""Annotating the whole collection, or pictures from outside it, with the method that the collection remembers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import numpy as np

from indexer.annotation.features import Features, Kind
from indexer.annotation.problem import UNKNOWN
from indexer.errors import PrintroomError, did_you_mean
from indexer.pipeline.predictions import Predictions, publish_predictions
from indexer.pipeline.problems import described_rows, feature_kinds, features_of, problems_of, remember_names
from indexer.progress import Progress
from indexer.store.database import Database
from indexer.store.folder import Store
from indexer.store.published import Published
from indexer.store.settings import Settings
from mappings.work import SCORE_UNIT

if TYPE_CHECKING:
    from indexer.annotation.problem import Problem
    from mappings.arrays import Integers

ANNOTATOR_VERSION = 2
_MOST_ROUNDS = 3  # of catching up with decisions that were made while annotating


@dataclass(frozen=True)
class Method:
    """None keeps what the collection remembers."""

    method: str | None = None
    features: str | None = None
    neighbours: int | None = None

    def applied(self, published: Published) -> Settings:
        from indexer.annotation.methods import METHODS

        for chosen, known in ((self.method, METHODS), (self.features, get_args(Kind))):
            if chosen is not None and chosen not in known:
                raise PrintroomError(f"Cannot annotate with {chosen!r}. {did_you_mean(chosen, known)}")
        if self.features == "networks" and "networks" not in feature_kinds(published):
            raise PrintroomError("The collection has no network features. Add them with `printroom index --models`.")
        if self.neighbours is not None and self.neighbours < 1:
            raise PrintroomError("Label propagation needs at least one neighbour.")
        chosen_now = {name: value for name, value in vars(self).items() if value is not None}
        return replace(Settings.of(published.db), **chosen_now)


def annotate_if_stale(store: Store, progress: Progress) -> int:
    count = 0
    for _ in range(_MOST_ROUNDS):
        with store.reading() as db:
            if db.get("annotated") == _stamp(db):
                break
        count = max(count, annotate(store, progress, everything=False))
    return count


def annotate(store: Store, progress: Progress, everything: bool) -> int:
    """Returns how many works were published anew. The caller holds the writer's lock."""
    progress("Predicting labels", 0, 0)
    with store.reading() as db:
        published, stamp = Published(db), _stamp(db)
        rows, features, problems = _evidence(published, published.settings)
        predictions = _predict(published.settings, rows, features, problems)
    with store.writing() as db:
        remember_names(db, problems)
        count = publish_predictions(
            Published(db), predictions, everything or db.get("annotated", stamp)[1:] != stamp[1:]
        )
        db.put("annotated", stamp)
    return count


def annotate_pictures(published: Published, pictures: Sequence[Path | bytes], method: Method) -> list[dict[str, Any]]:
    """The `predicted`, `scores`, `support` and `method` of pictures that join the graph for this once."""
    from indexer.pipeline.examples import describe_example

    settings = method.applied(published)
    rows, features, problems = _evidence(published, settings)
    if not problems or not pictures:
        return [{"predicted": {}, "scores": {}, "support": {}, "method": None} for _ in pictures]
    steps = {published.steps_by_array[block] for block in features.blocks}
    described = [describe_example(published, picture, steps) for picture in pictures]
    blocks = {name: np.vstack([block, *(one[name] for one in described)]) for name, block in features.blocks.items()}
    padding = ((0, len(pictures)), (0, 0))
    problems = {
        column: replace(problem, states=np.pad(problem.states, padding, constant_values=UNKNOWN))
        for column, problem in problems.items()
    }
    predictions = _predict(settings, rows, Features(features.kind, blocks), problems)
    visitors = np.arange(len(rows), len(rows) + len(pictures))
    found = predictions.described(published, visitors, predictions.supported(visitors))
    for one, scores in zip(found, predictions.scores[visitors].tolist(), strict=True):
        one["scores"] = {column: {} for column in problems}
        for (column, label), score in zip(predictions.labels, scores, strict=True):
            one["scores"][column][label] = score / SCORE_UNIT
    return found


def _evidence(published: Published, settings: Settings) -> tuple["Integers", Features, dict[str, "Problem"]]:
    kinds = feature_kinds(published)
    if not kinds or not published.label_columns:
        return published.rows.in_id_order, Features("words", {}), {}
    kind = next((kind for kind in kinds if kind == settings.features), kinds[0])
    rows = described_rows(published, kind)
    named = kind == "networks" and settings.method == "harmonic"
    return rows, features_of(published, kind, rows), problems_of(published, rows, named) if len(rows) else {}


def _predict(settings: Settings, rows: "Integers", features: Features, problems: dict[str, "Problem"]) -> Predictions:
    from indexer.annotation.methods import annotate_with

    found = annotate_with(settings.method, features, [*problems.values()], settings.neighbours) if problems else []
    return Predictions.of(settings.method, rows, features, problems, found)


def _stamp(db: Database) -> list[object]:
    """First what was learnt from, then how."""
    settings = Settings.of(db)
    how = [settings.method, settings.features, settings.neighbours, settings.models]
    return [db.get("evidence", 0), ANNOTATOR_VERSION, *how]
