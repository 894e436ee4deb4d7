"""How two indexed works stand to each other, the same both ways, and by the evidence that families rest on."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from indexer.matching.families.compare import Candidate, compare
from indexer.matching.families.strength import MIN_FAMILY_COVER, Measures, score_of, strength
from indexer.matching.figures import KEYPOINT, NO_FIGURE, Figure, box_in, keypoints_of, shared_figure
from indexer.matching.geometry import bounds, shared_outline
from indexer.store import NONE, Snapshot
from indexer.store.families import Pair
from mappings.arrays import Floats
from search.sources.matches import CONVINCING

_PICTURES_KEPT = 500


class Link(NamedTuple):
    """Boxes are x, y, width and height in each work's unit square."""

    score: float
    whole: bool  # False if they share only a part
    fit: Floats  # (3, 3), from the first to the second
    box: Floats
    other_box: Floats

    @property
    def mirrored(self) -> bool:
        return bool(np.linalg.det(self.fit) < 0)

    def reversed(self) -> Link:
        return Link(self.score, self.whole, np.linalg.inv(self.fit), self.other_box, self.box)


class Linker:
    """`new` gathers what the collection does not have yet. Without `figures`, none is sought afresh."""

    def __init__(self, snapshot: Snapshot, figures: bool) -> None:
        self._snapshot, self._figures = snapshot, figures
        self.new: dict[Pair, bytes] = {}
        self._candidate, self._known = lru_cache(_PICTURES_KEPT)(self._read), cache(self._look_up)
        self.keypoints = cache(self._keypoints)

    def link(self, row: int, other: int) -> Link:
        (key, usual), (other_key, other_usual) = self._known(row), self._known(other)
        if key > other_key:
            return self.link(other, row).reversed()
        measures, figure = self._compared(row, other, (key, other_key))
        whole = float(score_of(strength(measures.evidence, measures.lines, usual, other_usual)))
        if whole < CONVINCING <= score_of(figure.strength):
            return Link(score_of(figure.strength), False, figure.fit, figure.box, box_in(figure.fit, figure.box))
        box = bounds(shared_outline(measures.fit))
        return Link(whole, measures.cover >= MIN_FAMILY_COVER, measures.fit, box, box_in(measures.fit, box))

    def find_keypoints(self, rows: Sequence[int]) -> None:
        """On every core, for those that have none yet."""
        names = {row: (self._known(row)[0], NONE) for row in rows}
        due = {
            name: self._candidate(row) for row, name in names.items() if self._snapshot.families.traced(*name) is None
        }
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            self.new |= zip(due, threads.map(lambda one: keypoints_of(one.grey).tobytes(), due.values()), strict=True)

    def _keypoints(self, row: int) -> np.ndarray:
        name = self._known(row)[0], NONE
        if (stored := self.new.get(name, self._snapshot.families.traced(*name))) is None:
            stored = self.new[name] = keypoints_of(self._candidate(row).grey).tobytes()
        return np.frombuffer(stored, KEYPOINT)

    def _compared(self, row: int, other: int, pair: Pair) -> tuple[Measures, Figure]:
        families = self._snapshot.families
        if not (stored := self.new.get(pair) or families.traced(*pair)):
            first, second = self._candidate(row), self._candidate(other)
            figure = (
                shared_figure(first.grey, second.grey, self.keypoints(row), self.keypoints(other))
                if self._figures
                else NO_FIGURE
            )
            parts = (*(families.measures(*pair) or compare(first, second)), *figure)
            stored = self.new[pair] = np.concatenate([np.ravel(part) for part in parts]).astype(np.float32).tobytes()
        measured, fit, found, box, figure_fit = np.split(
            np.frombuffer(stored, np.float32).astype(float), [3, 12, 13, 17]
        )
        evidence, lines, cover = measured.tolist()
        return Measures(evidence, lines, cover, fit.reshape(3, 3)), Figure(found.item(), box, figure_fit.reshape(3, 3))

    def _look_up(self, row: int) -> tuple[int, float]:
        keys = self._snapshot.families.keys_of(np.array([row]))
        return int(keys[0]), float(self._snapshot.families.yardsticks(keys)[0])

    def _read(self, row: int) -> Candidate:
        return Candidate(self._snapshot.vectors("patches", np.array([row]))[0], self._snapshot.thumbnail(row))
