import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.matching.agreement import agree
from indexer.matching.families.strength import RANKS, USUAL, strength, yardsticks
from indexer.matching.geometry import onto
from indexer.matching.tiles import unglaze

PATCHES = np.random.default_rng(0).integers(-127, 128, (2, 16, 16, 96), np.int8)


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.integers(0, 6), st.integers(0, 6), st.integers(7, 10))
def test_a_cut_out_block_of_patches_is_put_back_where_it_came_from(left, top, side):
    block, place = PATCHES[0, top : top + side, left : left + side], onto(*np.array([left, top, side, side]) / 16)
    agreement = agree(block, PATCHES)
    assert agreement.transforms[0] == pytest.approx(place, abs=0.01)
    assert agreement.support[0].mean() > 0.9 > 0.1 > agreement.support[1].mean()


@given(st.lists(st.floats(0.05, 0.3), min_size=1, max_size=14))
def test_a_yardstick_is_the_mean_of_the_middling_look_alikes_and_ignores_copies(evidence):
    ends = np.array([(0, other) for other in range(1, len(evidence) + 2)])
    found = yardsticks(len(ends) + 1, ends, np.array([*evidence, 0.3]), np.array([0] * len(evidence) + [0.5]))
    assert found[0] == pytest.approx(np.mean([*sorted(evidence, reverse=True), *[USUAL] * 8][RANKS]), rel=1e-5)
    assert strength(0.2, 0.1, found[0], found[1]) == strength(0.2, 0.1, found[1], found[0])


def test_unglazing_removes_joints_and_keeps_shapes():
    painting = np.full((90, 90, 3), 255, np.uint8)
    painting[35:55, 35:55] = (20, 40, 140)
    tiled = painting.copy()
    tiled[20:22] = tiled[:, 70:72] = 120
    assert (unglaze(tiled) != np.where(painting[..., :1] == 255, 255, 0)).mean() < 0.001
