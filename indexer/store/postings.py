"""A facet as an inverted index: its values in order, and for each the rows that have it."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import orjson

from mappings.arrays import Arrays, Integers, Mask

_FEW_VALUES = 256  # up to this many, each value's rows are also held as bits, which are quicker to count


@dataclass(frozen=True)
class Postings:
    """The rows with `values[i]` are `rows[starts[i]:starts[i + 1]]`, and there is always at least one."""

    values: list[str] = field(default_factory=list)
    starts: Integers = field(default_factory=lambda: np.zeros(1, np.int64))
    rows: Integers = field(default_factory=lambda: np.zeros(0, np.int32))

    @classmethod
    def unpacked(cls, stored: Arrays) -> Postings:
        return cls(orjson.loads(stored["values"].data), stored["starts"], stored["rows"])

    def packed(self) -> Arrays:
        return {"values": np.frombuffer(orjson.dumps(self.values), np.uint8), "starts": self.starts, "rows": self.rows}

    def code_of(self, value: str) -> int | None:
        code = bisect_left(self.values, value)
        return code if self.values[code : code + 1] == [value] else None

    def in_any_case(self, text: str) -> tuple[str, ...]:
        """The values that differ from it only in case, found letter by letter without a scan."""
        starts = [""]
        for letter in text:
            longer = (start + case for start in starts for case in sorted({letter, letter.lower(), letter.upper()}))
            starts = [start for start in longer if self._any_begins(start)]
        return tuple(start for start in starts if self.code_of(start) is not None)

    def _any_begins(self, start: str) -> bool:
        code = bisect_left(self.values, start)
        return code < len(self.values) and self.values[code].startswith(start)

    def rows_with(self, value: str) -> Integers:
        code = self.code_of(value)
        return self.rows[:0] if code is None else self.rows[self.starts[code] : self.starts[code + 1]]

    def matrix(self, values: Iterable[str], size: int) -> Mask:
        """(rows, values): which row has which."""
        values = list(values)
        has = np.zeros((size, len(values)), bool)
        for position, value in enumerate(values):
            has[self.rows_with(value), position] = True
        return has

    def counts(self, selected: Mask) -> Integers:
        """(values,): how many of the selected rows have each."""
        if len(self.values) > _FEW_VALUES:
            return np.add.reduceat(selected.take(self.rows), self.starts[:-1], dtype=np.int32)
        bits = self._bits
        wanted = _packed(selected)[: bits.shape[1]]
        if 4 * np.count_nonzero(wanted) < len(wanted):  # a narrow selection touches few words
            words = np.flatnonzero(wanted)
            bits, wanted = bits.take(words, axis=1), wanted.take(words)
        return np.asarray(np.bitwise_count(bits & wanted).sum(axis=1, dtype=np.int32))

    @cached_property
    def _bits(self) -> Integers:
        """(values, words of 64 rows)."""
        bits = np.zeros((len(self.values), self.rows.max(initial=0) // 64 + 1), np.uint64)
        for code, rows in enumerate(np.split(self.rows, self.starts[1:])[:-1]):
            has = np.zeros(64 * bits.shape[1], bool)
            has[rows] = True
            bits[code] = _packed(has)
        return bits

    def replacing(self, changed: Mask, rows: Sequence[int], values: Sequence[str]) -> Postings:
        """With what the `changed` rows had replaced by these pairs; `self` if that makes no difference."""
        stale = np.flatnonzero(changed.take(self.rows))
        stale_codes = self.starts.searchsorted(stale, "right") - 1
        if len(stale) == len(rows):
            before = zip(self.rows[stale].tolist(), map(self.values.__getitem__, stale_codes.tolist()), strict=True)
            if set(before) == set(zip(rows, values, strict=True)):
                return self
        # Only the pairs are handled one by one: a facet may have as many values as there are works.
        fresh = sorted(value for value in set(values) if self.code_of(value) is None)
        places = np.array([bisect_left(self.values, value) for value in fresh], np.intp)
        merged = np.insert(np.array(self.values, object), places, np.array(fresh, object))
        counts = np.insert(np.diff(self.starts) - np.bincount(stale_codes, minlength=len(self.values)), places, 0)
        code_of = {value: bisect_left(merged, value) for value in set(values)}
        codes = np.array([code_of[value] for value in values], np.intp)
        order = np.argsort(codes, kind="stable")
        all_rows = np.insert(
            np.delete(self.rows, stale), counts.cumsum()[codes[order]], np.array(rows, np.int32)[order]
        )
        counts += np.bincount(codes, minlength=len(merged))
        return Postings(merged[counts > 0].tolist(), np.append(0, counts[counts > 0].cumsum()), all_rows)


def _packed(mask: Mask) -> Integers:
    octets = np.packbits(mask)
    return np.concatenate([octets, np.zeros(-len(octets) % 8, np.uint8)]).view(np.uint64)
