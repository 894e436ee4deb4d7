"""What joins two works, and which came first."""

from dataclasses import dataclass
from typing import Literal

from indexer.store.log import Verdict
from mappings.text import name_key
from mappings.work import Region, Work, closed

Basis = Literal["verdict", "after", "dates"]


@dataclass(frozen=True)
class Edge:
    """With a `basis`, the `target` follows the `source`. Without, nothing settles which came first."""

    source: str
    target: str
    relation: str  # a verdict's, or as measured: same-plate, copy or partial
    basis: Basis | None
    score: float
    mirrored: bool
    source_region: Region
    target_region: Region
    verdict: bool  # whether a person has judged the pair


@dataclass(frozen=True)
class Chain:
    """Works that edges connect, the earliest first."""

    works: list[Work]
    edges: list[Edge]


def direction(one: Work, other: Work, relation: str, verdict: Verdict | None) -> tuple[Basis, Work] | None:
    """What settles it, and the work that the other follows."""
    if verdict and verdict.direction != "unknown":
        earlier = verdict.source if verdict.direction == "from-source" else verdict.query
        return "verdict", one if earlier == one.id else other
    if relation in ("same-plate", "common-model"):
        return None
    tests: tuple[tuple[Basis, bool, bool], ...] = (
        ("after", _is_after(other, one), _is_after(one, other)),
        ("dates", _is_later(other, one), _is_later(one, other)),
    )
    return next(((basis, one if forward else other) for basis, forward, backward in tests if forward != backward), None)


def _is_after(work: Work, model: Work) -> bool:
    """ "After Rubens" follows "Peter Paul Rubens"."""

    def names(one: Work, qualifier: str | None) -> list[set[str]]:
        return [set(name_key(f"{maker['name']}")) for maker in one.makers if maker["qualifier"] == qualifier]

    return any(
        name and maker and (name <= maker or maker <= name)
        for name in names(work, "after")
        for maker in names(model, None)
    )


def _is_later(work: Work, other: Work) -> bool:
    return bool(work.span and other.span and closed(work.span)[0] > closed(other.span)[1])
