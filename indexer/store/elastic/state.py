"""What the collection remembers of its copy, so that it knows what to send without asking the server."""

from dataclasses import asdict, dataclass
from typing import Self

from indexer.store.database import Database
from indexer.store.settings import Server, Settings
from indexer.store.snapshot import Snapshot
from mappings.elasticsearch import mapping_version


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

    @classmethod
    def of(cls, db: Database) -> Self | None:
        stored = db.get("elasticsearch")
        return cls(*stored.values()) if stored else None

    def save(self, db: Database) -> None:
        db.put("elasticsearch", asdict(self))

    def suits(self, server: Server) -> bool:
        return (self.url, self.index, self.shards, self.mapping_version) == (
            server.url,
            server.index,
            server.shards,
            mapping_version(),
        )


def count_works(db: Database) -> int:
    return len(Snapshot(db).rows.in_id_order)


def is_outdated(db: Database) -> bool:
    """Whether the copy was made with another mapping than this release's."""
    sent = SyncState.of(db)
    return sent is not None and sent.mapping_version != mapping_version()


def lag(db: Database) -> int:
    """How many works, removed ones included, have changed since they were last sent."""
    server, sent = Settings.of(db).server, SyncState.of(db)
    if server is None:
        return 0
    if sent is None or not sent.suits(server):
        return count_works(db)
    return int(db.value("SELECT count(*) FROM documents WHERE revision > ?", sent.revision))
