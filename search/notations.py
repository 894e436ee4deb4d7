"""Iconclass notations to offer for works that have no label."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from indexer.annotation.notations import likely_notations
from indexer.errors import QueryError
from indexer.reading.catalogue.iconclass import entry
from indexer.store import NONE, Snapshot
from mappings.arrays import Integers
from mappings.fields import ICONCLASS
from mappings.work import Work
from search.backends.protocol import AllOf, Among, AnyOf, Backend, Filled, Has, Not
from search.examples import BY_DEFAULT

PER_WORK = 5
NEIGHBOURS = 5  # in each space


@dataclass(frozen=True)
class Proposal:
    work: Work
    column: str  # in which to confirm one
    notations: dict[str, str]  # the likeliest first, each with its English text

    def as_dict(self) -> dict[str, Any]:
        return {**vars(self), "work": self.work.as_dict()}


def unlabelled(snapshot: Snapshot, backend: Backend, after: str | None, limit: int) -> Integers:
    """In id order, after the work given."""
    filled = [Filled(f"labels.{column}") for column in snapshot.label_columns]
    filled += [Filled(f"catalogue.{column}") for column in snapshot.settings.notations]
    lesser = Has("work.blank", ("yes",)), Has("work.main-view", ("no",))
    rows = backend.ordered(Not(AnyOf((*filled, *lesser))), "id", 0, snapshot.size)
    rows = rows[rows < snapshot.size]
    return rows[snapshot.rows.id[rows] > (int(after, 16) if after else -1)][:limit]


def proposals(snapshot: Snapshot, backend: Backend, rows: Iterable[int]) -> Iterator[Proposal]:
    if "subject" not in snapshot.spaces:
        raise QueryError("Notations are suggested by the networks. `printroom index --models` runs them.")
    column = next((one for one in snapshot.label_columns if snapshot.settings.has_notations(one)), ICONCLASS)
    for row, work in snapshot.works(rows):
        if snapshot.slots("subject")[row] != NONE:
            found = likely_notations(*_evidence(snapshot, backend, row), 2 * PER_WORK)
            kept = [one for one in found if one not in work.rejected.get(column, ())][:PER_WORK]
            yield Proposal(work, column, {one: known["text"]["en"] for one in kept if (known := entry(one))})


def _evidence(snapshot: Snapshot, backend: Backend, row: int) -> tuple[Any, Any]:
    if snapshot.settings.network != "base":  # the texts' vectors are in the base network's space
        from indexer.features.networks import SIGLIP
        from indexer.reading.pictures import read_named

        vector = SIGLIP.embed_image(read_named(snapshot.thumbnail(row)).pixels, snapshot.settings.model_path).vector
        return vector, np.zeros((0, len(vector)))
    others = AllOf((Not(Among((row,))),))
    spaces = [space for space in BY_DEFAULT if space in snapshot.spaces]
    near = [backend.nearest(one, snapshot.vectors(one, np.array([row]))[0], others, NEIGHBOURS).rows for one in spaces]
    vectors = snapshot.vectors("subject", np.concatenate([[row], *near]))
    return vectors[0], vectors[1:]
