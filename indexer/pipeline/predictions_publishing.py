"""Publishing the part of an annotator's answer that has moved enough to matter."""

from collections.abc import Container
from dataclasses import dataclass

import numpy as np

from indexer.annotation.problem import PRESENT
from indexer.pipeline.predictions import SUPPORTERS, Predictions
from indexer.store import arrays
from indexer.store.database import Database, to_json
from indexer.store.postings import Postings
from indexer.store.published import NONE, Published
from indexer.store.publishing import publish
from mappings.arrays import Integers, Mask
from mappings.work import SCORE_UNIT

DRIFT = 0.05  # one new label moves every score a little; less than this is not worth publishing
_WORKS_AT_ONCE = 2048


@dataclass(frozen=True, eq=False)
class Changes:
    """Worked out before writing, so that cataloguers' decisions wait for as short a time as can be."""

    labels: list[tuple[str, str]]
    scores: Integers  # (rows, labels), to be stored whole
    rescored: Integers  # the rows whose scores differ
    bodies: dict[int, str]  # by row, for those of them whose predictions may differ too
    support: Integers  # lines as `Predictions.supported` gives them, but by row


def changes_of(
    published: Published, new: Predictions, everything: bool, untouched: Container[tuple[str, str]]
) -> Changes | None:
    """`untouched` are the labels that have learnt nothing since the last time, and so keep their supporters."""
    if not new.labels and not published.scored_labels:
        return None
    rows, support = new.rows, published.db.load("support", lambda stored: stored["lines"])
    position_of = {label: position for position, label in enumerate(new.labels)}
    now_at = np.array([position_of.get(label, NONE) for label in published.scored_labels], np.int32)
    if everything or support is None or not (now_at != NONE).any():
        support, due = np.zeros((0, 2 + SUPPORTERS), np.int32), np.ones(len(rows), bool)
    else:
        support = np.column_stack([support[:, 0], now_at[support[:, 1]], support[:, 2:]])
        due = _drifted(published, new, now_at) | _shown_otherwise(published, new)
        due |= np.isin(rows, _badly_supported(published, new, support))
    # A label that comes or goes changes every work's scores, though not its predictions.
    rescored = due | (new.labels != published.scored_labels)
    if len(rows) and not rescored.any():
        return None

    scores = np.full((published.size, len(new.labels)), NONE, np.int32)
    if not rescored.all():
        stored = np.asarray(published.array("scores"))
        scores[: len(stored)] = stored
        scores[~np.isin(np.arange(published.size), rows)] = NONE
    scores[rows[rescored]] = new.scores[rescored]
    works = np.flatnonzero(due)
    supported = _supported(published, new, works, support, np.array([label in untouched for label in new.labels], bool))
    bodies = dict(zip(rows[works].tolist(), map(to_json, new.described(published, works, supported)), strict=True))
    supported[:, 0] = rows[supported[:, 0]]
    support = np.vstack([support[np.isin(support[:, 0], rows[~due])], supported])
    return Changes(new.labels, scores, rows[rescored], bodies, support)


def publish_changes(db: Database, changes: Changes) -> None:
    arrays.discard(db, "scores")
    if changes.scores.size:
        arrays.append(db, "scores", changes.scores)
    db.put("scored_labels", changes.labels)
    db.save("support", {"lines": changes.support})
    asked = "SELECT row, body FROM json_each(?) AS asked CROSS JOIN predictions ON row = asked.value"
    same = {row for row, body in db.run(asked, to_json([*changes.bodies])) if body == changes.bodies[row]}
    differing = {row: body for row, body in changes.bodies.items() if row not in same}
    db.run_many("INSERT OR REPLACE INTO predictions VALUES (?, ?)", differing.items())
    publish(db, differing, only=("predicted.", "either."))
    revision = db.advance("revision")
    if db.get("elasticsearch"):  # a copy that has been filled must learn that the other works' scores have changed
        others = to_json(np.setdiff1d(changes.rescored, [*differing]))
        db.run("UPDATE documents SET revision = ? WHERE row IN (SELECT value FROM json_each(?))", revision, others)


def _supported(published: Published, new: Predictions, works: Integers, earlier: Integers, untouched: Mask) -> Integers:
    """As `Predictions.supported`, with the `earlier` lines of the labels that are `untouched`."""
    place = np.full(published.size, NONE)
    place[new.rows[works]] = np.arange(len(works))
    kept = earlier[(place[earlier[:, 0]] != NONE) & (earlier[:, 1] != NONE)]
    kept = kept[untouched[kept[:, 1]] & new.predicted[works[place[kept[:, 0]]], kept[:, 1]]]
    wanted = np.ones((len(works), len(new.labels)), bool)
    wanted[place[kept[:, 0]], kept[:, 1]] = False
    kept[:, 0] = works[place[kept[:, 0]]]
    return np.vstack([kept, new.supported(works, wanted)])


def _drifted(published: Published, new: Predictions, now_at: Integers) -> Mask:
    """(works,). `now_at` has the position among the new labels of each published one, or NONE."""
    drifted, kept = np.empty(len(new.rows), bool), now_at != NONE
    theirs, ours = (slice(None),) * 2 if new.labels == published.scored_labels else (kept, now_at[kept])
    for start in range(0, len(drifted), _WORKS_AT_ONCE):
        part = slice(start, start + _WORKS_AT_ONCE)
        before = published.scores(new.rows[part])[:, theirs]
        moved = np.abs(before - new.scores[part][:, ours]).max(axis=1)
        drifted[part] = (moved >= DRIFT * SCORE_UNIT) | (before[:, 0] == NONE)
    return drifted


def _shown_otherwise(published: Published, new: Predictions) -> Mask:
    """(works,): whether readers see other predictions than these at present."""
    postings = {column: Postings.of(published.db, f"predicted.{column}") for column in new.problems}
    differs = np.zeros(published.size, bool)
    for (column, label), predicted in zip(new.labels, new.predicted.T, strict=True):
        differs[np.setxor1d(postings[column].rows_with(label), new.rows[predicted], assume_unique=True)] = True
    return differs[new.rows]


def _badly_supported(published: Published, new: Predictions, support: Integers) -> Integers:
    """The rows whose predictions name a label that is gone, or a work that no longer has the label."""
    has = np.zeros((len(new.labels) + 1, published.size + 1), bool)  # the last of each is for NONE
    for having, states in zip(
        has, (one for problem in new.problems.values() for one in problem.states.T), strict=False
    ):
        having[new.rows[states == PRESENT]] = having[NONE] = True
    return support[:, 0].compress(~has[support[:, 1:2], support[:, 2:]].all(axis=1))
