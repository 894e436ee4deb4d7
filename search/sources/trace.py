"""From verified matches to an answer: filters, a scholar's verdicts, and one hit for each family."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from indexer.errors import QueryError
from indexer.reading.pictures import WORKING_SIDE, Picture, read_named
from indexer.reading.pictures.indexed import digest_of
from indexer.store import Snapshot
from mappings.shown import Shown
from mappings.work import OPEN_END, Region, Relation, Work, closed
from search.backends.protocol import AllOf, Among, AnyOf, Backend, Not, Overlaps, Selection
from search.filters import DATED, parse_filter, select
from search.names import Names
from search.query import Example
from search.sources import Match, find_sources, match_pair

MIN_DEPTH = 100  # candidates that are verified
MAX_HITS = 500
MIN_SIDE = 16  # pixels of a region


@dataclass(frozen=True)
class Source(Shown):
    """`transform` takes the query's pixels to the work's. `family` has the other works that this hit stands for."""

    work: Work
    score: float
    mirrored: bool
    convincing: bool
    region: Region
    query_region: Region
    transform: list[list[float]]
    verdict: Relation | None
    family: list[Work]

    def __repr__(self) -> str:
        return f"Source({self.work!r}, score={self.score:.2f}, convincing={self.convincing}, mirrored={self.mirrored})"

    def as_dict(self) -> dict[str, Any]:
        def brief(work: Work) -> dict[str, Any]:
            return {name: getattr(work, name) for name in ("id", "file", "width", "height", "catalogue", "plate")}

        own = {name: value for name, value in vars(self).items() if name != "work"}
        return {**brief(self.work), **own, "family": [brief(work) for work in self.family]}


@dataclass(frozen=True)
class Sources(Shown):
    query: str  # a path or an id; empty for a picture given as bytes
    width: int
    height: int
    hits: list[Source]

    def __repr__(self) -> str:
        return f"<Sources: {len(self.hits)} hits, {sum(hit.convincing for hit in self.hits)} convincing>"

    @property
    def convincing(self) -> bool:
        return any(hit.convincing for hit in self.hits)

    def as_dict(self) -> dict[str, Any]:
        return {**vars(self), "convincing": self.convincing, "hits": [hit.as_dict() for hit in self.hits]}


class QueryPicture:
    """The picture whose source is sought, or a region of it: an indexed work, or a photograph."""

    def __init__(self, snapshot: Snapshot, given: Example, region: Region | None) -> None:
        self.snapshot, self.given, self.region = snapshot, given, region
        self.row = snapshot.row_of(given) if isinstance(given, str) else None
        self.work = None if self.row is None else snapshot.work(self.row)
        self._picture: Picture | int = snapshot.row_of(given) if isinstance(given, str) else read_named(given)
        sized = self._picture if isinstance(self._picture, Picture) else snapshot.work(self._picture)
        self.width, self.height = sized.width, sized.height
        if region is not None:
            x, y, width, height = region
            if min(x, y) < 0 or min(width, height) < MIN_SIDE or x + width > self.width or y + height > self.height:
                raise QueryError(
                    f"A region is X,Y,W,H in pixels, at least {MIN_SIDE} a side, and within the picture's "
                    f"{self.width} × {self.height}."
                )

    @cached_property
    def name(self) -> str:
        """What verdicts know it by: a work's id, also if a work's very file was given, else the content's digest."""
        if isinstance(self.given, str):
            return self.given.lower()
        digest, path = str(digest_of(self.given)), isinstance(self.given, Path) and str(self.given.resolve())
        same = sorted(self.snapshot.records.showing(digest), key=lambda record: record.path != path)
        if kept := isinstance(self.given, bytes) and not same and self.snapshot.log.kept_as(self.given):
            return kept.digest if not self.region or kept.width == self.width else digest
        return same[0].id if same else digest

    def read(self, longest: int, region: Region | None = None) -> Picture:
        if isinstance(self.given, str):
            return self.snapshot.picture(self.snapshot.row_of(self.given)).read(longest, region)
        return read_named(self.given, longest, region)

    def matches(self, backend: Backend, selection: Selection, depth: int) -> list[Match]:
        return find_sources(
            self._ready(), backend, self._picture, selection, self.region, depth, partial(self.read, WORKING_SIDE)
        )

    def match(self, row: int, backend: Backend) -> Match:
        return match_pair(self._ready(), backend, self._picture, row, self.region, partial(self.read, WORKING_SIDE))

    def verdicts(self) -> dict[str, Relation]:
        """By the other work's id. What is unrelated to the whole picture is unrelated to its regions too."""
        found = {}
        for verdict in self.snapshot.log.verdicts():
            applies = verdict.region == self.region or (verdict.region is None and verdict.relation == "unrelated")
            if applies and self.name in (verdict.query, verdict.photograph):
                found[verdict.source] = verdict.relation
            elif applies and verdict.region is None and verdict.query and self.name == verdict.source:
                found[verdict.query] = verdict.relation
        return found

    def _ready(self) -> Snapshot:
        if "patches" not in self.snapshot.steps_by_array:
            raise QueryError("Finding sources needs the networks. Add them with `printroom index --models`.")
        return self.snapshot


