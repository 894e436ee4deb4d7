"""What the indexing steps made from each picture, keyed by its content and stamped with the step's version."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np
import orjson

from indexer.store import arrays
from indexer.store.database import Arrays, Database, to_json
from indexer.store.snapshot import NONE, Snapshot

_ROWS_PER_COPY = 4096


@dataclass(frozen=True)
class Derived:
    """One step's result for one picture."""

    facts: Mapping[str, Any] = field(default_factory=dict)
    arrays: Arrays = field(default_factory=dict)
    thumbnail: bytes | None = None


def stamps(db: Database) -> dict[str, dict[str, Any]]:
    """By step: its `version`, the number of pictures it was `fitted_on`, its `arrays` and their length, `slots`."""
    return dict(db.get("steps", {}))


def restart(db: Database, step: str, version: str, model: Arrays | None = None, fitted_on: int = 0) -> None:
    """Forget all that a step made, and stamp what it makes from now on."""
    for name in stamps(db).get(step, {}).get("arrays", ()):
        arrays.discard(db, name)
    db.run("DELETE FROM derived WHERE step = ?", step)
    db.drop(f"slots/{step}")
    if model is not None:
        db.save(f"model/{step}", model)
    db.put("steps", {**stamps(db), step: {"version": version, "fitted_on": fitted_on, "arrays": [], "slots": 0}})


def model_of(db: Database, step: str) -> Arrays:
    return db.load(f"model/{step}", dict) or {}


def done(db: Database, step: str) -> set[str]:
    return set(orjson.loads(db.value("SELECT json_group_array(digest) FROM derived WHERE step = ?", step)))


def add(db: Database, step: str, results: Mapping[str, Derived]) -> None:
    if not results:
        return
    stamp, names = stamps(db)[step], list(next(iter(results.values())).arrays)
    for name in names:
        arrays.append(db, name, np.stack([result.arrays[name] for result in results.values()]))
    db.run_many(
        "INSERT OR REPLACE INTO derived VALUES (?, ?, ?, ?)",
        [(step, digest, slot, to_json(results[digest].facts)) for slot, digest in enumerate(results, stamp["slots"])],
    )
    db.run_many(
        "INSERT OR REPLACE INTO thumbnails VALUES (?, ?)",
        [(digest, result.thumbnail) for digest, result in results.items() if result.thumbnail],
    )
    db.put("steps", {**stamps(db), step: {**stamp, "arrays": names, "slots": stamp["slots"] + len(results)}})


def thumbnail(db: Database, digest: str) -> bytes:
    return bytes(db.value("SELECT jpeg FROM thumbnails WHERE digest = ?", digest))


def release(db: Database, digests: Iterable[str]) -> None:
    """Drop what was made from those of these pictures that no work shows.

    The pictures that decisions were made on keep their thumbnails, for review.
    """
    shown = "SELECT 1 FROM works WHERE digest = ? AND state != 'removed'"
    if unused := [digest for digest in digests if not db.value(shown, digest)]:
        db.run_many("DELETE FROM derived WHERE step = ? AND digest = ?", product(stamps(db), unused))
        undecided = "SELECT value FROM json_each(?) EXCEPT SELECT digest FROM decisions"
        db.run(f"DELETE FROM thumbnails WHERE digest IN ({undecided})", to_json(unused))


def tidy(db: Database) -> None:
    """Rewrite the arrays that are more than half released."""
    for step, stamp in stamps(db).items():
        if stamp["arrays"] and 2 * db.value("SELECT count(*) FROM derived WHERE step = ?", step) < stamp["slots"]:
            _compact(db, step)


def _compact(db: Database, step: str) -> None:
    stamp = stamps(db)[step]
    kept = db.run("SELECT digest, slot FROM derived WHERE step = ? ORDER BY slot", step).fetchall()
    old_slots = np.array([slot for _, slot in kept], np.int32)
    for name in stamp["arrays"]:
        old = arrays.mapped(db, name)
        arrays.discard(db, name)
        for start in range(0, len(kept) if old is not None else 0, _ROWS_PER_COPY):
            arrays.append(db, name, np.asarray(old)[old_slots[start : start + _ROWS_PER_COPY]])
    db.run_many(
        "UPDATE derived SET slot = ? WHERE step = ? AND digest = ?",
        [(slot, step, digest) for slot, (digest, _) in enumerate(kept)],
    )
    by_row = Snapshot(db).slots(step)
    db.save(f"slots/{step}", {"slots": np.where(by_row == NONE, NONE, old_slots.searchsorted(by_row)).astype(np.int32)})
    db.put("steps", {**stamps(db), step: {**stamp, "slots": len(kept)}})
