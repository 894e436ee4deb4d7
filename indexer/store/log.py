"""What people have said, as a log that only grows: decisions on labels, and verdicts on pairs of pictures.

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
from mappings.work import Region, Relation

Json = Mapping[str, Any]

CATALOGUE = "the catalogue"  # the author of the renamings that an index run notices
NAMING = ("add", "rename", "respell")  # the kinds of decision that say what labels there are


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
            Decision(number, batch, kind, work, digest, orjson.loads(detail), who, made, state, _parsed(*refs))
            for number, batch, kind, work, digest, detail, who, made, state, *refs in found
        ]

    def counts(self) -> dict[str, int]:
        """Of people's decisions, by state."""
        return dict(self._db.run("SELECT state, count(*) FROM decisions WHERE who != ? GROUP BY state", CATALOGUE))

    def works(self) -> dict[str, dict[str, str]]:
        """The `id`, `file` and `digest` of each work that has decisions."""
        found = self._db.run("SELECT id, path, digest FROM works WHERE id IN (SELECT work FROM decisions)")
        return {work: {"id": work, "file": path, "digest": digest} for work, path, digest in found}

    def verdicts(self) -> list[Verdict]:
        """The latest active verdict on each pair and region, oldest first."""
        batches = defaultdict(list)
        for decision in self._where("kind = 'pair'"):
            batches[decision.batch].append(decision)
        latest: dict[object, Verdict] = {}
        for batch, halves in batches.items():
            said = halves[0].detail
            if all(half.state == "active" for half in halves) and said["source"] != said["query"]:
                said["region"] = said["region"] and tuple(said["region"])
                verdict = Verdict(batch=batch, who=halves[0].who, made=halves[0].made, **said)
                latest[verdict.pair, verdict.region] = verdict
        return sorted(latest.values(), key=lambda verdict: verdict.batch)

    def photographs(self, digest: str | None = None) -> Iterator[Photograph]:
        found = self._db.run("SELECT * FROM photographs WHERE digest = coalesce(?, digest) ORDER BY digest", digest)
        return map(Photograph._make, found)

    def keep_photograph(self, photograph: Photograph) -> None:
        self._db.run("INSERT OR IGNORE INTO photographs VALUES (?, ?, ?, ?)", *photograph)

    def new_batch(self) -> int:
        return self._db.advance("batch")

    def record(self, kind: str, entries: Iterable[tuple[str | None, Json, Json]], who: str | None) -> int:
        """Log each work id, detail and refs as one batch, and return its number."""
        batch, made, who = self.new_batch(), _now(), who or _login()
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
        fields = (vars(one) | {"detail": to_json(one.detail), "refs": to_json(one.refs)} for one in log)
        rows = [[*(one | {"number": number}).values()] for number, one in enumerate(fields, 1)]
        known = set(map(_essence, self.all()))
        self._db.run_many("INSERT OR REPLACE INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        self._mark((one.kind, one.work) for one in log)
        self._revise([(one.kind, one.work) for one in log if _essence(one) not in known])

    def revised_since(self, moment: datetime) -> set[str]:
        time = moment.astimezone(UTC).isoformat(timespec="seconds")
        return set(self._db.column("SELECT work FROM revised WHERE time >= ?", time))

    def undo(self, batch: int | None, *kinds: str) -> list[Decision]:
        """Take back a batch of one of these kinds, by default a person's latest. Its decisions stay in the log."""
        open_to_undo = f"state != 'undone' AND kind {AMONG}"
        latest = f"SELECT batch FROM decisions WHERE {open_to_undo} AND who != ? ORDER BY number DESC LIMIT 1"
        batch = batch or self._db.value(latest, to_json(kinds), CATALOGUE)
        if not (undone := self._where(f"{open_to_undo} AND batch = ?", to_json(kinds), batch)):
            raise PrintroomError("There is nothing to undo. `printroom label history` lists the decisions.")
        self._restate("undone", "batch = ?", batch)
        return undone

    def hold(self, work_id: str) -> int:
        return self._restate("held", "work = ? AND state = 'active'", work_id)

    def release(self, work_id: str, digest: str | None = None) -> int:
        """Let a work's held decisions stand: all of them, or those that were made on this picture."""
        return self._restate("active", "work = ? AND state = 'held' AND digest IS coalesce(?, digest)", work_id, digest)

    def _restate(self, state: str, condition: str, *parameters: object) -> int:
        update = f"UPDATE decisions SET state = ? WHERE {condition} RETURNING kind, work"
        self._changed(changed := self._db.run(update, state, *parameters).fetchall())
        return len(changed)

    def _changed(self, kinds_and_works: Iterable[tuple[str, str | None]]) -> None:
        self._mark(changes := list(kinds_and_works))
        self._revise(changes)

    def _revise(self, kinds_and_works: Sequence[tuple[str, str | None]]) -> None:
        now = _now()
        self._db.run_many(
            "REPLACE INTO revised VALUES (?, ?)", [(work, now) for kind, work in kinds_and_works if kind == "label"]
        )
        if any(kind == "rename" for kind, _ in kinds_and_works):  # any decided label may now have another name
            self._db.run("UPDATE revised SET time = ?", now)

    def _mark(self, kinds_and_works: Iterable[tuple[str, str | None]]) -> None:
        works = to_json([work for kind, work in kinds_and_works if kind == "label"])
        self._db.mark(self._db.column(f"SELECT row FROM works WHERE state != 'removed' AND id {AMONG}", works))


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _essence(one: Decision) -> tuple[object, ...]:
    return one.kind, one.work, one.who, one.made, one.state, to_json(one.detail)


def _parsed(refs: str | None = None) -> dict[str, Any]:
    return dict(orjson.loads(refs or "{}"))  # format 1 has none


def _login() -> str:
    try:
        return getpass.getuser()
    except KeyError, OSError:  # a container may run under a number that has no name
        return f"user {os.getuid()}"
