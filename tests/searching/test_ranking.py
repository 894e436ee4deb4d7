"""The two stages of ranking, above rankers that are as fickle as an approximate back end may be."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from search.ranking import FIRST, HEAD, leading


class Fickle:
    """At each depth it overlooks a different tenth of the works."""

    def __init__(self, seed):
        self.order, self.depths = np.random.default_rng(seed).permutation(3000), []

    def head(self, backend, selection, depth):
        self.depths.append(depth)
        return self.order[np.random.default_rng(depth).random(len(self.order)) > 0.1][:depth]


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.integers(1, 3), st.integers(1, HEAD))
def test_wanting_more_only_adds_to_the_end(count, wanted):
    rankers = [Fickle(seed) for seed in range(count)]
    some, whole = (leading(rankers, None, None, depth).tolist() for depth in (wanted, 3000))
    assert len(some) >= wanted
    assert some == whole[: len(some)]
    assert len(set(whole)) == len(whole)


def test_what_the_first_stage_overlooks_comes_next():
    ranker = Fickle(0)
    ranked = leading([ranker], None, None, HEAD).tolist()
    overlooked = [row for row in ranker.head(None, None, HEAD)[:FIRST] if row not in ranked[:FIRST]]
    assert ranked[FIRST : FIRST + len(overlooked)] == overlooked != []


def test_a_first_page_asks_for_one_short_list():
    ranker = Fickle(0)
    leading([ranker], None, None, 20)
    assert ranker.depths == [FIRST]
