"""What people have said, as a log that only grows, and the labels that follow from it and the catalogue."""

import getpass
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

import orjson

from indexer.errors import PrintroomError
from indexer.store.database import Database, to_json
from indexer.store.settings import Settings
from mappings.fields import split_cell
from mappings.work import ByColumn

# The plus keeps SQLite on the index of works.
_LABELS_OF_ROWS = "+kind = 'label' AND work IN (SELECT id FROM works WHERE row IN (SELECT value FROM json_each(?)))"


@dataclass(frozen=True)
class Decision:
    """`held` marks one whose work now shows another picture: it has no effect until it is reviewed."""

    number: int
    batch: int  # decisions made together are undone together
    kind: str
    work: str | None
    digest: str | None
    detail: dict[str, Any]
    who: str
    made: str
    state: str


@dataclass(frozen=True)
class Recorded:
    batch: int  # what `undo` takes
    count: int
    followed: bool  # False if predictions and families have yet to follow, as when an index run is under way


def record(db: Database, kind: str, entries: Iterable[tuple[str | None, Mapping[str, Any]]], who: str | None) -> int:
    """Log (work id, detail) pairs as one batch, and return its number."""
    batch, made = db.advance("batch"), datetime.now(UTC).isoformat(timespec="seconds")
    who = who or getpass.getuser()
    db.run_many(
        "INSERT INTO decisions (batch, kind, work, digest, detail, who, made)"
        " VALUES (?1, ?2, ?3, (SELECT digest FROM works WHERE id = ?3), ?4, ?5, ?6)",
        [(batch, kind, work, to_json(detail), who, made) for work, detail in entries],
    )
    return batch


def logged(db: Database, condition: str = "state = 'active'", *parameters: object) -> list[Decision]:
    found = db.run(f"SELECT * FROM decisions WHERE {condition} ORDER BY number", *parameters)
    return [
        Decision(number, batch, kind, work, digest, orjson.loads(detail), who, made, state)
        for number, batch, kind, work, digest, detail, who, made, state in found
    ]


def rewrite(db: Database, log: Iterable[Decision]) -> None:
    """Number the log afresh, when others' decisions are merged in. `log` has every decision that was in it."""
    db.run_many(
        "INSERT OR REPLACE INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [
            (number, one.batch, one.kind, one.work, one.digest, to_json(one.detail), one.who, one.made, one.state)
            for number, one in enumerate(log, 1)
        ],
    )


def undo(db: Database, batch: int | None, kinds: tuple[str, ...]) -> list[Decision]:
    """Take back a batch of one of these kinds, by default the latest. Its decisions stay in the log."""
    open_to_undo = "state != 'undone' AND kind IN (SELECT value FROM json_each(?))"
    latest = f"SELECT batch FROM decisions WHERE {open_to_undo} ORDER BY number DESC LIMIT 1"
    batch = batch or db.value(latest, to_json(kinds))
    undone = logged(db, f"{open_to_undo} AND batch = ?", to_json(kinds), batch)
    if not undone:
        raise PrintroomError("There is nothing to undo. `printroom label history` lists the decisions.")
    db.run("UPDATE decisions SET state = 'undone' WHERE batch = ?", batch)
    return undone


def follow_picture(db: Database, work_id: str, digest: str, same_picture: bool) -> int:
    """After a work's file has new content: hold its decisions if need be, and return how many that was."""
    held = 0
    if not same_picture:
        held = db.run("UPDATE decisions SET state = 'held' WHERE work = ? AND state = 'active'", work_id).rowcount
    db.run("UPDATE decisions SET state = 'active' WHERE work = ? AND state = 'held' AND digest = ?", work_id, digest)
    return held


class Labelling:
    """The catalogue's labels, as the active decisions amend them.

    Their details: `label` has column, label and present; `add` has column, label and description; `rename` has
    column, label and to. A renaming applies to the catalogue, and to the decisions made before it.
    """

    def __init__(self, db: Database, settings: Settings, rows: Sequence[int] | None = None) -> None:
        """Given `rows`, only the decisions on those works are read."""
        self._db, self._rows, self.settings = db, rows, settings
        self._renamings = logged(db, "state = 'active' AND kind = 'rename'")
        self._descriptions: dict[tuple[str, str], str | None] = {}
        for decision in logged(db, "state = 'active' AND kind = 'add'"):
            label = self._label_of(decision)
            self._descriptions[label] = decision.detail["description"] or self._descriptions.get(label)

    @cached_property
    def _verdicts(self) -> dict[str, list[tuple[str, str, bool]]]:
        which, *rows = ("kind = 'label'",) if self._rows is None else (_LABELS_OF_ROWS, to_json(self._rows))
        verdicts: dict[str, list[tuple[str, str, bool]]] = {}
        for decision in logged(self._db, f"state = 'active' AND {which}", *rows):
            verdicts.setdefault(str(decision.work), []).append((*self._label_of(decision), decision.detail["present"]))
        return verdicts

    def _label_of(self, decision: Decision) -> tuple[str, str]:
        column = decision.detail["column"]
        return column, self._renamed(column, decision.detail["label"], decision.number)

    def catalogued(self, column: str, typed: str) -> str:
        """The label that a value in a catalogue cell stands for."""
        return self._renamed(column, self.settings.label_column(column).spellings.get(typed, typed))

    def added(self, column: str) -> list[str]:
        return [label for its_column, label in self._descriptions if its_column == column]

    def description(self, column: str, label: str) -> str:
        """What the label looks like, in words: its name, unless it was given a description."""
        return self._descriptions.get((column, label)) or label

    def confirmed_works(self, column: str) -> list[str]:
        """The works whose latest word on some label of this column is a confirmation."""
        return [work for work in self._verdicts if column in self.of(work, {})[0]]

    def _renamed(self, column: str, label: str, since: int = 0) -> str:
        for renaming in self._renamings:
            if renaming.number > since and (renaming.detail["column"], renaming.detail["label"]) == (column, label):
                label = renaming.detail["to"]
        return label

    def of(self, work_id: str, catalogue: Mapping[str, str]) -> tuple[ByColumn, ByColumn]:
        """A work's labels and its rejected labels."""
        known: dict[str, dict[str, bool]] = {
            column: {
                self.catalogued(column, typed): True for typed in split_cell(catalogue[column], options.separators)
            }
            for column, options in self.settings.labels.items()
            if column in catalogue
        }
        for column, label, present in self._verdicts.get(work_id, ()):
            said = known.get(column, {})
            if present and self.settings.label_column(column).one_of:
                said = {other: False for other, was_present in said.items() if not was_present}
            known[column] = {**said, label: present}

        def those(wanted: bool) -> ByColumn:
            found = {column: [label for label in said if said[label] == wanted] for column, said in known.items()}
            return {column: labels for column, labels in found.items() if labels}

        return those(True), those(False)
