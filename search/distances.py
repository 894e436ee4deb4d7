"""What pictures are compared by: one space or a weighted mix, and how each space measures distance."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from indexer.errors import QueryError, did_you_mean
from mappings.arrays import Arrays, Floats, Vectors
from mappings.fields import SPACES
from mappings.text import fold
from mappings.vectors import cosines, to_histograms
from search.names import british


def parse_mix(by: str) -> dict[str, float]:
    """By space, its weight, from such as `hue:2,lightness`. Spaces that weigh nothing are left out."""
    offered = [name for name, space in SPACES.items() if space.for_examples]
    mix: dict[str, float] = {}
    for part in by.split(","):
        typed, colon, weight = map(str.strip, part.partition(":"))
        space = british(fold(typed))
        if space not in offered:
            raise QueryError(f"Pictures cannot be compared by {typed!r}. {did_you_mean(typed, offered)}")
        if space in mix:
            raise QueryError(f"{by!r} names {space} twice. Name it once, with a weight such as {space}:2.")
        try:
            mix[space] = float(weight) if colon else 1
        except ValueError:
            mix[space] = math.nan
        if not 0 <= mix[space] < math.inf:
            raise QueryError(f"{part.strip()!r} has no usable weight. Write a number from 0 up, such as {space}:2.")
    if not (largest := max(mix.values())):
        raise QueryError(f"Every weight in {by!r} is zero. Give one a weight above zero.")
    return {space: weight / largest for space, weight in mix.items() if weight}


@dataclass(frozen=True)
class Measure:
    """A space's own distance. A work's *record* is its vector in the space, then whatever else that needs."""

    space: str

    @property
    def arrays(self) -> list[str]:
        """The steps' arrays that make up a record."""
        further = {"transport": ["colour-histogram"], "descriptor": [f"whole-{self.space}"]}
        return [self.space, *further.get(SPACES[self.space].measure, [])]

    def records(self, arrays: Arrays) -> Floats:
        """(works, values) from those arrays, each (works, ...)."""
        vectors, *further = (arrays[name] for name in self.arrays)
        if SPACES[self.space].measure == "transport":
            from indexer.features.aspects import margin

            further = [margin(self.space, further[0].astype(np.float16))]  # as stored, also for a new picture
        return np.hstack([vectors, *further], dtype=np.float32)

    def vectors(self, records: Floats) -> Vectors:
        return records[:, : SPACES[self.space].dimensions if len(self.arrays) > 1 else None].astype(np.int8)

    def distances(self, examples: Floats, others: Floats) -> Floats:
        """(examples, others), from their records."""
        measure, start = SPACES[self.space].measure, SPACES[self.space].dimensions
        if measure == "cosine":
            vectors = self.vectors(others)
            return 1 - np.stack([cosines(example, vectors) for example in self.vectors(examples)])
        if measure == "intersection":
            from indexer.annotation.similarity import intersection

            return 1 - intersection(to_histograms(self.vectors(examples)), to_histograms(self.vectors(others)))
        if measure == "transport":
            from indexer.features.aspects import aspect_distance

            distance = partial(aspect_distance, self.space)
        else:
            from indexer.features.mpeg7 import KINDS

            distance = partial(KINDS[self.space].distance)
        return np.stack([distance(example, others[:, start:]) for example in examples[:, start:]])

    def in_words(self, distance: float) -> str:
        is_similarity = SPACES[self.space].measure in ("cosine", "intersection")
        return f"{self.space} ({1 - distance:.2f})" if is_similarity else f"{self.space} (distance {distance:.2f})"
