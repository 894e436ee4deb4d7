"""Every copy, reversal and borrowed figure among some works, as chains and motifs."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from indexer.errors import QueryError
from indexer.progress import Progress
from indexer.store import NONE, Snapshot
from indexer.store.families import Pair
from indexer.store.log import Verdict
from mappings.arrays import Integers
from mappings.work import OPEN_END, Work, sorting_year
from search.sources.links import Link, Linker
from search.sources.matches import CONVINCING
from search.tracing.candidates import alike_parts, alike_wholes
from search.tracing.edges import Chain, Edge, direction
from search.tracing.export import edge_records, graphml
from search.tracing.motifs import Detail, motifs_of, region_of

MAX_PLATES, MAX_PUBLIC = 10_000, 200  # a public server keeps nothing
_PER_COMMIT = 500
Keeper = Callable[[Mapping[Pair, bytes]], None]


@dataclass(frozen=True)
class Trace:
    chains: list[Chain]  # the largest first
    motifs: list[list[Detail]]
    traced: int  # works
    compared: int  # pairs that had not been compared before
    notices: list[str]
    roles: dict[str, str]  # the columns that name the works

    def __repr__(self) -> str:
        return f"<Trace of {self.traced:,} works: {len(self.chains):,} chains, {len(self.motifs):,} motifs>"

    def table(self) -> list[list[Any]]:
        """Headings, then a row for each edge."""
        records = list(edge_records(self.chains, self.roles))
        return [
            list(records[0]) if records else ["chain", "source", "target"],
            *(list(one.values()) for one in records),
        ]

    def graphml(self) -> bytes:
        return graphml(self.chains, self.roles)

    def as_dict(self) -> dict[str, Any]:
        chains = [
            {"works": [work.as_dict() for work in one.works], "edges": [*map(vars, one.edges)]} for one in self.chains
        ]
        return {**vars(self), "chains": chains, "motifs": [[*map(vars, details)] for details in self.motifs]}


class _Tracer:
    def __init__(self, snapshot: Snapshot, keep: Keeper, progress: Progress) -> None:
        self._snapshot, self._keep, self._progress = snapshot, keep, progress
        self._linker, self.compared = Linker(snapshot, figures=True), 0
        self.links: dict[tuple[int, int], Link] = {}

    def candidates(self, rows: Integers, among: Integers, pool: Integers) -> set[tuple[int, int]]:
        """Figures are sought in the `pool`. The answer is kept under a hash of the question."""
        families = self._snapshot.families
        asked = b"|".join(some.tobytes() + families.keys_of(some).tobytes() for some in (rows, among, pool))
        name = NONE, int.from_bytes(hashlib.sha256(asked).digest()[:7])
        if (stored := families.traced(*name)) is None:
            keypoints = map(
                self._linker.keypoints, self._saving("Looking for figures", pool.tolist(), self._linker.find_keypoints)
            )
            found = np.vstack([alike_wholes(self._snapshot, rows, among), alike_parts(rows, pool, keypoints)])
            self._keep({name: (stored := found.astype(np.int32).tobytes())})
        return {(row, other) for row, other in np.frombuffer(stored, np.int32).reshape(-1, 2).tolist()}

    def link(self, pairs: Iterable[tuple[int, int]], least: float) -> None:
        with threadpool_limits(1):  # the products are too small to share
            for pair in self._saving("Comparing pairs", sorted(set(pairs) - self.links.keys())):
                if (link := self._linker.link(*pair)).score >= least:
                    self.links[pair] = link

    def _saving[Item](
        self, stage: str, items: list[Item], prepare: Callable[[list[Item]], None] = lambda _: None
    ) -> Iterator[Item]:
        for start in range(0, len(items), _PER_COMMIT):
            self._progress(stage, start, len(items))
            prepare(some := items[start : start + _PER_COMMIT])
            yield from some
            self.compared += sum(NONE not in pair for pair in self._linker.new)
            self._keep(self._linker.new)
            self._linker.new.clear()


def trace(snapshot: Snapshot, rows: Integers, within: bool, keep: Keeper, progress: Progress) -> Trace:
    if "patches" not in snapshot.steps_by_array:
        raise QueryError("Tracing needs the networks' vectors. `printroom index --models` makes them.")
    rows, most = _comparable(snapshot, rows), MAX_PLATES if snapshot.whole is snapshot else MAX_PUBLIC
    # One impression stands for its plate, or its fellows would be all that it found.
    leader = _leaders(snapshot, rows if within else _comparable(snapshot, snapshot.rows.in_id_order))
    chosen = set(rows.tolist())
    seekers, leaders = (np.array(sorted({leader[row] for row in some}), int) for some in (chosen, leader))
    if len(seekers) > most:
        raise QueryError(f"{len(seekers):,} different works are too many to trace at once. Choose at most {most:,}.")
    if not chosen:
        return Trace([], [], 0, 0, [], {})
    pool, notices = leaders, []
    if len(leaders) > most:
        pool, notices = seekers, [f"Among over {most:,} works, borrowed figures are sought only within the selection."]

    tracer, judged = _Tracer(snapshot, keep, progress), _judged(snapshot, leader, chosen)
    tracer.link(tracer.candidates(seekers, leaders, pool) | _kin(snapshot, leader, chosen), CONVINCING)
    tracer.link(judged, 0)
    plates = {*seekers.tolist(), *(row for pair in tracer.links for row in pair)}
    tracer.link(
        ((min(row, first), max(row, first)) for row, first in leader.items() if row != first and first in plates), 0
    )
    apart = {frozenset(map(leader.get, pair)) for pair, verdict in judged.items() if verdict.relation == "unrelated"}
    links = {
        pair: link
        for pair, link in tracer.links.items()
        if (judged[pair].relation != "unrelated" if pair in judged else frozenset(map(leader.get, pair)) not in apart)
    }
    works = dict(snapshot.works({row for pair in links for row in pair}))
    edges = {pair: _edge(works[pair[0]], works[pair[1]], link, judged.get(pair)) for pair, link in links.items()}
    return Trace(
        _chains(edges, works), motifs_of(links, works), len(rows), tracer.compared, notices, snapshot.settings.roles
    )


def _comparable(snapshot: Snapshot, rows: Integers) -> Integers:
    rows = rows[snapshot.slots("structure")[rows] != NONE]
    return np.setdiff1d(rows, snapshot.facet("work.blank").rows_with("yes"))


def _groups(snapshot: Snapshot, facet: str) -> list[list[int]]:
    postings = snapshot.facet(facet)
    return [rows.tolist() for rows in np.split(postings.rows, postings.starts[1:])[:-1]]


def _leaders(snapshot: Snapshot, rows: Integers) -> dict[int, int]:
    """By row, the earliest impression of its plate among these."""
    leader, by_row = {row: row for row in rows.tolist()}, snapshot.rows
    for plate in _groups(snapshot, "work.plate"):
        if members := [row for row in plate if row in leader]:
            first = min(
                members, key=lambda row: (not by_row.dated[row], by_row.year[row] * by_row.dated[row], by_row.id[row])
            )
            leader |= dict.fromkeys(members, first)
    return leader


def _kin(snapshot: Snapshot, leader: Mapping[int, int], chosen: set[int]) -> set[tuple[int, int]]:
    pairs = set()
    for family in _groups(snapshot, "work.family"):
        own, plates = ({leader[row] for row in family if row in some} for some in (chosen, leader))
        pairs |= {(min(one, other), max(one, other)) for one in own for other in plates if one != other}
    return pairs


def _judged(snapshot: Snapshot, leader: Mapping[int, int], chosen: set[int]) -> dict[tuple[int, int], Verdict]:
    """The latest on each pair. That a region is unrelated says nothing of the rest."""
    found, plates = {}, {leader[row] for row in chosen}
    for verdict in snapshot.log.verdicts():
        rows = sorted(row for work in verdict.pair if (row := snapshot.find(work)) is not None and row in leader)
        if (
            len(rows) == 2
            and plates & {leader[row] for row in rows}
            and not (verdict.region and verdict.relation == "unrelated")
        ):
            found[rows[0], rows[1]] = verdict
    return found


def _edge(one: Work, other: Work, link: Link, verdict: Verdict | None) -> Edge:
    measured = "same-plate" if one.plate and one.plate == other.plate else "copy" if link.whole else "partial"
    relation = ("partial" if verdict.region else verdict.relation) if verdict else measured
    basis, first = direction(one, other, relation, verdict) or (None, min(one, other, key=_chronology))
    if first is other:
        one, other, link = other, one, link.reversed()
    regions = region_of(link.box, one), region_of(link.other_box, other)
    return Edge(one.id, other.id, relation, basis, round(link.score, 4), link.mirrored, *regions, verdict is not None)


def _chronology(work: Work) -> tuple[int, bool, str]:
    is_after = any(maker["qualifier"] == "after" for maker in work.makers)
    return sorting_year(work.date) if work.date else OPEN_END, is_after, work.id


def _chains(edges: Mapping[tuple[int, int], Edge], works: Mapping[int, Work]) -> list[Chain]:
    from scipy.cluster.hierarchy import DisjointSet

    groups, found = DisjointSet(works), defaultdict(list)
    for pair in edges:
        groups.merge(*pair)
    for (row, _), edge in edges.items():
        found[groups[row]].append(edge)
    chains = [
        Chain(
            sorted((works[row] for row in groups.subset(root)), key=_chronology),
            sorted(its, key=lambda edge: (edge.source, edge.target)),
        )
        for root, its in found.items()
    ]
    return sorted(
        chains,
        key=lambda chain: (-len({work.plate or work.id for work in chain.works}), -len(chain.works), chain.works[0].id),
    )
