"""From what the networks give to what is kept: a few vectors for each picture, and one for each label's name."""

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from mappings.arrays import Floats
from mappings.vectors import to_unit

if TYPE_CHECKING:
    from indexer.features.networks import Embedding

# A bare word reads as text to be found in the picture; a caption reads as its subject.
CAPTIONS = ("an artwork depicting {}", "a painting of {}.", "an engraving of {}.", "the {}")
WORD = re.compile(r"\b[^\W\d_]{2,}\b|[^\W\d\x00-\u2e7f]")  # two letters apart from digits, or one East Asian sign


def subject_blocks(embedding: Embedding) -> dict[str, Floats]:
    """What is stored of SigLIP 2's view. The variety among its patches keeps small things that its vector drops."""
    return {"subject": to_unit(embedding.vector), "variety": to_unit(to_unit(embedding.patches).std(axis=(0, 1)))}


def structure_blocks(embedding: Embedding) -> dict[str, Floats]:
    """What is stored of DINOv2's view."""
    return {"composition": np.concatenate([to_unit(embedding.vector), to_unit(embedding.patches.mean(axis=(0, 1)))])}


def name_vectors(names: Sequence[str], read: Callable[[Sequence[str]], Floats]) -> Floats:
    """(names, dimensions) unit vectors in the "subject" space. `read` gives the vectors of texts.

    A code such as "73A52" says nothing of what a picture shows, and gets a vector of zeros.
    """
    vectors = to_unit(read([caption.format(name) for name in names for caption in CAPTIONS]))
    worded = np.array([WORD.search(name) is not None for name in names], bool)
    return to_unit(vectors.reshape(len(names), len(CAPTIONS), vectors.shape[-1]).mean(axis=1) * worded[:, None])
