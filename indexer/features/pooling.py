"""From what the networks give to what is kept: a few vectors for each picture, and one for each label's name."""

import re
from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from mappings.arrays import Floats
from mappings.vectors import to_unit

# Ours. A bare word reads as text to be found in the picture; a caption reads as its subject.
CAPTIONS = ("an artwork depicting {}", "a painting of {}.", "a picture of {}.")
WORD = re.compile(r"\b[^\W\d_]{2,}\b|[^\W\d\x00-\u2e7f]")  # two letters apart from digits, or one East Asian sign


class Seen(Protocol):
    """A network's view of one picture."""

    @property
    def vector(self) -> Floats: ...

    @property
    def patches(self) -> Floats: ...


def subject_blocks(seen: Seen) -> dict[str, Floats]:
    """What is stored of SigLIP 2's view."""
    return {"subject": to_unit(seen.vector)}


def structure_blocks(seen: Seen) -> dict[str, Floats]:
    """What is stored of DINOv2's view."""
    patches = seen.patches.reshape(-1, seen.patches.shape[-1])
    return {"composition": np.concatenate([to_unit(seen.vector), to_unit(patches.mean(axis=0, dtype=np.float32))])}


def name_vectors(names: Sequence[str], read: Callable[[Sequence[str]], Floats]) -> Floats:
    """(names, dimensions) unit vectors in the "subject" space. `read` gives the vectors of texts.

    A code such as "73A52" says nothing of what a picture shows, and gets a vector of zeros.
    """
    vectors = to_unit(read([caption.format(name) for name in names for caption in CAPTIONS]))
    worded = np.array([WORD.search(name) is not None for name in names], bool)
    return to_unit(vectors.reshape(len(names), len(CAPTIONS), vectors.shape[-1]).mean(axis=1) * worded[:, None])
