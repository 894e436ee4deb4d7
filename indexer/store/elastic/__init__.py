"""The collection's copy in Elasticsearch. Importing this is cheap: the client is loaded by the first request."""

from indexer.store.elastic.checks import check_server, status
from indexer.store.elastic.copy import sync
from indexer.store.elastic.state import lag

__all__ = ["check_server", "lag", "status", "sync"]
