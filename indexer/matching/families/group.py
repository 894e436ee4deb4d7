"""From judged pairs to plates and families.

Groups are joined best first, on the mean of all the pairs that were compared across them, failures included. So a
chance likeness, or one picture that resembles two groups, does not chain them together. Verdicts come before all else.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mappings.work import Relation

ENOUGH = 1.0  # the strength at which a pair is joined
WITNESSES = 3  # pairs expected between two groups that each have as many works; fewer must be the stronger


class Link(NamedTuple):
    """Two works that were compared, and how strongly they seem one plate and one family."""

    first: int
    second: int
    plate: float
    family: float


class Ruling(NamedTuple):
    first: int
    second: int
    relation: Relation


def group(links: Sequence[Link], rulings: Sequence[Ruling]) -> dict[int, tuple[int | None, int | None]]:
    """Each work's plate and family, named by its lowest member, or None. Rulings are given oldest first."""
    pairs: list[Link | Ruling] = [*links, *rulings]
    works = {work for pair in pairs for work in (pair.first, pair.second)}
    plates, families = _Groups(works), _Groups(works)
    for first, second, relation in reversed(rulings):  # an older one gives way if it contradicts those obeyed so far
        if relation == "same-plate":
            if plates.may_join(first, second) and families.may_join(first, second):
                plates.join(first, second)
                families.join(first, second)
        elif relation in ("copy", "version", "common-model"):
            if plates.find(first) != plates.find(second) and families.may_join(first, second):
                plates.part(first, second)
                families.join(first, second)
        elif families.find(first) != families.find(second):
            families.part(first, second)
    plates.gather(((link.first, link.second, link.plate) for link in links), within=families)
    families.gather((link.first, link.second, link.family) for link in links)
    return {work: (plates.name(work), families.name(work)) for work in works}


class _Groups:
    """Disjoint sets, each known by its lowest member, of which some must stay apart."""

    def __init__(self, works: Iterable[int]) -> None:
        self._parent = {work: work for work in works}
        self._size = Counter(self._parent.keys())
        self._apart: dict[int, set[int]] = defaultdict(set)

    def find(self, work: int) -> int:
        while (parent := self._parent[work]) != work:
            self._parent[work] = self._parent[parent]
            work = parent
        return work

    def name(self, work: int) -> int | None:
        root = self.find(work)
        return root if self._size[root] > 1 else None

    def part(self, first: int, second: int) -> None:
        self._apart[self.find(first)].add(second)
        self._apart[self.find(second)].add(first)

    def may_join(self, first: int, second: int) -> bool:
        return self.find(second) not in map(self.find, self._apart.get(self.find(first), ()))

    def join(self, first: int, second: int) -> None:
        kept, gone = sorted((self.find(first), self.find(second)))
        if kept != gone:
            self._parent[gone] = kept
            self._size[kept] += self._size.pop(gone)
            self._apart[kept] |= self._apart.pop(gone, set())

    def gather(self, links: Iterable[tuple[int, int, float]], within: _Groups | None = None) -> None:
        """Average linkage over the links given. Whatever is joined here is joined `within` too, which may forbid it."""
        across: dict[int, dict[int, tuple[float, int]]] = defaultdict(dict)  # total strength, and number of links

        def add(first: int, second: int, strength: float, count: int) -> None:
            if first != second:
                total, counted = across[first].get(second, (0.0, 0))
                across[first][second] = across[second][first] = total + strength, counted + count

        def offer(first: int, second: int) -> tuple[float, int, int]:
            total, count = across[first].get(second, (0.0, 1))
            expected = min(self._size[first], self._size[second], WITNESSES)
            return -total / max(count, (count + expected) / 2), min(first, second), max(first, second)

        for first, second, strength in sorted(links):
            add(self.find(first), self.find(second), strength, 1)
        offers = sorted(offer(first, second) for first in across for second in across[first] if first < second)
        levels = [self, within] if within else [self]
        while offers and -offers[0][0] >= ENOUGH:
            _, kept, gone = best = heapq.heappop(offers)
            if gone not in across[kept]:
                continue
            if (current := offer(kept, gone)) != best:  # a group has grown since
                heapq.heappush(offers, current)
            elif all(level.may_join(kept, gone) for level in levels):
                for level in levels:
                    level.join(kept, gone)
                for other, sums in across.pop(gone).items():
                    del across[other][gone]
                    add(kept, other, *sums)
                    if other != kept:
                        heapq.heappush(offers, offer(kept, other))
