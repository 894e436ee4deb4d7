"""New works can be browsed before the networks have seen them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer.pipeline.describe import stage
from mappings.vectors import from_nibbles, to_bytes, to_nibbles, to_unit
from printroom import Collection
from tests.drawing import print_room


def test_works_have_thumbnail_catalogue_and_colour_before_the_networks_start(tmp_path, monkeypatch):
    print_room(tmp_path, each=2)
    monkeypatch.setattr(stage, "_LARGE_BYTES", 0)
    monkeypatch.setattr(stage, "_MAX_KEPT", 4)
    early = []

    def look(stage, done, _):
        if (stage, done) == ("Describing pictures", 1):
            early.extend(hit.work for hit in collection.search(colours=["red"]).hits)
            assert all(work.catalogue and work.colour and collection.thumbnail(work.id) for work in early)
            assert "subject" not in collection.overview()["spaces"]

    collection = Collection(tmp_path / "collection", progress=look)
    summary = collection.index(tmp_path / "pictures", catalogue=tmp_path / "catalogue.csv")
    assert (len(early), summary.added, summary.read) == (4, 6, 6)
    assert all(collection.search(like=work.id, by="subject").hits[0].work.id == work.id for work in early)


@given(st.integers(0, 2**32 - 1))
def test_patches_keep_their_direction_in_four_bits(seed):
    patches = to_bytes(np.random.default_rng(seed).normal(size=(2, 8, 96)))
    packed = to_nibbles(patches)
    assert packed.nbytes == patches.nbytes // 2
    # Max (1960): 16 even levels leave 1.154% of a normal variable's variance.
    assert np.vecdot(to_unit(from_nibbles(packed)), to_unit(patches)).mean() == pytest.approx(0.9942, abs=0.003)
