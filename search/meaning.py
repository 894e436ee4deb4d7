"""Finding pictures by what they show: the words become a vector in the space of the pictures' subjects.

The back end shortlists by the whole picture, and each work is then scored with its best region too. A match must stand
out from the collection, and come close to the best. Filters play no part, so they cannot change what the words mean.
"""

import zlib
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached

from indexer.matching.neighbours import blocks_of
from indexer.store import NONE, Snapshot
from indexer.store.elastic.state import SyncState
from mappings.arrays import Floats, Integers
from mappings.fields import NETWORK_BLOCKS
from mappings.regions import regions
from mappings.vectors import cosines, to_bytes, to_unit
from mappings.work import Region, Work
from search.backends.embedded import EmbeddedBackend
from search.backends.protocol import MAX_NEIGHBOURS, AllOf, Among, Backend, Selection
from search.query import Match

SPACE = "subject"
SHORTLIST = 2000  # and as many as the back end allows, if most of these match
SAMPLE = 1000  # works that stand for the collection; ids are hashes, so any will do
# Scores are products of unit vectors with the words' distinctive part. `benchmarks/meaning.py` measures these.
MAX_USUAL = 0.04  # the median work's score counts as no higher, as a collection may be all of one subject
MIN_SCORE = 0.02
MIN_LEAD = 0.04  # over the usual score
BEST = 5  # works whose mean score is the best
MIN_SHARE = 0.5  # of their lead
WEAKER = 0.6  # of the lead that a match needs
MAX_WEAKER = 200
MAX_REMEMBERED = 128
_AT_ONCE = 64  # works whose vectors stay in the processor's cache
FEEDBACK, FEEDBACK_WEIGHT = 10, 0.5  # the best works, and the say in the order that likeness to them has


@dataclass(frozen=True, eq=False)
class LookAlikes:
    """Best first: the `sure` matches, then the weaker ones."""

    rows: Integers
    sure: int
    places: Integers  # the region that shows the words, or NONE if the whole picture does
    dimensions: int
    notices: list[str]

    def by_match(self) -> list[tuple[Match, Integers]]:
        return [("picture", self.rows[: self.sure]), ("weaker", self.rows[self.sure :])]

    def head(self, backend: Backend, selection: Selection, depth: int) -> Integers:
        selected = backend.ordered(AllOf((selection, Among(tuple(self._places)))), "id", 0, len(self.rows))
        return self.rows[np.isin(self.rows, selected)][:depth]

    def seen_at(self, row: int, work: Work) -> Region | None:
        place = self._places.get(row, NONE)
        return None if place == NONE else regions(self.dimensions, work.width, work.height)[place]

    @cached_property
    def _places(self) -> dict[int, int]:
        return dict(zip(self.rows.tolist(), self.places.tolist(), strict=True))


def look_alikes(snapshot: Snapshot, backend: Backend, texts: Sequence[str]) -> LookAlikes | None:
    """The works that show any of the texts."""
    if not texts or SPACE not in snapshot.spaces:
        return None
    return _look_alikes(snapshot, backend, texts)


def _all_it_rests_on(snapshot: Snapshot, backend: Backend, texts: Sequence[str]) -> Hashable:
    """No label or decision is among that."""
    arrays = {name: step for name, step in snapshot.steps_by_array.items() if name in (*NETWORK_BLOCKS, "regions")}
    shown = [snapshot.rows.live, *map(snapshot.slots, sorted({*arrays.values()}))]
    copy = None if type(backend) is EmbeddedBackend else repr(SyncState.of(snapshot))
    return *texts, *map(snapshot.array_id, arrays), *map(zlib.crc32, shown), copy


@cached(LRUCache(MAX_REMEMBERED), _all_it_rests_on, Lock())  # each page and each facet click asks again
def _look_alikes(snapshot: Snapshot, backend: Backend, texts: Sequence[str]) -> LookAlikes:
    vectors = [_vector_of(text, snapshot.settings.network, snapshot.settings.model_path) for text in texts]
    rows, levels, orders, places = map(
        np.concatenate, zip(*(_matches(snapshot, backend, one) for one in vectors), strict=True)
    )
    best_first = np.lexsort((rows, -orders, levels < 1))
    kept = best_first[np.sort(np.unique(rows[best_first], return_index=True)[1])]
    sure = np.count_nonzero(levels[kept] >= 1)
    kept = kept[: sure + MAX_WEAKER]
    cut = [f"Only the {MAX_NEIGHBOURS:,} pictures most like the words are counted. Be more specific."]
    return LookAlikes(
        rows[kept], int(sure), places[kept], len(vectors[0]), cut * bool(2 * sure > MAX_NEIGHBOURS <= len(snapshot))
    )


