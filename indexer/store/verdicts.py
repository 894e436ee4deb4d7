"""A scholar's verdicts on pairs of pictures, kept among the decisions.

A verdict on two works is logged once under each, so that it is held if either comes to show another picture.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

from indexer.store import decisions
from indexer.store.database import Database

Relation = Literal["same-plate", "copy", "partial", "unrelated"]
Region = tuple[int, int, int, int]  # x, y, width, height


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


def standing(db: Database) -> list[Verdict]:
    """The latest active verdict on each pair and region, oldest first."""
    batches = defaultdict(list)
    for decision in decisions.logged(db, "kind = 'pair'"):
        batches[decision.batch].append(decision)
    latest: dict[object, Verdict] = {}
    for batch, halves in batches.items():
        if all(half.state == "active" for half in halves):
            said = dict(halves[0].detail)
            said["region"] = said["region"] and tuple(said["region"])
            verdict = Verdict(batch=batch, who=halves[0].who, made=halves[0].made, **said)
            latest[verdict.pair, verdict.region] = verdict
    return sorted(latest.values(), key=lambda verdict: verdict.batch)


def between_works(db: Database) -> dict[tuple[str, ...], Relation]:
    """By pair of ids, in order: the verdicts on whole works, which families must obey."""
    return {verdict.pair: verdict.relation for verdict in standing(db) if verdict.query and not verdict.region}
