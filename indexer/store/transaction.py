"""A change to a collection. Whatever it records, the commit publishes, so readers never see half of it."""

import os
from dataclasses import asdict
from typing import Any

from indexer.store import arrays, predictions
from indexer.store.database import Database
from indexer.store.labelling import Labelling, Spellings
from indexer.store.publishing import publish
from indexer.store.settings import Settings
from indexer.store.snapshot import Fact, Snapshot

_SHAPE_EVERY_WORK = ("roles", "lists", "usual_names", "notations", "months", "models", "tiles")


class Transaction(Snapshot):
    """Its documents and facets are those from before the change."""

    def __init__(self, db: Database) -> None:
        super().__init__(db)
        self._before = self.labelling()

    def advance(self, fact: Fact) -> None:
        self._db.advance(fact)

    def note(self, fact: Fact, fingerprint: str) -> None:
        self._put(fact, fingerprint)

    def save_seen(self, stage: str, seen: object) -> None:
        self._put("stages", self._db.get("stages", {}) | {stage: seen})

    def save_findings(self, stage: str, findings: dict[str, Any]) -> None:
        self._put(f"findings/{stage}", findings)

    def save_people(self, people: dict[str, dict[str, str]]) -> None:
        self._put("people", people)

    def save_spellings(self, spellings: Spellings) -> None:
        self._put("spellings", spellings)

    def _put(self, key: str, value: object) -> None:
        if self._db.get(key) != value:  # an idle run writes nothing
            self._db.put(key, value)

    def save_settings(self, settings: Settings) -> None:
        before = self.stored_settings
        if settings == before:
            return
        self._db.put("settings", asdict(settings))
        self.stored_settings = settings
        vars(self).pop("settings", None)
        if any(getattr(before, name) != getattr(settings, name) for name in _SHAPE_EVERY_WORK):
            self.republish()
        elif sources := tuple(
            one + os.sep for one in {*before.sources} ^ {*settings.sources} if not os.path.isfile(one)
        ):
            works = self._db.run("SELECT row, path FROM works WHERE state != 'removed'")
            self._db.mark((row for row, path in works if path.startswith(sources)), ("work.folder",))

    def republish(self) -> None:
        self._db.mark(self._db.column("SELECT row FROM works WHERE state != 'removed'"))

    def repair(self, fitted_steps: set[str]) -> list[str]:
        """Forget the derived data that is damaged, so that it is made again, and return its names."""
        db, damaged = self._db, arrays.verify(self._db)
        for step, stamp in self.derived.stamps().items():
            if {*stamp.arrays} & {*damaged} or (step in fitted_steps and not self.derived.model(step)):
                self.derived.drop(step)
                damaged.append(step)
        if {*predictions.ARRAYS} & {*damaged}:
            self.predictions.save(None)
        if damaged:
            arrays.discard(db, *damaged)
        bare = "DELETE FROM derived WHERE step = 'picture' AND digest NOT IN (SELECT digest FROM thumbnails)"
        damaged += ["thumbnails"] * bool(db.run(bare).rowcount)
        counts = {len(self), len(self.facet("work.missing").rows)}
        counts |= {
            db.value(f"SELECT count(*) FROM {rows}") for rows in ("words_docsize", "works WHERE state != 'removed'")
        }
        placed = {
            step for step, stamp in self.derived.stamps().items() if stamp.arrays and self.uses(step) and len(self)
        }
        counts |= {-1 for _ in placed - {*db.blob_names("slots/")}}
        if len(counts) > 1 or db.value("SELECT count(*) FROM documents") < db.value("SELECT count(*) FROM works"):
            db.mark(db.column("SELECT row FROM works"))
            self.predictions.save(None)
            damaged.append("documents")
        if damaged:
            self.advance("repairs")
        return damaged

    def commit(self) -> None:
        db = self._db
        if (now := self.labelling()).basis != self._before.basis:
            self._mark_relabelled(self._before, now)
        whole = db.changed.pop((), set())
        publish(Snapshot(db), whole)
        for facets, rows in db.changed.items():
            publish(Snapshot(db), rows - whole, facets)
        if db.released:  # now that no published row points at those slots
            self.derived.compact()
        db.run("COMMIT")

    def _mark_relabelled(self, before: Labelling, now: Labelling) -> None:
        db, toggled = self._db, before.removed ^ now.removed
        db.mark(db.column("SELECT row FROM works WHERE state != 'removed' AND id IN (SELECT work FROM decisions)"))
        for column in before.settings.labels.keys() | now.settings.labels.keys():
            cells = self.facet(f"catalogue.{column}")
            same_cells = before.settings.separators.get(column) == now.settings.separators.get(column)
            for typed in cells.values:
                label = now.catalogued(column, typed)
                if not same_cells or before.catalogued(column, typed) != label or (column, label) in toggled:
                    db.mark(cells.rows_with(typed).tolist())
        db.advance("evidence")
