"""What people have said, as a log that only grows: labels, boxes, sets, notes, and verdicts on pairs of pictures.

A verdict on two works is logged once under each, so that it is held if either comes to show another picture.
"""

import getpass
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

import orjson

from indexer.errors import PrintroomError
from indexer.store.database import AMONG, Part, to_json
from mappings.work import Direction, Region, Relation

Json = Mapping[str, Any]

CATALOGUE = "the catalogue"  # the author of the renamings that an index run notices
NAMING = ("add", "rename", "respell", "remove")  # the kinds of decision that say what labels there are
_DERIVED = ("copy", "partial")  # the relations that have a direction unless it is denied
IN_DOCUMENTS = ("label", "set", "note")


@dataclass(frozen=True)
class Decision:
    """`held` marks one whose work now shows another picture: it has no effect until it is reviewed."""

    number: int
    batch: int  # decisions made together are undone together
    kind: str
    work: str | None
    digest: str | None
    detail: dict[str, Any]  # names as they were at the time
    who: str
    made: str
    state: str
    refs: dict[str, Any] = field(default_factory=dict)  # what those names stood for: see `labelling`
    undone: dict[str, str] | None = None  # `who` took it back, and when that was `made`


@dataclass(frozen=True)
class Verdict:
    """How the `query` stands to the `source`. The query is a work's id, or else the digest of a `photograph`."""

    batch: int
    relation: Relation
    source: str
    query: str | None
    photograph: str | None
    file: str | None  # the photograph's name
    region: Region | None  # of the query
    note: str
    who: str
    made: str
    direction: Direction

    @property
    def pair(self) -> tuple[str, ...]:
        return tuple(sorted([self.source, self.query or self.photograph or ""]))


class Photograph(NamedTuple):
    digest: str
    width: int  # of the original
    height: int
    jpeg: bytes