def trace(
    copy: QueryPicture, backend: Backend, where: tuple[str, ...], before: int | bool | None, limit: int, collapse: bool
) -> Sources:
    snapshot = copy.snapshot
    if not 0 < limit <= MAX_HITS:
        raise QueryError(f"Ask for 1 to {MAX_HITS} sources.")
    names, said = Names(snapshot), copy.verdicts()
    judged = {row: relation for work, relation in said.items() if (row := snapshot.find(work)) is not None}
    ruled_out = _ruled_out(snapshot, judged)
    filtered = select(parse_filter(text, snapshot, names) for text in where)
    selection = AllOf((filtered, _no_later_than(copy, before), Not(Among(tuple(ruled_out)))))

    matches = {match.row: match for match in copy.matches(backend, selection, max(MIN_DEPTH, 2 * limit))}
    upheld = backend.ordered(AllOf((selection, Among(tuple(judged)))), "id", 0, len(judged)).tolist() if judged else []
    matches |= {row: replace(matches.get(row) or copy.match(row, backend), convincing=True) for row in upheld}
    best_first = sorted(matches, key=lambda row: row not in upheld)

    groups: dict[object, tuple[int, Work]] = {}
    for row, work in snapshot.works(best_first):
        if len(groups) < limit:
            groups.setdefault(_group(work, copy.work) if collapse else row, (row, work))
    hits = [
        Source(
            work=work,
            verdict=judged.get(row),
            family=_kin(copy, work, collapse, ruled_out),
            **{name: getattr(matches[row], name) for name in _MEASURED},
        )
        for row, work in groups.values()
    ]
    return Sources("" if isinstance(copy.given, bytes) else str(copy.given), copy.width, copy.height, hits)


_MEASURED = ("score", "mirrored", "convincing", "region", "query_region", "transform")


def _ruled_out(snapshot: Snapshot, judged: dict[int, Relation]) -> set[int]:
    """What is unrelated to one impression is unrelated to the others of its plate, unless they were judged too."""
    unrelated = {row for row, relation in judged.items() if relation == "unrelated"}
    plates = snapshot.facet("work.plate")
    others = {row for _, work in snapshot.works(unrelated) for row in plates.rows_with(work.plate or "").tolist()}
    return unrelated | (others - judged.keys())


def _no_later_than(copy: QueryPicture, before: int | bool | None) -> Selection:
    """Works that may be from that year or earlier, which undated ones may. True stands for the copy's own date."""
    if before is None or before is False:
        return AllOf()
    if before is True:
        if copy.work is None or copy.work.date is None:
            raise QueryError("Only a dated work of the collection has works earlier than it. Use --before YEAR.")
        before = closed(copy.work.date)[1]
    return AnyOf((Overlaps(-OPEN_END, max(-OPEN_END, min(before, OPEN_END))), Not(DATED)))


def _group(work: Work, asked: Work | None) -> tuple[str, bool]:
    """A work's own impressions stand apart from the rest of its family, or they would hide its source."""
    return work.family or work.id, bool(asked and asked.plate and asked.plate == work.plate)


def _kin(copy: QueryPicture, work: Work, collapse: bool, ruled_out: set[int]) -> list[Work]:
    kin = [other for row, other in copy.snapshot.relatives(work).items() if row not in ruled_out and row != copy.row]
    return [other for other in kin if not collapse or _group(other, copy.work) == _group(work, copy.work)]
