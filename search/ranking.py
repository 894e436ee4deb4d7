"""Rankers, and the blend of their lists.

Each ranker gives a head of fixed depth, whatever page is asked for, so that paging never repeats or skips a work.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from mappings.arrays import Integers
from search.backends.protocol import Backend, ByScore, Selection

HEAD = 1000
_DAMPING = 60  # reciprocal rank fusion's usual constant (Cormack, Clarke and Büttcher 2009)


class Ranker(Protocol):
    def head(self, backend: Backend, selection: Selection) -> Integers:
        """Up to HEAD of the selected rows, best first."""


@dataclass(frozen=True)
class WordRanker:
    terms: tuple[str, ...]

    def head(self, backend: Backend, selection: Selection) -> Integers:
        return backend.by_words(self.terms, selection, HEAD).rows


@dataclass(frozen=True)
class ScoreRanker:
    order: ByScore

    def head(self, backend: Backend, selection: Selection) -> Integers:
        return backend.ordered(selection, self.order, 0, HEAD)


def blend(heads: Sequence[Integers]) -> Integers:
    """Reciprocal rank fusion: a work earns more from each list the nearer it is to the top."""
    if len(heads) == 1:
        return heads[0]
    rows, position = np.unique(np.concatenate(heads), return_inverse=True)
    earned = np.bincount(position, np.concatenate([1 / (_DAMPING + 1 + np.arange(len(head))) for head in heads]))
    return rows[np.argsort(-earned, kind="stable")]
