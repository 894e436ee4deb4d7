"""Ranking by pictures, for and against.

The back end shortlists by cosine in each space of a mix. The shortlists are then ordered together, by the weighted
sum of each space's own distance.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from indexer.errors import QueryError
from indexer.store import NONE, Snapshot
from mappings.arrays import Floats, Integers
from mappings.fields import NETWORK_STEPS, SPACES
from mappings.vectors import to_bytes, to_unit
from search.backends.protocol import Backend, Selection
from search.distances import Measure, parse_mix
from search.query import Example, Query
from search.ranking import HEAD, SURPLUS

BY_DEFAULT = ("subject", "composition")  # blended; visual words serve where there are no models
AGAINST = 0.5  # the weight of the examples against, beside those for
YARDSTICK = 256  # works whose distances set the unit of each space in a mix; ids are hashes, so any will do
_OPTIONS = {"descriptors": " --tiles 4x4", **dict.fromkeys(NETWORK_STEPS, " --models")}  # by step


@dataclass(frozen=True, eq=False)
class ExampleRanker:
    snapshot: Snapshot
    space: str  # or a mix of them
    liked: Floats  # (examples, values): the records of each space, side by side
    unliked: Floats

    def head(self, backend: Backend, selection: Selection, depth: int) -> Integers:
        measure = SPACES[self.space].measure if self.space in SPACES else "mix"
        # The cosine of visual words nearly gives their order. For the other measures it is only a rough guide.
        listed = {"cosine": depth, "intersection": min(SURPLUS * depth, HEAD)}.get(measure, HEAD)
        shortlists = [
            backend.nearest(one.space, to_bytes(self._votes @ to_unit(one.vectors(records))), selection, listed).rows
            for one, records in self._examples.items()
        ]
        if measure == "cosine":
            return shortlists[0]
        rows = self._described(np.unique(np.concatenate(shortlists)))
        if not len(rows):
            return rows
        distance = sum(weight * self._votes @ self._distances(one, rows) for one, weight in self._weights.items())
        return rows[np.argsort(distance, kind="stable")[:depth]]

    def explain(self, rows: Integers) -> list[str]:
        if not len(self.liked) or not len(rows):
            return [f"least like the example by {', '.join(self._mix)}"] * len(rows)
        parts = [map(one.in_words, self._distances(one, rows)[: len(self.liked)].min(axis=0)) for one in self._examples]
        return [f"like the example by {', '.join(words)}" for words in zip(*parts, strict=True)]

    @cached_property
    def _mix(self) -> dict[str, float]:
        return parse_mix(self.space)

    @cached_property
    def _examples(self) -> dict[Measure, Floats]:
        measures = [Measure(space) for space in self._mix]
        widths = [_records(self.snapshot, one, np.zeros(0, int)).shape[1] for one in measures]
        records = np.split(np.concatenate([self.liked, self.unliked]), np.cumsum(widths)[:-1], axis=1)
        return dict(zip(measures, records, strict=True))

    @cached_property
    def _weights(self) -> dict[Measure, float]:
        """The user's, over how much each distance varies in the collection, so that equal weights have equal say."""
        if len(self._mix) == 1:
            return dict.fromkeys(self._examples, 1.0)
        sample = self._described(self.snapshot.rows.in_id_order[: 4 * YARDSTICK])[:YARDSTICK]
        spreads = {one: float(self._distances(one, sample).std(axis=1).mean()) for one in self._examples}
        # A distance that does not vary has only rounding to say, which must not be magnified.
        return {one: self._mix[one.space] / max(spread, 0.01) for one, spread in spreads.items()}

    @property
    def _votes(self) -> Floats:
        counts = np.array([len(self.liked), len(self.unliked)])
        return np.repeat(np.array([1, -AGAINST]) / np.maximum(counts, 1), counts)

    def _described(self, rows: Integers) -> Integers:
        rows = rows[rows < self.snapshot.size]
        for space in self._mix:
            rows = rows[self.snapshot.slots(SPACES[space].step)[rows] != NONE]
        return rows

    def _distances(self, measure: Measure, rows: Integers) -> Floats:
        """(examples, rows)."""
        return measure.distances(self._examples[measure], _records(self.snapshot, measure, rows))


def example_rankers(snapshot: Snapshot, query: Query) -> list[ExampleRanker]:
    mix = {} if query.by is None else parse_mix(query.by)
    if not query.like + query.unlike or not snapshot.rows.live.any():
        return []
    spaces = list(mix) or [name for name in BY_DEFAULT if name in snapshot.spaces] or ["words"]
    for space in spaces:
        if space not in snapshot.spaces:
            option = _OPTIONS.get(SPACES[space].step, "")
            raise QueryError(f"The collection has no {space} vectors yet. `printroom index{option}` makes them.")
    found = [_records_of(snapshot, example, spaces) for example in query.like + query.unlike]
    if not any(records.any() for one in found for records in one.values()):
        raise QueryError(f"The example is blank, so nothing is like it by {' or '.join(spaces)}. Try --by colours.")
    stacked = {space: np.concatenate([records[space] for records in found]) for space in spaces}
    if query.by and len(mix) > 1:
        stacked = {query.by: np.hstack(list(stacked.values()))}
    return [ExampleRanker(snapshot, by, *np.split(records, [len(query.like)])) for by, records in stacked.items()]


def _records(snapshot: Snapshot, measure: Measure, rows: Integers) -> Floats:
    return measure.records({name: snapshot.vectors(name, rows) for name in measure.arrays})


def _records_of(snapshot: Snapshot, example: Example, spaces: list[str]) -> dict[str, Floats]:
    """By space, (1, values)."""
    if not isinstance(example, str):
        from indexer.pipeline.describe.examples import describe_example

        arrays = describe_example(snapshot, example, {SPACES[space].step for space in spaces})
        return {space: Measure(space).records({name: one[None] for name, one in arrays.items()}) for space in spaces}
    row = np.array([snapshot.row_of(example)])
    if any(snapshot.slots(SPACES[space].step)[row] == NONE for space in spaces):
        raise QueryError(f"{example}: has not been described yet. Let `printroom index` finish.")
    return {space: _records(snapshot, Measure(space), row) for space in spaces}
