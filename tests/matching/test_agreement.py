import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.matching.agreement import agree
from indexer.matching.correspondence import correspond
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
    assert correspond(block, PATCHES[0]).transform == pytest.approx(place, abs=1e-4)


def test_blank_patches_correspond_to_nothing():
    assert correspond(np.zeros_like(PATCHES[0]), PATCHES[0]).score == 0


def test_unglazing_removes_joints_and_keeps_shapes():
    painting = np.full((90, 90, 3), 255, np.uint8)
    painting[35:55, 35:55] = (20, 40, 140)
    tiled = painting.copy()
    tiled[20:22] = tiled[:, 70:72] = 120
    assert (unglaze(tiled) != np.where(painting[..., :1] == 255, 255, 0)).mean() < 0.001
