"""Placing a work's neighbours."""

import numpy as np
from hypothesis import given, settings
from hypothesis.extra.numpy import arrays
from hypothesis.strategies import floats
from scipy.spatial.distance import pdist

from search.neighbourhood import NEIGHBOURS, scaled, spread


def test_scaling_recovers_the_distances_of_points_in_a_plane():
    angles = np.array([0, 0.3, 1, 2.5, 4])
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    assert np.allclose(pdist(scaled(circle @ circle.T)), pdist(circle))


@settings(max_examples=40)
@given(arrays(float, (NEIGHBOURS + 1, 2), elements=floats(-1, 1)))
def test_thumbnails_never_overlap_even_when_works_coincide(points):
    placed = spread(points - points[0])
    assert pdist(placed, "chebyshev").min() > 0.1
    assert np.abs(placed - 0.5).max() <= 0.45