class Log(Part):
    def all(self) -> list[Decision]:
        return self._where("TRUE")

    def active(self, *kinds: str, rows: Sequence[int] | None = None) -> list[Decision]:
        if rows is None:
            return self._where(f"state = 'active' AND kind {AMONG}", to_json(kinds))
        works = f"work IN (SELECT id FROM works WHERE row {AMONG})"  # the plus keeps SQLite on the index of works
        return self._where(f"state = 'active' AND +kind {AMONG} AND {works}", to_json(kinds), to_json(rows))

    def _where(self, condition: str, *parameters: object) -> list[Decision]:
        found = self._db.run(f"SELECT * FROM decisions WHERE {condition} ORDER BY number", *parameters)
        return [
            Decision(number, batch, kind, work, digest, orjson.loads(detail), who, made, state, *_parsed(*later))
            for number, batch, kind, work, digest, detail, who, made, state, *later in found
        ]

    def batch(self, number: int) -> list[Decision]:
        return self._where("batch = ?", number)

    def latest(self, limit: int, offset: int = 0, work: str | None = None, who: str | None = None) -> list[int]:
        """Batches, the last first."""
        chosen = "coalesce(work = ?1, ?1 IS NULL) AND coalesce(who = ?2, TRUE)"
        query = f"SELECT batch FROM decisions WHERE {chosen} GROUP BY 1 ORDER BY max(number) DESC LIMIT ?3 OFFSET ?4"
        return self._db.column(query, work, who, limit, offset)

    def sets(self) -> dict[str, list[str]]:
        """By name, the ids in order. A work that is put `before` another moves there."""
        found: dict[str, dict[str, None]] = defaultdict(dict)
        for decision in self.active("set"):
            name, work, before = decision.detail["set"], str(decision.work), decision.detail["before"]
            if not decision.detail["present"]:
                found[name].pop(work, None)
            elif before in found[name] and before != work:
                order = [one for one in found[name] if one != work]
                order.insert(order.index(before), work)
                found[name] = dict.fromkeys(order)
            else:
                found[name].setdefault(work)
        return {name: list(members) for name, members in sorted(found.items()) if members}

    def counts(self) -> dict[str, int]:
        """Of people's decisions, by state."""
        return dict(self._db.run("SELECT state, count(*) FROM decisions WHERE who != ? GROUP BY state", CATALOGUE))

    def works(self) -> dict[str, dict[str, str]]:
        """The `id`, `file` and `digest` of each work that has decisions."""
        found = self._db.run("SELECT id, path, digest FROM works WHERE id IN (SELECT work FROM decisions)")
        return {work: {"id": work, "file": path, "digest": digest} for work, path, digest in found}

    def verdicts(self) -> list[Verdict]:
        """The latest active verdict on each query, source and region, oldest first. Of B→A and A→B, the later rules."""
        batches = defaultdict(list)
        for decision in self._where("kind = 'pair'"):
            batches[decision.batch].append(decision)
        latest: dict[object, Verdict] = {}
        for batch, halves in batches.items():
            said = halves[0].detail
            if all(half.state == "active" for half in halves) and said["source"] != said["query"]:
                said["region"] = said["region"] and tuple(said["region"])
                said["direction"] = said.get("direction") or (
                    "from-source" if said["relation"] in _DERIVED else "unknown"
                )
                verdict = Verdict(batch=batch, who=halves[0].who, made=halves[0].made, **said)
                latest[verdict.source, verdict.query or verdict.photograph, verdict.region] = verdict
        return sorted(latest.values(), key=lambda verdict: verdict.batch)

    def photographs(self, digest: str | None = None) -> Iterator[Photograph]:
        found = self._db.run("SELECT * FROM photographs WHERE digest = coalesce(?, digest) ORDER BY digest", digest)
        return map(Photograph._make, found)

    def kept_as(self, jpeg: bytes) -> Photograph | None:
        found = self._db.run("SELECT * FROM photographs WHERE length(jpeg) = length(?1) AND jpeg = ?1", jpeg).fetchone()
        return found and Photograph(*found)

    def keep_photograph(self, photograph: Photograph) -> None:
        self._db.run("INSERT OR IGNORE INTO photographs VALUES (?, ?, ?, ?)", *photograph)

    def new_batch(self) -> int:
        return self._db.advance("batch")

    def record(self, kind: str, entries: Iterable[tuple[str | None, Json, Json]], who: str | None) -> int:
        """Log each work id, detail and refs as one batch, and return its number."""
        batch, made, who = self.new_batch(), _now(), who or login()
        rows = [(batch, kind, work, to_json(detail), who, made, to_json(refs)) for work, detail, refs in entries]
        self._db.run_many(
            "INSERT INTO decisions (batch, kind, work, digest, detail, who, made, refs)"
            " VALUES (?1, ?2, ?3, (SELECT digest FROM works WHERE id = ?3), ?4, ?5, ?6, ?7)",
            rows,
        )
        self._changed((kind, row[2]) for row in rows)
        return batch

    def rewrite(self, log: Sequence[Decision]) -> None:
        """Number the log afresh, when others' decisions are merged in. `log` has every decision that was in it."""
        fields = (vars(one) | {key: to_json(vars(one)[key]) for key in ("detail", "refs", "undone")} for one in log)
        rows = [[*(one | {"number": number}).values()] for number, one in enumerate(fields, 1)]
        known = set(map(_essence, self.all()))
        self._db.run_many("INSERT OR REPLACE INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        self._mark((one.kind, one.work) for one in log)
        self._revise([(one.kind, one.work) for one in log if _essence(one) not in known])

    def revised_since(self, moment: datetime) -> set[str]:
        time = moment.astimezone(UTC).isoformat(timespec="seconds")
        return set(self._db.column("SELECT work FROM revised WHERE time >= ?", time))

    def undo(self, batch: int | None, *kinds: str, who: str | None = None) -> list[Decision]:
        """Take back a batch of one of these kinds, by default a person's latest. Its decisions stay in the log."""
        open_to_undo = f"state != 'undone' AND kind {AMONG}"
        latest = f"SELECT batch FROM decisions WHERE {open_to_undo} AND who != ? ORDER BY number DESC LIMIT 1"
        batch = batch or self._db.value(latest, to_json(kinds), CATALOGUE)
        if not (undone := self._where(f"{open_to_undo} AND batch = ?", to_json(kinds), batch)):
            raise PrintroomError("There is nothing to undo: it may have been taken back already. See the history.")
        self._restate("undone", "batch = ?", batch)
        self._db.run(
            "UPDATE decisions SET undone = ? WHERE batch = ?", to_json({"who": who or login(), "made": _now()}), batch
        )
        return undone

    def hold(self, work_id: str) -> int:
        return self._restate("held", "work = ? AND state = 'active'", work_id)

    def release(self, work_id: str, digest: str | None = None) -> int:
        """Let a work's held decisions stand: all of them, or those that were made on this picture."""
        return self._restate("active", "work = ? AND state = 'held' AND digest IS coalesce(?, digest)", work_id, digest)

    def _restate(self, state: str, condition: str, *parameters: object) -> int:
        update = f"UPDATE decisions SET state = ? WHERE {condition} RETURNING kind, work"
        if changed := self._db.run(update, state, *parameters).fetchall():
            self._changed(changed)
        return len(changed)

    def _changed(self, kinds_and_works: Iterable[tuple[str, str | None]]) -> None:
        self._mark(changes := list(kinds_and_works))
        self._revise(changes)

    def _revise(self, kinds_and_works: Sequence[tuple[str, str | None]]) -> None:
        now = _now()
        self._db.run_many(
            "REPLACE INTO revised VALUES (?, ?)", [(work, now) for kind, work in kinds_and_works if kind == "label"]
        )
        if any(
            kind in ("rename", "remove") for kind, _ in kinds_and_works
        ):  # any decided label may now have another name
            self._db.run("UPDATE revised SET time = ?", now)

    def _mark(self, kinds_and_works: Iterable[tuple[str, str | None]]) -> None:
        works = to_json([work for kind, work in kinds_and_works if kind in IN_DOCUMENTS])
        self._db.advance("decided")
        self._db.mark(self._db.column(f"SELECT row FROM works WHERE state != 'removed' AND id {AMONG}", works))


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _essence(one: Decision) -> tuple[object, ...]:
    return one.kind, one.work, one.who, one.made, one.state, to_json(one.detail)


def _parsed(refs: str | None = None, undone: str | None = None) -> tuple[Any, Any]:
    return orjson.loads(refs or "{}"), orjson.loads(undone or "null")  # format 1 has neither


def login() -> str:
    try:
        return getpass.getuser()
    except KeyError, OSError:  # a container may run under a number that has no name
        return f"user {os.getuid()}"
