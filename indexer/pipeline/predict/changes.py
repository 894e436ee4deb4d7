"""Publishing the part of an annotator's answer that has moved enough to matter."""

from collections.abc import Collection, Iterator

import numpy as np

from indexer.annotation.problem import PRESENT
from indexer.pipeline.predict.predictions import NO_LINES, Predictions
from indexer.store import NONE, Snapshot
from indexer.store.database import to_json
from indexer.store.predictions import Changes
from mappings.arrays import Integers, Mask
from mappings.work import SCORE_UNIT

DRIFT = 0.05  # one new label moves every score a little; less than this is not worth publishing
_SCORES_AT_ONCE = 1 << 23


def changes_of(
    snapshot: Snapshot, new: Predictions, everything: bool, untouched: Collection[tuple[str, str]]
) -> Changes | None:
    """`untouched` are the labels that have learnt nothing since the last time, and so keep their supporters."""
    if not new.labels and not snapshot.scored_labels:
        return None
    rows, support = new.rows, snapshot.array("support")
    position_of = {label: position for position, label in enumerate(new.labels)}
    now_at = np.array([position_of.get(label, NONE) for label in snapshot.scored_labels], np.int32)
    scored = snapshot.scores(np.arange(snapshot.size), slice(1)).max(axis=1, initial=NONE) != NONE
    touched = np.array([*(label not in untouched for label in new.labels), True])  # the last is for NONE
    if everything or support is None or not (now_at != NONE).any():
        support, due, wrong = NO_LINES, np.ones(len(rows), bool), np.ones(len(rows), bool)
    else:
        if new.labels != snapshot.scored_labels:
            support = np.column_stack([support[:, 0], now_at[support[:, 1]], support[:, 2:]])
        wrong = ~scored[rows] | _shown_otherwise(snapshot, new)
        due = wrong | _drifted(snapshot, new, np.where(touched[now_at], now_at, NONE))
        due |= np.isin(rows, _badly_supported(snapshot, new, support.compress(touched[support[:, 1]], axis=0)))
    # A label that comes or goes changes every work's scores, though not its predictions.
    rescored = due | (new.labels != snapshot.scored_labels)
    scored[rows] = False  # which leaves the works that have gone
    if len(rows) and not rescored.any() and not scored.any():
        return None

    bodies, support = _reworded(snapshot, new, support, touched, due, wrong)
    written = snapshot.predictions.write(_merged_scores(snapshot, new, rescored, scored), support)
    return Changes(new.labels, written, rows[rescored], bodies)


def _merged_scores(snapshot: Snapshot, new: Predictions, rescored: Mask, gone: Mask) -> Iterator[Integers]:
    """(rows, labels) in blocks: the new scores of the `rescored` works, and the published ones of the others."""
    place = np.full(snapshot.size, NONE)
    place[new.rows[rescored]] = np.flatnonzero(rescored)
    for rows in np.array_split(np.arange(snapshot.size), 1 + snapshot.size * len(new.labels) // _SCORES_AT_ONCE):
        scores = np.full((len(rows), len(new.labels)), NONE, np.int32) if rescored.all() else snapshot.scores(rows)
        scores[gone[rows]], fresh = NONE, place[rows] != NONE
        scores[fresh] = new.scores[place[rows][fresh]]
        yield scores


def _reworded(
    snapshot: Snapshot, new: Predictions, support: Integers, touched: Mask, due: Mask, wrong: Mask
) -> tuple[dict[int, str], Integers]:
    """The bodies of the `wrong` works and of those `due` ones that now read otherwise, and all the lines of support."""
    place = np.full(snapshot.size, NONE, np.int32)
    place[new.rows] = np.arange(len(new.rows))
    works = place.take(support[:, 0])
    earlier = support.compress(np.append(due, False)[works], axis=0)
    earlier[:, 0] = place[earlier[:, 0]]
    support = support.compress(np.append(~due, False)[works], axis=0)
    lines = new.supported(np.flatnonzero(due), earlier[~touched[earlier[:, 1]]])
    reworded = wrong | _differing(earlier, lines, len(new.rows))
    bodies = map(to_json, new.described(snapshot, np.flatnonzero(reworded), lines[reworded[lines[:, 0]]]))
    lines[:, 0] = new.rows[lines[:, 0]]
    return dict(zip(new.rows[reworded].tolist(), bodies, strict=True)), np.vstack([support, lines])


def _differing(earlier: Integers, lines: Integers, works: int) -> Mask:
    """(works,): whose lines are not the same, or not in the same order."""
    earlier = earlier[np.argsort(earlier[:, 0], kind="stable")]
    differs: Mask = np.bincount(earlier[:, 0], minlength=works) != np.bincount(lines[:, 0], minlength=works)
    earlier, lines = earlier[~differs[earlier[:, 0]]], lines[~differs[lines[:, 0]]]
    differs[lines[(earlier != lines).any(axis=1), 0]] = True
    return differs


def _drifted(snapshot: Snapshot, new: Predictions, now_at: Integers) -> Mask:
    """(works,). `now_at` has the position among the new labels of each published one, or NONE to pass it over."""
    drifted = np.zeros(len(new.rows), bool)
    for before in np.flatnonzero(now_at != NONE).tolist():
        scores = snapshot.scores(np.arange(snapshot.size), slice(before, before + 1))[new.rows, 0]
        drifted |= np.abs(scores - new.scores[:, now_at[before]]) >= DRIFT * SCORE_UNIT
    return drifted


def _shown_otherwise(snapshot: Snapshot, new: Predictions) -> Mask:
    """(works,): whether readers see other predictions than these at present."""
    postings = {column: snapshot.facet(f"predicted.{column}") for column in new.problems}
    differs = np.zeros(len(new.rows), bool)
    for (column, label), predicted in zip(new.labels, new.predicted.T, strict=True):
        shown = np.zeros(snapshot.size, bool)
        shown[postings[column].rows_with(label)] = True
        differs |= shown.take(new.rows) != predicted
    return differs


def _badly_supported(snapshot: Snapshot, new: Predictions, support: Integers) -> Integers:
    """The rows whose predictions name a label that is gone, or a work that no longer has the label."""
    has = np.zeros((len(new.labels) + 1, snapshot.size + 1), bool)  # the last of each is for NONE
    states = [one for problem in new.problems.values() for one in problem.states.T]
    for label in np.flatnonzero(np.bincount(support[:, 1][support[:, 1] != NONE])):
        has[label, new.rows[states[label] == PRESENT]] = has[label, NONE] = True
    return support[:, 0].compress(~has[support[:, 1:2], support[:, 2:]].all(axis=1))
