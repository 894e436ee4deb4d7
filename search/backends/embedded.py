"""Searching with nothing to set up: selections are masks over the rows, and neighbours are exact."""

import os
from collections.abc import Sequence
from itertools import chain
from typing import assert_never

import numpy as np

from indexer.store import NONE, Snapshot
from mappings.arrays import Floats, Integers, Mask, Vectors
from mappings.fields import SPACES
from mappings.vectors import cosines
from mappings.work import OPEN_END
from search.backends.protocol import (
    AllOf,
    Among,
    AnyOf,
    ByScore,
    Clauses,
    Counts,
    FacetRequest,
    Filled,
    Has,
    Mentions,
    Not,
    Order,
    Overlaps,
    Ranking,
    Scored,
    Selection,
    Task,
)

_NARROW = 0.3  # below this share of the collection, copying the selected vectors beats scanning them all
_SKETCHED = 0.15  # above this share, reading all of a sketch beats copying the selected vectors
_COPIED = 512  # vectors at a time, so that the copy stays in the processor's cache
_BYTES_PER_THREAD, _MAX_THREADS = 2**21, 4  # less is not worth a thread, and more would only wait for memory
_STRIDE = 32  # of the sample that sets a floor under the best scores


class EmbeddedBackend:
    """Lives for one search, and remembers the masks and the scans that it has made."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._masks: dict[Selection, Mask] = {}
        self._scans: dict[tuple[str, bytes], Floats] = {}

    def count(
        self, selections: Sequence[Selection], facets: Sequence[FacetRequest] = (), meanwhile: Task | None = None
    ) -> Counts:
        return Counts([int(np.count_nonzero(self._mask(one))) for one in selections], [*map(self._facet, facets)])

    def years(self) -> tuple[int, int] | None:
        by_row = self._snapshot.rows
        dated = by_row.dated & by_row.live
        ends = np.concatenate([by_row.earliest[dated], by_row.latest[dated]])
        years = ends[np.abs(ends) < OPEN_END]
        return (int(years.min()), int(years.max())) if len(years) else None

    def ordered(self, selection: Selection, order: Order, offset: int, limit: int) -> Integers:
        by_row = self._snapshot.rows
        rows = by_row.in_id_order[self._mask(selection).take(by_row.in_id_order)]
        if isinstance(order, ByScore):
            rows = rows[np.argsort(-self._scores(rows, order.column, order.label), kind="stable")]
        elif order != "id":
            years = np.where(by_row.dated[rows], by_row.year[rows] * (1 if order == "date" else -1), np.inf)
            rows = rows[np.argsort(years, kind="stable")]
        return rows[offset : offset + limit]

    def by_words(self, clauses: Clauses, selection: Selection, limit: int) -> Ranking:
        return Ranking(*self._snapshot.best_mentions(clauses, self._mask(selection), limit))

    def nearest(self, space: str, vector: Vectors, selection: Selection, limit: int) -> Ranking:
        slots, stored = self._snapshot.slots(SPACES[space].step), self._snapshot.array(space)
        rows = np.flatnonzero(self._mask(selection) & (slots != NONE))
        if stored is None or len(rows) == 0 or not vector.any():
            return Ranking(rows[:0], np.zeros(0))
        if (asked := (space, vector.tobytes())) not in self._scans:
            if len(rows) > max(_SKETCHED * len(stored), _STRIDE * limit):
                rows = self._contenders(space, vector, rows, limit)
            if len(rows) < _NARROW * len(stored):
                return _best(rows, _scan(vector, stored, slots.take(rows)), limit)
            self._scans[asked] = _scan(vector, stored)
        return _best(rows, self._scans[asked].take(slots.take(rows)), limit)

    def _contenders(self, space: str, vector: Vectors, rows: Integers, limit: int) -> Integers:
        """Without the rows that a sketch shows to be beyond the limit."""
        from search.backends.sketches import sketch_of

        slots, stored = self._snapshot.slots(SPACES[space].step), np.asarray(self._snapshot.array(space))
        if not (sketch := sketch_of(self._snapshot.array_id(space), stored)):
            return rows
        ceilings = sketch.ceilings(vector, len(stored)).take(slots.take(rows))
        floor = np.sort(_scan(vector, stored, slots.take(_best(rows, ceilings, 2 * limit).rows)))[-limit]
        return rows.compress(ceilings >= floor)

    def by_rows(self, selection: Selection) -> Selection:
        """The same works, for a back end that knows only their rows."""
        chosen = self._mask(selection)
        are_few = 2 * np.count_nonzero(chosen) < len(chosen)
        listed = Among(tuple(np.flatnonzero(chosen == are_few).tolist()))
        return listed if are_few else Not(listed)

    def _facet(self, request: FacetRequest) -> dict[str, int]:
        postings = self._snapshot.facet(request.facet)
        selected = self._mask(request.selection)
        everything = np.count_nonzero(selected) == len(self._snapshot)
        counts = np.diff(postings.starts) if everything else postings.counts(selected)
        present = np.flatnonzero(counts)
        commonest = _best(present, counts[present], request.limit).rows
        found = dict(zip(map(postings.values.__getitem__, commonest.tolist()), counts[commonest].tolist(), strict=True))
        for value in request.always:
            code = postings.code_of(value)
            found[value] = 0 if code is None else int(counts[code])
        return found

    def _mask(self, selection: Selection) -> Mask:
        mask = self._masks.get(selection)
        if mask is None:
            mask = self._masks[selection] = self._evaluate(selection) & self._snapshot.rows.live
        return mask

    def _evaluate(self, selection: Selection) -> Mask:
        snapshot, by_row = self._snapshot, self._snapshot.rows
        mask = np.zeros(snapshot.size, bool)
        match selection:
            case Has(facet, values):
                postings = snapshot.facet(facet)
                for value in values:
                    mask[postings.rows_with(value)] = True
            case Filled(facet):
                mask[snapshot.facet(facet).rows] = True
            case Overlaps(earliest, latest):
                mask = by_row.dated & (by_row.earliest <= latest) & (by_row.latest >= earliest)
            case Scored(column, label, least, most):
                scores = self._scores(np.arange(snapshot.size), column, label)
                mask = (scores >= max(least, 0)) & (scores <= most)
            case Mentions(clauses):
                mask[snapshot.mentioning(clauses)] = True
            case Among(rows):
                mask[list(rows)] = True
            case AllOf(parts):
                mask = ~mask
                for part in parts:
                    mask &= self._mask(part)
            case AnyOf(parts):
                for part in parts:
                    mask |= self._mask(part)
            case Not(part):
                mask = ~self._mask(part)
            case _:
                assert_never(selection)
        return mask

    def _scores(self, rows: Integers, column: str, label: str) -> Integers:
        position = self._snapshot.scored_labels.index((column, label))
        return self._snapshot.scores(rows, slice(position, position + 1))[:, 0]


def _scan(vector: Vectors, stored: Vectors, slots: Integers | None = None) -> Floats:
    """The cosines of all the stored vectors, or of those in these slots. A long scan is shared between cores."""

    def part(start: int, stop: int) -> list[Floats]:
        if slots is None:
            return [cosines(vector, stored[start:stop])]
        blocks = np.split(slots[start:stop], range(_COPIED, stop - start, _COPIED))
        return [cosines(vector, stored.take(block, axis=0)) for block in blocks]

    count = len(stored if slots is None else slots)
    threads = min(count * len(vector) // _BYTES_PER_THREAD, os.cpu_count() or 1, _MAX_THREADS)
    if threads < 2:
        return np.concatenate(part(0, count))
    from concurrent.futures import ThreadPoolExecutor

    ends = [count * thread // threads for thread in range(1, threads + 1)]
    with ThreadPoolExecutor(threads - 1) as pool:
        others = pool.map(part, ends, ends[1:])
        return np.concatenate([*part(0, ends[0]), *chain.from_iterable(others)])


def _best(rows: Integers, scores: Floats | Integers, limit: int) -> Ranking:
    """`rows` ascend, so a stable sort leaves ties in row order."""
    for stride in (_STRIDE, 1):  # the best of a sample are no better than the best of all
        if 0 < limit < len(sample := scores[::stride]):
            contenders = np.flatnonzero(scores >= np.partition(sample, -limit)[-limit])
            rows, scores = rows[contenders], scores[contenders]
    order = np.argsort(-scores, kind="stable")[:limit]
    return Ranking(rows[order], scores[order].astype(float))
