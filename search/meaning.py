"""Finding pictures by what they show: the words become a vector in the space of the pictures' subjects."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from indexer.store import Snapshot
from mappings.arrays import Integers, Vectors
from mappings.vectors import to_bytes
from search.backends.protocol import Backend, Selection

SPACE = "subject"
# Both were chosen with benchmarks/meaning.py. Nonsense seldom reaches the first cosine. The second matters where
# most of a collection is somewhat like the words, as religious paintings all are to "annunciation".
MIN_COSINE = 0.09
MIN_SHARE_OF_BEST = 0.7


@dataclass(frozen=True, eq=False)
class MeaningRanker:
    vector: Vectors

    def matches(self, backend: Backend) -> Integers:
        """In the whole collection, so that filters cannot change what the words mean."""
        rows, cosines = backend.similar(SPACE, self.vector, MIN_COSINE)
        return rows.compress(cosines >= MIN_SHARE_OF_BEST * cosines.max(initial=0))

    def head(self, backend: Backend, selection: Selection, depth: int) -> Integers:
        return backend.nearest(SPACE, self.vector, selection, depth).rows


def meaning_ranker(snapshot: Snapshot, words: str) -> MeaningRanker | None:
    return MeaningRanker(_vector_of(words, snapshot.settings.model_path)) if SPACE in snapshot.spaces else None


@lru_cache(maxsize=256)  # each page and each facet click asks again
def _vector_of(words: str, folder: Path | None) -> Vectors:
    from indexer.features.networks import SIGLIP

    return to_bytes(SIGLIP.embed_texts([words], folder)[0])
