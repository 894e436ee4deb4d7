import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from mappings.vectors import to_unit
from printroom.study.maps import among, gridded, scaled


def test_scaling_recovers_the_distances_of_points_on_a_circle():
    angles = np.random.default_rng(0).uniform(0, 6, 40)
    vectors = np.column_stack([np.cos(angles), np.zeros(40), np.sin(angles)])
    assert np.allclose(pdist(scaled(vectors)), pdist(vectors), atol=1e-4)


def test_works_beyond_the_landmarks_join_their_own_kind():
    chance = np.random.default_rng(0)
    kinds = np.arange(400) % 4
    vectors = to_unit(chance.normal(size=(4, 30))[kinds] + 0.2 * chance.normal(size=(400, 30)))
    places = scaled(vectors[:40])
    points = among(vectors[40:], vectors[:40], places)
    nearest = np.linalg.norm(points[:, None] - places, axis=2).argmin(axis=1)
    assert (kinds[nearest] == kinds[40:]).all()


@given(st.integers(1, 9), st.integers(1, 9), st.integers(0, 8))
def test_every_point_gets_its_own_cell_and_a_lattice_keeps_its_shape(columns, lines, spare):
    lattice = np.random.default_rng(0).permutation(np.argwhere(np.ones((columns, lines))))
    assert (gridded(lattice * 0.1, columns, lines) == lattice).all()
    cells = gridded(lattice[spare:] * 0.0, columns, lines)
    assert len(set(map(tuple, cells))) == len(cells)
    assert (cells < (columns, lines)).all()