def _matches(snapshot: Snapshot, backend: Backend, vector: Floats) -> tuple[Integers, Floats, Floats, Integers]:
    """Rows, each with its lead as a share of what a match needs, a figure to order it by, and its place."""
    sample = snapshot.rows.in_id_order[:SAMPLE]
    sample = sample[snapshot.slots(SPACE)[sample] != NONE]
    if not len(sample):
        return sample, np.zeros(0), np.zeros(0), sample
    typical, _ = _scores(snapshot, sample, vector)
    usual = min(float(np.median(typical)), MAX_USUAL)
    for depth in (min(SHORTLIST, MAX_NEIGHBOURS), MAX_NEIGHBOURS):
        rows = backend.nearest(SPACE, to_bytes(vector), AllOf(), depth).rows
        scores, places = _scores(snapshot, rows, vector)
        best = float(np.sort(scores)[-BEST:].sum()) / max(min(BEST, len(rows)), 1)
        levels = (scores - usual) / max(MIN_LEAD, MIN_SHARE * (best - usual), MIN_SCORE - usual)
        if 2 * np.count_nonzero(levels >= 1) <= depth:
            break
    kept = np.argsort(-scores, kind="stable")[: np.count_nonzero(levels >= WEAKER)]
    likeness = _likeness_to_best(snapshot, rows[kept], sample) if len(kept) else 0
    # The scores say how many works match, and the better order says which.
    orders = scores[kept] + FEEDBACK_WEIGHT * typical.std() * likeness
    order = np.argsort(-orders, kind="stable")
    return rows[kept][order], levels[kept], orders[order], places[kept][order]


def _scores(snapshot: Snapshot, rows: Integers, vector: Floats) -> tuple[Floats, Integers]:
    """The mean of the whole picture's score and its best region's, and that region if it is the better."""
    direction, length = to_bytes(vector), np.linalg.norm(vector)
    whole = cosines(direction, snapshot.vectors(SPACE, rows))
    if "regions" not in snapshot.steps_by_array or not len(rows):  # an earlier release described the pictures
        return whole * length, np.full(len(rows), NONE)
    blocks = (snapshot.vectors("regions", some).reshape(-1, len(vector)) for some in blocks_of(rows, _AT_ONCE))
    parts = np.concatenate([cosines(direction, block) for block in blocks]).reshape(len(rows), -1)
    best = parts.max(axis=1)
    return (whole + best) / 2 * length, np.where(best > whole, parts.argmax(axis=1), NONE)


def _likeness_to_best(snapshot: Snapshot, rows: Integers, sample: Integers) -> Floats:
    """(rows,), which come best first, in the collection's standard deviations."""
    everyone = np.append(rows, sample)
    likeness = np.zeros(len(everyone), np.float32)
    for name in filter(snapshot.steps_by_array.__contains__, NETWORK_BLOCKS):
        mean = to_unit(snapshot.vectors(name, sample)).mean(axis=0)
        best = to_unit(to_unit(snapshot.vectors(name, rows[:FEEDBACK])) - mean).mean(axis=0)
        centred = (to_unit(snapshot.vectors(name, some)) - mean for some in blocks_of(everyone, _AT_ONCE))
        likeness += np.concatenate([np.vecdot(one, best) / np.sqrt(np.vecdot(one, one)).clip(1e-12) for one in centred])
    return np.asarray(likeness[: len(rows)] / max(float(likeness[len(rows) :].std()), 1e-6))


@lru_cache(maxsize=256)
def _vector_of(words: str, name: str, folder: Path | None) -> Floats:
    from indexer.features.networks import SUBJECT_NETWORKS

    network = SUBJECT_NETWORKS[name]
    return network.distinctive(network.embed_captioned([words], folder)[0], folder)
