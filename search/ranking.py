"""Rankers, and the blend of their lists.

Works are ranked in two stages of fixed depth, whatever page is asked for. The first is cheap and fills the first pages.
The second leaves out what the first took, so paging never repeats or skips a work, even where an approximate back end
finds other neighbours when it looks deeper.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from mappings.arrays import Integers
from search.backends.protocol import Backend, ByScore, Clauses, Selection

FIRST = 60  # works in the first stage: one screen of the page
HEAD = 1000  # works from each ranker in the second
# A list that is to be blended or reordered is this many times as deep as what is kept of it. On 6,231 woodcuts, the
# first 20 and 60 then share the example's genre and block as often as with lists of 1,000.
SURPLUS = 3
_DAMPING = 60  # reciprocal rank fusion's usual constant (Cormack, Clarke and Büttcher 2009)


class Ranker(Protocol):
    def head(self, backend: Backend, selection: Selection, depth: int) -> Integers:
        """Up to `depth` of the selected rows, best first."""


@dataclass(frozen=True)
class WordRanker:
    clauses: Clauses

    def head(self, backend: Backend, selection: Selection, depth: int) -> Integers:
        return backend.by_words(self.clauses, selection, depth).rows


@dataclass(frozen=True)
class ScoreRanker:
    order: ByScore

    def head(self, backend: Backend, selection: Selection, depth: int) -> Integers:
        return backend.ordered(selection, self.order, 0, depth)


def leading(rankers: Sequence[Ranker], backend: Backend, selection: Selection, wanted: int) -> Integers:
    """The best of the selected rows: at least `wanted`, if so many are ranked. Wanting more only adds to the end."""
    depth = FIRST if len(rankers) == 1 else SURPLUS * FIRST
    first = blend([ranker.head(backend, selection, depth) for ranker in rankers])[:FIRST]
    if wanted <= len(first):
        return first
    second = blend([ranker.head(backend, selection, HEAD) for ranker in rankers])
    return np.concatenate([first, second[~np.isin(second, first)]])


def blend(heads: Sequence[Integers]) -> Integers:
    """Reciprocal rank fusion: a work earns more from each list the nearer it is to the top."""
    if len(heads) == 1:
        return heads[0]
    rows, position = np.unique(np.concatenate(heads), return_inverse=True)
    earned = np.bincount(position, np.concatenate([1 / (_DAMPING + 1 + np.arange(len(head))) for head in heads]))
    return np.asarray(rows[np.argsort(-earned, kind="stable")])
