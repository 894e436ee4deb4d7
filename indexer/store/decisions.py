"""What people have said, as a log that only grows, and the labels that follow from it and the catalogue."""

import getpass
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import orjson

from indexer.store.database import Database, to_json
from indexer.store.settings import Settings
from mappings.fields import split_cell
from mappings.work import ByColumn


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


def follow_picture(db: Database, work_id: str, digest: str, same_picture: bool) -> int:
    """After a work's file has new content: hold its decisions if need be, and return how many that was."""
    held = 0
    if not same_picture:
        held = db.run("UPDATE decisions SET state = 'held' WHERE work = ? AND state = 'active'", work_id).rowcount
    db.run("UPDATE decisions SET state = 'active' WHERE work = ? AND state = 'held' AND digest = ?", work_id, digest)
    return held


class Labelling:
    """The catalogue's labels, as the active decisions amend them."""

    def __init__(self, db: Database, settings: Settings) -> None:
        self.settings = settings
        self._verdicts: dict[str, list[tuple[str, str, bool]]] = {}
        for decision in logged(db, "state = 'active' AND kind = 'label'"):
            said = decision.detail
            self._verdicts.setdefault(decision.work or "", []).append((said["column"], said["label"], said["present"]))

    def catalogued(self, column: str, typed: str) -> str:
        """The label that a value in a catalogue cell stands for."""
        return self.settings.label_column(column).spellings.get(typed, typed)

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
