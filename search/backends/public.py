"""Searching a public view of a collection that has Elasticsearch.

The copy there holds the hidden columns, and may lag behind a new restriction. So it only finds neighbours, among rows
that were chosen here.
"""

import numpy as np

from indexer.store import Snapshot
from mappings.arrays import Vectors
from search.backends.embedded import EmbeddedBackend
from search.backends.protocol import Among, Backend, Not, Ranking, Selection


class PublicBackend(EmbeddedBackend):
    def __init__(self, snapshot: Snapshot, server: Backend) -> None:
        super().__init__(snapshot)
        self._server = server

    def nearest(self, space: str, vector: Vectors, selection: Selection, limit: int) -> Ranking:
        chosen = self._mask(selection)
        are_few = 2 * np.count_nonzero(chosen) < len(chosen)
        listed = Among(tuple(np.flatnonzero(chosen == are_few).tolist()))
        rows, scores = self._server.nearest(space, vector, listed if are_few else Not(listed), limit)
        return Ranking(rows[chosen[rows]], scores[chosen[rows]])
