"""Figures that recur in several otherwise different works."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from indexer.matching.figures import box_in
from mappings.arrays import Floats
from mappings.work import Region, Work
from search.sources.links import Link

MIN_WORKS = 3  # of different families
MIN_SHARED = 0.5  # of the smaller of two boxes in one work, for them to hold one figure


@dataclass(frozen=True)
class Detail:
    work: str
    region: Region
    mirrored: bool  # beside the first of its motif


def region_of(box: Floats, work: Work) -> Region:
    left, top, right, bottom = (
        np.rint(np.append(box[:2], box[:2] + box[2:]).clip(0, 1) * np.tile((work.width, work.height), 2))
        .astype(int)
        .tolist()
    )
    left, top = min(left, work.width - 1), min(top, work.height - 1)
    return left, top, max(right - left, 1), max(bottom - top, 1)


def motifs_of(links: Mapping[tuple[int, int], Link], works: Mapping[int, Work]) -> list[list[Detail]]:
    """The largest first. Each spreads from the place that most others share, and its box is carried to the rest."""
    parts: dict[int, list[tuple[int, Link]]] = defaultdict(list)
    for (row, other), link in sorted(links.items(), key=lambda pair: -pair[1].score):
        if not link.whole and _family(works[row]) != _family(works[other]):
            parts[row].append((other, link))
            parts[other].append((row, link.reversed()))

    def sharing(row: int, box: Floats) -> list[tuple[int, Link]]:
        return [(other, link) for other, link in parts[row] if _is_shared(box, link.box)]

    taken: dict[int, list[Floats]] = defaultdict(list)
    found = []
    seeds = [(row, link.box) for row in parts for _, link in parts[row]]
    for row, seed in sorted(seeds, key=lambda seed: (-len(sharing(*seed)), works[seed[0]].id)):
        if any(_is_shared(seed, box) for box in taken[row]):
            continue
        members = {row: (np.median([link.box for _, link in sharing(row, seed)], axis=0), False)}
        for member in (queue := [row]):
            box, mirrored = members[member]
            taken[member].append(box)
            for other, link in sharing(member, box):
                if other not in members and not any(_is_shared(link.other_box, one) for one in taken[other]):
                    members[other] = box_in(link.fit, box), mirrored != link.mirrored
                    queue.append(other)
        if len({_family(works[member]) for member in members}) >= MIN_WORKS:
            found.append(
                [Detail(works[one].id, region_of(box, works[one]), flip) for one, (box, flip) in members.items()]
            )
    return sorted(found, key=lambda details: -len(details))


def _family(work: Work) -> str:
    return work.family or work.id


def _is_shared(one: Floats, other: Floats) -> bool:
    sides = np.minimum(one[:2] + one[2:], other[:2] + other[2:]) - np.maximum(one[:2], other[:2])
    return bool(sides.clip(0).prod() > MIN_SHARED * min(one[2:].prod(), other[2:].prod()))
