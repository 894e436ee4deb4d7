"""Ranking by pictures, for and against."""

from dataclasses import dataclass

import numpy as np

from indexer.errors import QueryError, did_you_mean
from indexer.store.published import Published
from mappings.arrays import Floats, Integers, Vectors
from mappings.fields import SPACES
from mappings.vectors import cosines, to_bytes, to_histograms, to_unit
from search.backends.protocol import Backend, Selection
from search.query import Example, Query
from search.ranking import HEAD

BY_DEFAULT = ("subject", "composition")  # blended; visual words serve where there are no models
AGAINST = 0.5  # the weight of the examples against, beside those for


@dataclass(frozen=True, eq=False)
class ExampleRanker:
    published: Published
    space: str
    liked: Vectors  # (examples, dimensions)
    unliked: Vectors

    def head(self, backend: Backend, selection: Selection) -> Integers:
        rows = backend.nearest(self.space, to_bytes(self._weights @ to_unit(self._examples)), selection, HEAD).rows
        if SPACES[self.space].measure == "cosine":
            return rows
        rows = np.sort(rows[rows < self.published.size])
        return rows[np.argsort(-self._weights @ self._similarities(rows), kind="stable")]

    def explain(self, rows: Integers) -> list[str]:
        if not len(self.liked):
            return [f"least like the example by {self.space}"] * len(rows)
        closest = self._similarities(rows)[: len(self.liked)].max(axis=0)
        return [f"like the example by {self.space} ({similarity:.2f})" for similarity in closest]

    @property
    def _examples(self) -> Vectors:
        return np.concatenate([self.liked, self.unliked])

    @property
    def _weights(self) -> Floats:
        counts = np.array([len(self.liked), len(self.unliked)])
        return np.repeat(np.array([1, -AGAINST]) / np.maximum(counts, 1), counts)

    def _similarities(self, rows: Integers) -> Floats:
        """(examples, rows), by the space's own measure."""
        vectors = self.published.vectors(self.space, rows)
        if SPACES[self.space].measure == "cosine":
            return np.stack([cosines(example, vectors) for example in self._examples])
        from indexer.annotation.similarity import intersection

        return intersection(to_histograms(self._examples), to_histograms(vectors))


def example_rankers(published: Published, query: Query) -> list[ExampleRanker]:
    offered = [name for name, space in SPACES.items() if space.for_examples]
    if query.by is not None and query.by not in offered:
        raise QueryError(f"Pictures cannot be compared by {query.by!r}. {did_you_mean(query.by, offered)}")
    if not query.like + query.unlike or not published.rows.live.any():
        return []
    spaces = [query.by] if query.by else [name for name in BY_DEFAULT if name in published.spaces] or ["words"]
    if not set(spaces) <= set(published.spaces):
        raise QueryError(f"The collection has no {spaces[0]} vectors yet. `printroom index --models` makes them.")
    found = [_vectors_of(published, example, spaces) for example in query.like + query.unlike]
    stacked = {space: np.stack([vectors[space] for vectors in found]) for space in spaces}
    return [ExampleRanker(published, space, *np.split(stacked[space], [len(query.like)])) for space in spaces]


def _vectors_of(published: Published, example: Example, spaces: list[str]) -> dict[str, Vectors]:
    if not isinstance(example, str):
        from indexer.pipeline.examples import describe_example

        return describe_example(published, example, {SPACES[space].step for space in spaces})
    row = np.array([published.row_of(example)])
    vectors = {space: published.vectors(space, row)[0] for space in spaces}
    if not all(vector.any() for vector in vectors.values()):
        raise QueryError(f"{example}: has not been described yet. Let `printroom index` finish.")
    return vectors
