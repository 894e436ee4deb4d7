"""Searching a public view of a collection that has Elasticsearch.

The copy there holds the hidden columns, and may lag behind a new restriction. So it only finds neighbours, among rows
that were chosen here.
"""

from indexer.store import Snapshot
from mappings.arrays import Vectors
from search.backends.embedded import EmbeddedBackend
from search.backends.protocol import Backend, Ranking, Selection


class PublicBackend(EmbeddedBackend):
    def __init__(self, snapshot: Snapshot, server: Backend) -> None:
        super().__init__(snapshot)
        self._server = server

    def nearest(self, space: str, vector: Vectors, selection: Selection, limit: int) -> Ranking:
        rows, scores = self._server.nearest(space, vector, self.by_rows(selection), limit)
        chosen = self._mask(selection)[rows]
        return Ranking(rows[chosen], scores[chosen])
