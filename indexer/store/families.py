"""The comparisons between pictures, and the plates and families that rest on them."""

from collections.abc import Iterable, Mapping

import numpy as np
import orjson

from indexer.matching.families.strength import USUAL, Measures
from indexer.store.database import AMONG, Part, to_json
from mappings.arrays import Arrays, Floats, Integers

KEY_DIGITS = 15  # a picture is known by as many digits of its digest as fit SQLite's integers
Membership = tuple[str | None, str]  # plate and family
Pair = tuple[int, int]  # of keys, the lower first
_COMPARISON = np.dtype(
    [("first", "i8"), ("second", "i8"), ("evidence", "f4"), ("lines", "f4"), ("cover", "f4"), ("mirrored", "?")]
)


class Families(Part):
    def keys(self, size: int) -> Integers:
        """By row."""
        listed = "SELECT json_group_array(row), group_concat(substr(digest, 1, 16), '') FROM works"
        rows, digests = self._db.run(listed).fetchone()
        keys = np.zeros(size, np.int64)
        keys[orjson.loads(rows)] = np.frombuffer(bytes.fromhex(digests or ""), ">u8") >> 4 * (16 - KEY_DIGITS)
        return keys

    def keys_of(self, rows: Integers) -> Integers:
        asked = "SELECT digest FROM json_each(?) AS asked CROSS JOIN works ON row = asked.value"
        return np.array(
            [int(digest[:KEY_DIGITS], 16) for digest in self._db.column(asked, to_json(rows.tolist()))], np.int64
        )

    def neighbourhood(self, method: str) -> Arrays | None:
        """What the pairs were chosen from, if they were compared by this method."""
        return self._db.load("neighbourhood", dict) if self._db.get("compared") == method else None

    def choose(self, method: str, neighbourhood: Arrays, dropped: Integers, added: Integers) -> None:
        db = self._db
        if self.neighbourhood(method) is None:
            db.run("DELETE FROM comparisons")
            db.run("DELETE FROM traced")
            db.drop("islands")
        db.run_many("DELETE FROM comparisons WHERE first = ? AND second = ?", map(np.ndarray.tolist, dropped))
        db.run_many("INSERT OR IGNORE INTO comparisons (first, second) VALUES (?, ?)", map(np.ndarray.tolist, added))
        db.save("neighbourhood", neighbourhood)
        db.put("compared", method)

    def waiting(self) -> Integers:
        """(pairs, 2): those not yet compared."""
        return np.fromiter(self._db.run("SELECT first, second FROM comparisons WHERE evidence IS NULL"), (np.int64, 2))

    def comparisons(self) -> np.ndarray:
        """All but their fits, in the order of their keys."""
        listed = f"SELECT {', '.join(_COMPARISON.names or ())} FROM comparisons WHERE evidence NOT NULL"
        return np.fromiter(self._db.run(listed), _COMPARISON)

    def measures(self, first: int, second: int) -> Measures | None:
        asked = "SELECT evidence, lines, cover, fit FROM comparisons WHERE first = ? AND second = ? AND fit NOT NULL"
        found = self._db.run(asked, first, second).fetchone()
        return found and Measures(
            found[0], found[1], found[2], np.append(np.frombuffer(found[3], np.float32), [0, 0, 1]).reshape(3, 3)
        )

    def save_comparisons(self, comparisons: Mapping[Pair, Measures]) -> None:
        rows = (
            (*pair, *one[:3], one.mirrored, one.fit[:2].astype(np.float32).tobytes())
            for pair, one in comparisons.items()
        )
        self._db.run_many("REPLACE INTO comparisons VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    def traced(self, first: int, second: int) -> bytes | None:
        found: bytes | None = self._db.value("SELECT found FROM traced WHERE first = ? AND second = ?", first, second)
        return found

    def save_traced(self, found: Mapping[Pair, bytes]) -> None:
        self._db.run_many("REPLACE INTO traced VALUES (?, ?, ?)", ((*pair, one) for pair, one in found.items()))

    def yardsticks(self, keys: Integers) -> Floats:
        stored = self._db.load("yardsticks", dict)
        if not stored or not len(stored["keys"]):
            return np.full(len(keys), USUAL)
        places = stored["keys"].searchsorted(keys).clip(max=len(stored["keys"]) - 1)
        return np.where(stored["keys"][places] == keys, stored["values"][places], USUAL)

    def save_yardsticks(self, keys: Integers, values: Floats) -> None:
        self._db.save("yardsticks", {"keys": keys, "values": values})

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
