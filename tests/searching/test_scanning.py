"""The short cuts that the embedded back end takes in a large collection change no answer."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from mappings.vectors import to_bytes, to_unit
from printroom import Collection
from search.backends import embedded, sketches
from search.backends.embedded import EmbeddedBackend, _best, _scan
from search.backends.protocol import AllOf
from search.backends.sketches import Sketch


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


@given(st.integers(0, 2**32 - 1))
@settings(max_examples=10)
def test_no_cosine_passes_its_ceiling_and_most_ceilings_are_low(seed):
    chance = np.random.default_rng(seed)
    stored = to_bytes(
        1 + chance.normal(size=(600, 20)) @ chance.normal(size=(20, 512)) / 5 + chance.normal(size=(600, 512)) / 5
    )
    stored[0] = 0
    sketch = Sketch.of(stored[:590])
    for vector in (stored[1], -stored[2], to_bytes(chance.normal(size=512))):
        ceilings = sketch.ceilings(vector, len(stored))
        assert (ceilings >= to_unit(stored) @ to_unit(vector)).all()
    assert np.median(sketch.ceilings(stored[1], 590) - to_unit(stored[:590]) @ to_unit(stored[1])) < 0.06


def test_a_sketch_changes_no_result(room, monkeypatch):
    collection = Collection(room / "collection", backend="embedded")
    monkeypatch.setattr(embedded, "_STRIDE", 2)

    def nearest():
        with collection._store.read() as snapshot:
            vectors = snapshot.vectors("words", snapshot.rows.in_id_order)
            return [EmbeddedBackend(snapshot).nearest("words", one, AllOf(), 3).rows.tolist() for one in vectors]

    scanned = nearest()
    monkeypatch.setattr(sketches, "MIN_VALUES", 0)
    monkeypatch.setattr(sketches, "_sketchers", {})
    while not any(one.sketch for one in sketches._sketchers.values()):
        assert nearest() == scanned
    assert nearest() == scanned
