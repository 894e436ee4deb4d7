"""The labels most worth a cataloguer's look: for unlabelled works, and for catalogued ones that seem to lack one."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from indexer.reading.catalogue.iconclass import entry
from indexer.store import Snapshot
from mappings.arrays import Integers, Mask
from mappings.work import SCORE_UNIT, Work

LIKELY = 0.5  # from this score up, a label that the catalogue omits is probably missing from it


@dataclass(frozen=True)
class Suggestion:
    work: Work
    column: str
    label: str
    score: float
    kind: Literal["predicted", "possible", "missing"]  # `missing`: the work's cell is filled, without this label

    def as_dict(self) -> dict[str, Any]:
        return {**vars(self), "work": self.work.as_dict()}


def suggestions(
    snapshot: Snapshot, only: tuple[str, str] | None, limit: int, unsure: bool, among: Integers | None
) -> list[Suggestion]:
    """Labels take turns, so that common ones do not crowd out the rest."""
    from indexer.annotation.problem import PRESENT, UNKNOWN
    from indexer.pipeline.predict.problems import problems_of

    if snapshot.whole is not snapshot:
        return []
    rows = snapshot.rows.in_id_order if among is None else among
    problems = problems_of(snapshot, rows, named=False, to_learn=False)
    queue, is_main = [], ~(_has(snapshot, "work.main-view", "no", rows) | _has(snapshot, "work.blank", "yes", rows))
    for position, (column, label) in enumerate(snapshot.scored_labels):
        if only not in (None, (column, label)) or column not in problems or label not in problems[column].labels:
            continue
        states = problems[column].states[:, problems[column].labels.index(label)]
        scores = snapshot.scores(rows, slice(position, position + 1))[:, 0] / SCORE_UNIT
        rejected, predicted = (_has(snapshot, f"{group}.{column}", label, rows) for group in ("rejected", "predicted"))
        # Someone who asks for one label wants its best candidates, however weak; otherwise only the likely are listed.
        worthwhile = predicted | (scores >= LIKELY) | ((states == UNKNOWN) & (scores >= 0) & bool(only or unsure))
        worthwhile |= bool(only) and among is not None
        if snapshot.settings.has_notations(column) and (notation := entry(label)):
            # Whoever gave a work one of a notation's children chose among them.
            worthwhile &= ~_has(snapshot, f"labels.{column}", notation["path"][-2:][0], rows)
        works = np.flatnonzero(worthwhile & (states != PRESENT) & ~rejected & is_main)
        urgency = np.abs(scores[works] - LIKELY) if unsure else -scores[works]
        best = np.argsort(urgency, kind="stable")[:limit]
        queue += [
            (turn, urgency[at], int(rows[works[at]]), column, label, scores[works[at]]) for turn, at in enumerate(best)
        ]
    chosen = sorted(queue)[:limit]
    found = dict(snapshot.works({row for _, _, row, *_ in chosen}))
    return [
        _suggestion(snapshot, found[row], column, label, float(score)) for _, _, row, column, label, score in chosen
    ]


def _has(snapshot: Snapshot, facet: str, label: str, rows: Integers) -> Mask:
    return np.isin(rows, snapshot.facet(facet).rows_with(label))


def _suggestion(snapshot: Snapshot, work: Work, column: str, label: str, score: float) -> Suggestion:
    if label in work.predicted.get(column, ()):
        return Suggestion(work, column, label, score, "predicted")
    catalogued = column in snapshot.settings.labels and column in work.catalogue
    return Suggestion(work, column, label, score, "missing" if catalogued and score >= LIKELY else "possible")
