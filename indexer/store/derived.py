"""What the indexing steps made from each picture, keyed by its content and stamped with the step's version.

A step that is done again writes a draft, named with a plus, which takes its place only when it is whole.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import orjson

from indexer.reading.pictures import parts
from indexer.reading.pictures.indexed import IndexedPicture
from indexer.store import arrays
from indexer.store.database import AMONG, NONE, Part, to_json
from mappings.arrays import Arrays

DRAFT = "+"
_ROWS_PER_COPY = 4096


@dataclass(frozen=True)
class Derived:
    """One step's result for one picture."""

    facts: Mapping[str, Any] = field(default_factory=dict)
    arrays: Arrays = field(default_factory=dict)
    thumbnail: bytes | None = None


class Stamp(NamedTuple):
    version: str
    fitted_on: int = 0  # pictures in the collection at the time
    refits: int = 0  # that had been asked for by then
    arrays: tuple[str, ...] = ()
    slots: int = 0  # the length of each of those


class DerivedData(Part):
    def stamps(self) -> dict[str, Stamp]:
        return {step: Stamp(**stamp) for step, stamp in self._db.get("steps", {}).items()}

    def _stamp(self, step: str, stamp: Stamp | None) -> None:
        stamps = self.stamps() | {step: stamp}
        self._db.put("steps", {name: one._asdict() for name, one in stamps.items() if one})

    def model(self, step: str) -> Arrays:
        return self._db.load(f"model/{step}", dict) or {}

    def model_ids(self) -> tuple[int, ...]:
        """They change when a model is fitted anew."""
        return tuple(self._db.column("SELECT stamp FROM blobs WHERE name GLOB 'model/*'"))

    def done(self, step: str) -> set[str]:
        return set(orjson.loads(self._db.value("SELECT json_group_array(digest) FROM derived WHERE step = ?", step)))

    def facts(self, step: str, digest: str) -> dict[str, Any]:
        stored = self._db.value("SELECT facts FROM derived WHERE step = ? AND digest = ?", step, digest)
        return dict(orjson.loads(stored or "{}"))

    def thumbnail(self, digest: str) -> bytes:
        """Empty if there is none."""
        return bytes(self._db.value("SELECT jpeg FROM thumbnails WHERE digest = ?", digest) or b"")

    def picture(self, digest: str, path: str) -> IndexedPicture:
        part = parts.Part.of(path)
        found = self._db.run("SELECT size, modified, digest FROM files WHERE path = ?", part.whole).fetchone()
        stat = found[:2] if found and parts.region_digest(found[2], part.region) == digest else None
        return IndexedPicture(path, digest, stat, self.thumbnail(digest), self.facts("picture", digest))

    def unreadable(self) -> dict[str, str]:
        """Causes by digest."""
        return dict(self._db.run("SELECT * FROM unreadable"))

    def save_unreadable(self, causes: Mapping[str, str]) -> None:
        self._db.run("DELETE FROM unreadable")
        self._db.run_many("INSERT INTO unreadable VALUES (?, ?)", causes.items())

    def begin(self, step: str, stamp: Stamp, model: Arrays | None = None) -> str:
        """Start a step from nothing, and return the name to `add` its results under."""
        name = step + DRAFT * (step in self.stamps())
        self.drop(name)
        if model is not None:
            self._db.save(f"model/{name}", model)
        self._stamp(name, stamp)
        return name

    def add(self, name: str, results: Mapping[str, Derived]) -> None:
        db, stamp, parts = self._db, self.stamps()[name], tuple(next(iter(results.values())).arrays)
        draft = DRAFT * name.endswith(DRAFT)
        for part in parts:
            arrays.append(db, part + draft, np.stack([result.arrays[part] for result in results.values()]))
        db.run_many(
            "INSERT OR REPLACE INTO derived VALUES (?, ?, ?, ?)",
            [(name, digest, slot, to_json(results[digest].facts)) for slot, digest in enumerate(results, stamp.slots)],
        )
        db.run_many(
            "INSERT OR REPLACE INTO thumbnails VALUES (?, ?)",
            [(digest, result.thumbnail) for digest, result in results.items() if result.thumbnail],
        )
        self._stamp(
            name, stamp._replace(arrays=tuple(part + draft for part in parts), slots=stamp.slots + len(results))
        )
        if not draft:
            db.mark(
                db.column(f"SELECT row FROM works WHERE state != 'removed' AND digest {AMONG}", to_json([*results]))
            )

    def promote(self, draft: str) -> None:
        db, step, stamp = self._db, draft.removesuffix(DRAFT), self.stamps()[draft]
        self.drop(step)
        db.run("UPDATE derived SET step = ? WHERE step = ?", step, draft)
        db.run("UPDATE blobs SET name = ? WHERE name = ?", f"model/{step}", f"model/{draft}")
        names = {name: name.removesuffix(DRAFT) for name in stamp.arrays}
        db.put("arrays", {names.get(name, name): header for name, header in db.get("arrays", {}).items()})
        self._stamp(step, stamp._replace(arrays=tuple(names.values())))
        self._stamp(draft, None)

    def drop(self, name: str) -> None:
        if stamp := self.stamps().get(name):
            arrays.discard(self._db, *stamp.arrays)
            self._db.run("DELETE FROM derived WHERE step = ?", name)
            self._db.drop(f"slots/{name}", f"model/{name}")
            self._stamp(name, None)
            if not name.endswith(DRAFT):
                self._db.mark(self._db.column("SELECT row FROM works WHERE state != 'removed'"))

    def release(self, digests: Iterable[str]) -> None:
        """Drop what was made from those of these pictures that no work shows or is about to show.

        The pictures that decisions were made on keep their thumbnails, for review.
        """
        db = self._db
        shown = """SELECT 1 FROM works WHERE digest = ?1 AND state != 'removed'
            UNION ALL SELECT 1 FROM arrivals WHERE digest = ?1"""
        if unused := [digest for digest in digests if not db.value(shown, digest)]:
            db.released = True
            db.run_many("DELETE FROM derived WHERE step = ? AND digest = ?", product(self.stamps(), unused))
            undecided = "SELECT value FROM json_each(?) EXCEPT SELECT digest FROM decisions"
            db.run(f"DELETE FROM thumbnails WHERE digest IN ({undecided})", to_json(unused))

    def compact(self) -> None:
        """Rewrite the arrays that are more than half released."""
        db = self._db
        for step, stamp in self.stamps().items():
            if not stamp.arrays or 2 * db.value("SELECT count(*) FROM derived WHERE step = ?", step) >= stamp.slots:
                continue
            stored = {name: array for name in stamp.arrays if (array := arrays.mapped(db, name)) is not None}
            if len(stored) < len(stamp.arrays):  # it awaits repair
                continue
            kept = db.run("SELECT digest, slot FROM derived WHERE step = ? ORDER BY slot", step).fetchall()
            old_slots = np.array([slot for _, slot in kept], np.int32)
            arrays.discard(db, *stored)
            for name, start in product(stored, range(0, len(kept), _ROWS_PER_COPY)):
                arrays.append(db, name, stored[name][old_slots[start : start + _ROWS_PER_COPY]])
            db.run_many(
                "UPDATE derived SET slot = ? WHERE step = ? AND digest = ?",
                [(slot, step, digest) for slot, (digest, _) in enumerate(kept)],
            )
            if (by_row := db.load(f"slots/{step}", lambda stored: stored["slots"])) is not None:
                slots = np.where(by_row == NONE, NONE, old_slots.searchsorted(by_row))
                db.save(f"slots/{step}", {"slots": slots.astype(np.int32)})
            self._stamp(step, stamp._replace(slots=len(kept)))
