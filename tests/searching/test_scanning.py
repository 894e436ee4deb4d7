"""The short cuts that the embedded back end takes in a large collection change no answer."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from mappings.vectors import to_unit
from search.backends.embedded import _best, _scan


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 5000), st.sampled_from([0, 1, 20, 60, 1000]), st.sampled_from([1, 3, 10**6]))
def test_the_best_are_those_of_a_full_sort_with_ties_in_row_order(size, limit, levels):
    scores = np.random.default_rng(size).integers(levels, size=size)
    assert _best(np.arange(size), scores, limit).rows.tolist() == np.argsort(-scores, kind="stable")[:limit].tolist()


def test_a_scan_that_threads_share_gives_every_cosine_in_its_place():
    stored = np.random.default_rng(0).integers(-127, 128, (22_001, 768), np.int8)
    assert np.allclose(_scan(stored[0], stored), to_unit(stored) @ to_unit(stored[0]), atol=1e-4)
    slots = np.arange(22_000, 0, -3)
    assert (_scan(stored[0], stored, slots) == _scan(stored[0], stored)[slots]).all()
