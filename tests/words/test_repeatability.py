import numpy as np

from indexer.features.sift import describe_patches
from tests.drawing import MOTIFS, draw


def test_descriptors_do_not_depend_on_where_arrays_lie_in_memory():
    pictures = [np.array(draw(motif, seed)) for motif in MOTIFS for seed in range(6)]
    first, clutter = np.array([describe_patches(picture) for picture in pictures]), []
    for size in np.random.default_rng(0).integers(200, 90_000, 10):
        clutter.append(np.empty(size, np.uint8))
        assert (np.array([describe_patches(picture) for picture in pictures]) == first).all()
