"""Bringing the copy up to date: the changes alone if it can be trusted, else a new index swapped in whole."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from indexer.errors import ServerError
from indexer.store.elastic.bulk import IF_DOWN, delete_action, documents, index_action, load
from indexer.store.elastic.connection import connected
from indexer.store.elastic.indices import Index, Indices, filling_alias, new_token
from indexer.store.elastic.state import SyncState, axes_of, fit_graph_axes, vector_names
from indexer.store.folder import Store
from indexer.store.snapshot import Snapshot
from mappings.elasticsearch import Json, mapping, mapping_version
from mappings.fields import LABEL_GROUPS


def sync(store: Store, progress: Callable[[int, int], None], rebuild: bool = False) -> int:
    """Send what the server lacks, and return how many works that was. They can be searched when this returns.

    The caller holds `store.turn`. `progress` is told how many works are sent, and of how many.
    """
    fit_graph_axes(store)
    with store.read() as snapshot:
        server = snapshot.settings.server
        if server is None:
            return 0
        with connected(server, IF_DOWN) as client:
            return _Sync(store, snapshot, Indices(client, server, snapshot.uuid), progress).run(rebuild)


@dataclass(frozen=True)
class _Sync:
    store: Store
    snapshot: Snapshot
    indices: Indices
    progress: Callable[[int, int], None]

    def run(self, rebuild: bool) -> int:
        ours, sent = self.indices.ours(), SyncState.of(self.snapshot)
        self.indices.sweep(ours)
        current = self.indices.current(ours)
        if not (current and sent and current.continues(sent, self.indices.server)):
            if sent:
                replace(sent, revision=0, tokens=[]).save(self.store)  # so that the lag is true should this run fail
        elif not rebuild and sent.graphs == self._graphs():
            changed = self._update(current, sent)
            if self._is_whole(current.name):
                return changed
        return self._rebuild()

    def _update(self, index: Index, sent: SyncState) -> int:
        db, token = self.snapshot._db, index.mark["token"]
        self.indices.set_replicas(index)
        since = "FROM documents WHERE revision > ? AND body"
        rows = sorted(row for (row,) in db.run(f"SELECT row {since} NOT NULL", sent.revision))
        removed = [work_id for (work_id,) in db.run(f"SELECT id {since} IS NULL", sent.revision)]
        if rows or removed:
            token = new_token()
            replace(sent, tokens=[index.mark["token"], token]).save(self.store)
            self.indices.extend(index, self._mapping(), token)
            self._send(self.indices.alias, rows, removed)
        if self._in_step(token) != sent:
            self._in_step(token).save(self.store)
        return len(rows) + len(removed)

    def _rebuild(self) -> int:
        server, token = self.indices.server, new_token()
        rows = np.flatnonzero(self.snapshot.rows.live).tolist()
        name = self.indices.create(self._mapping(), token, await_replicas=True)
        self._send(filling_alias(name), rows, [])
        if not self._is_whole(name):
            raise ServerError(f"{server.url}: '{name}' was changed while being filled. Run `printroom index` again.")
        self.indices.swap(name)
        self._in_step(token).save(self.store)
        return len(rows)

    def _send(self, alias: str, rows: list[int], removed: list[str]) -> None:
        client, total = self.indices.client, len(rows) + len(removed)
        bodies = documents(self.snapshot, rows, self.snapshot.spaces)
        actions = chain(map(delete_action, removed), map(index_action, bodies))
        self.progress(0, total)
        load(client, self.indices.server, alias, actions, lambda done: self.progress(done, total))
        client.indices.refresh(index=alias)

    def _is_whole(self, name: str) -> bool:
        """False if somebody else has added or deleted documents."""
        return self.indices.count(name) == len(self.snapshot)

    def _mapping(self) -> Json:
        """Columns that are still empty are included, so that a dashboard can name them."""
        settings = self.snapshot.settings
        facets = [
            *self.snapshot.facet_names(),
            *(f"catalogue.{column}" for column in settings.columns),
            *(f"{group}.{column}" for group in LABEL_GROUPS for column in settings.labels),
        ]
        return mapping(facets, self.snapshot.scored_labels)

    def _in_step(self, token: str) -> SyncState:
        server = self.indices.server
        return SyncState(
            server.url,
            server.index,
            server.shards,
            mapping_version(),
            self.snapshot.version("revision"),
            [token],
            self._graphs(),
        )

    def _graphs(self) -> list[str]:
        return [name for name in vector_names(self.snapshot).values() if axes_of(self.snapshot, name)]
