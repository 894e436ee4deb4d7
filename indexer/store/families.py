"""The comparisons between pictures, and the plates and families that rest on them."""

from collections.abc import Iterable, Mapping

import numpy as np
import orjson

from indexer.store.database import AMONG, Part, to_json
from mappings.arrays import Arrays, Integers

KEY_DIGITS = 15  # a picture is known by as many digits of its digest as fit SQLite's integers
Membership = tuple[str | None, str]  # plate and family
Comparison = tuple[int, int, float, float]  # two keys, and their strengths as one plate and as one family


class Families(Part):
    def keys(self, size: int) -> Integers:
        """By row."""
        listed = "SELECT json_group_array(row), group_concat(substr(digest, 1, 16), '') FROM works"
        rows, digests = self._db.run(listed).fetchone()
        keys = np.zeros(size, np.int64)
        keys[orjson.loads(rows)] = np.frombuffer(bytes.fromhex(digests or ""), ">u8") >> 4 * (16 - KEY_DIGITS)
        return keys

    def neighbourhood(self, method: str) -> Arrays | None:
        """What the pairs were chosen from, if they were compared by this method."""
        return self._db.load("neighbourhood", dict) if self._db.get("compared") == method else None

    def choose(self, method: str, neighbourhood: Arrays, dropped: Integers, added: Integers) -> None:
        db = self._db
        if self.neighbourhood(method) is None:
            db.run("DELETE FROM comparisons")
            db.drop("islands")
        db.run_many("DELETE FROM comparisons WHERE first = ? AND second = ?", map(np.ndarray.tolist, dropped))
        db.run_many("INSERT OR IGNORE INTO comparisons (first, second) VALUES (?, ?)", map(np.ndarray.tolist, added))
        db.save("neighbourhood", neighbourhood)
        db.put("compared", method)

    def pairs(self, least: float | None) -> Integers:
        """(pairs, 2): those at least this strong as a family or, given None, those not yet compared."""
        found = self._db.run("SELECT first, second FROM comparisons WHERE family >= ?1 OR family IS ?1", least)
        return np.fromiter(found, (np.int64, 2))

    def comparisons(self, keys: Integers) -> Iterable[Comparison]:
        """Among these pictures. The plus keeps SQLite from trying every pair."""
        between = f"SELECT * FROM comparisons WHERE first {AMONG} AND +second {AMONG} ORDER BY first, second"
        return self._db.run(between, to_json(keys), to_json(keys))

    def save_comparisons(self, comparisons: Iterable[Comparison]) -> None:
        self._db.run_many("INSERT OR REPLACE INTO comparisons VALUES (?, ?, ?, ?)", comparisons)

    def members(self) -> dict[int, Membership]:
        return {row: (plate, family) for row, plate, family in self._db.run("SELECT * FROM families")}

    def islands(self) -> set[int]:
        """The fingerprints of the sets of works that were grouped last time."""
        return set(self._db.load("islands", lambda stored: stored["fingerprints"].tolist()) or ())

    def save(self, members: Mapping[int, Membership], islands: Iterable[int]) -> None:
        db, before = self._db, self.members()
        changed = [row for row in before.keys() | members.keys() if before.get(row) != members.get(row)]
        db.run(f"DELETE FROM families WHERE row {AMONG}", to_json(changed))
        db.run_many(
            "INSERT INTO families VALUES (?, ?, ?)", [(row, *members[row]) for row in changed if row in members]
        )
        db.save("islands", {"fingerprints": np.array(islands, np.int64)})
        live = db.column(f"SELECT row FROM works WHERE state != 'removed' AND row {AMONG}", to_json(changed))
        db.mark(live, ("work.plate", "work.family"))
