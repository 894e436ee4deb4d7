"""The collection folder, and its copy in Elasticsearch. No other package knows SQL or the folder's files."""

from indexer.store.database import NONE
from indexer.store.folder import Store
from indexer.store.snapshot import Snapshot
from indexer.store.transaction import Transaction

__all__ = ["NONE", "Snapshot", "Store", "Transaction"]
