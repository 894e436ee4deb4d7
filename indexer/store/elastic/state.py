"""What the collection remembers of its copy, so that it knows what to send without asking the server."""

from dataclasses import asdict, dataclass, field
from typing import Self

import numpy as np

from indexer.store.folder import Store
from indexer.store.settings import Server
from indexer.store.snapshot import Snapshot
from mappings import graphs
from mappings.arrays import Arrays
from mappings.elasticsearch import mapping_version, vector_name


@dataclass(frozen=True)
class SyncState:
    """The copy has everything up to `revision`, provided that it bears one of `tokens`.

    Each sync that writes first marks the copy with a new token. A token that we do not know thus shows that this
    folder or the server was restored from a backup, or that a twin of this folder has written there.
    """

    url: str
    index: str
    shards: int
    mapping_version: str
    revision: int
    tokens: list[str]  # two while a sync is under way, as it may die before or after marking the copy
    graphs: list[str] = field(default_factory=list)  # the vectors that have a short form in every document

    @classmethod
    def of(cls, snapshot: Snapshot) -> Self | None:
        stored = snapshot._db.get("elasticsearch")
        return cls(**stored) if stored else None

    def save(self, store: Store) -> None:
        with store.write() as transaction:
            transaction._db.put("elasticsearch", asdict(self))

    def suits(self, server: Server) -> bool:
        same_place = (self.url, self.index, self.shards) == (server.url, server.index, server.shards)
        return same_place and self.mapping_version == mapping_version()


def is_outdated(snapshot: Snapshot) -> bool:
    """Whether the copy was made with another mapping than this release's."""
    sent = SyncState.of(snapshot)
    return sent is not None and sent.mapping_version != mapping_version()


def lag(snapshot: Snapshot) -> int:
    """How many works, removed ones included, have changed since they were last sent."""
    server, sent = snapshot.stored_settings.server, SyncState.of(snapshot)
    if server is None:
        return 0
    if sent is None or not sent.suits(server):
        return len(snapshot)
    since = "SELECT count(*) FROM documents WHERE revision > ?"
    return snapshot.remembered(lag, lambda: int(snapshot._db.value(since, sent.revision)))


def axes_of(snapshot: Snapshot, vector: str) -> Arrays | None:
    """They are fitted once and never change, so every copy that this collection sends has the same."""
    return snapshot._db.load(f"axes/{vector}", dict)


def fit_graph_axes(store: Store) -> None:
    """For a collection that has outgrown scanning."""
    with store.read() as snapshot:
        fitted = {
            name: graphs.fit_axes(stored)
            for space, name in vector_names(snapshot).items()
            if space in graphs.GRAPHED_SPACES and axes_of(snapshot, name) is None
            if len(stored := np.asarray(snapshot.array(space))) > graphs.MAX_SCANNED
        }
    for name, axes in fitted.items():
        with store.write() as transaction:
            transaction._db.save(f"axes/{name}", axes)


def vector_names(snapshot: Snapshot) -> dict[str, str]:
    """By space."""
    return {space: vector_name(space, np.shape(snapshot.array(space))[1]) for space in snapshot.spaces}


def last_row(snapshot: Snapshot) -> int:
    return int(snapshot._db.value("SELECT coalesce(max(row), -1) FROM documents"))
