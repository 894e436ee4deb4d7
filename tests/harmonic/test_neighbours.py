import numpy as np
import pytest

from indexer.matching import neighbours
from mappings.vectors import to_unit


def scattered(works):
    chance = np.random.default_rng(0)
    return to_unit(chance.normal(size=(50, 16))[chance.integers(50, size=works)] + chance.normal(size=(works, 16)) / 2)


@pytest.mark.parametrize(("exhaustive", "least_recall"), [(4000, 0.999), (100, 0.95)])
def test_neighbours_are_those_of_a_full_comparison(monkeypatch, exhaustive, least_recall):
    monkeypatch.setattr(neighbours, "MAX_EXHAUSTIVE", exhaustive)
    vectors = scattered(4000)
    found, cosines = neighbours.nearest_neighbours(vectors, 5)
    every = vectors @ vectors.T - 3 * np.eye(4000, dtype=np.float32)
    assert (cosines >= np.partition(every, -5)[:, -5, None] - 1e-5).mean() >= least_recall
    assert np.allclose(cosines, np.take_along_axis(every, found, axis=1), atol=1e-5)
    assert (np.diff(cosines) <= 0).all()


def test_missing_neighbours_are_padded():
    assert neighbours.nearest_neighbours(scattered(2), 2)[0].tolist() == [[1, -1], [0, -1]]


def test_a_heap_of_equal_works_is_searched_in_parts(monkeypatch):
    monkeypatch.setattr(neighbours, "MAX_EXHAUSTIVE", 100)
    monkeypatch.setattr(neighbours, "LARGEST_CELL", 100)
    found, _ = neighbours.nearest_neighbours(np.tile(scattered(1), (1000, 1)), 3)
    assert ((found >= 0) & (found != np.arange(1000)[:, None])).all()
