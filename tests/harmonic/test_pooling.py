import numpy as np
import pytest

from indexer.features.networks import Embedding
from indexer.features.pooling import name_vectors, structure_blocks, subject_blocks
from mappings.fields import NETWORK_BLOCKS


def test_the_blocks_are_those_that_labels_are_learnt_from():
    seen = Embedding(np.array([3.0, 4.0]), np.array([[[2.0, 0.0], [0.0, 2.0]]]))
    blocks = subject_blocks(seen) | structure_blocks(seen)
    assert set(blocks) == set(NETWORK_BLOCKS)
    assert blocks["composition"] == pytest.approx([0.6, 0.8, 0.5**0.5, 0.5**0.5])


def test_only_names_with_a_word_get_a_vector():
    names = ["73A52", "12", "A", "11H(JEROME)", "ox", "Anunciação", "馬"]
    vectors = name_vectors(names, lambda texts: np.array([[len(text), 1.0] for text in texts]))
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([0, 0, 0, 1, 1, 1, 1])
