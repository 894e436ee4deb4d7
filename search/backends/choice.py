"""Which back end a search runs on."""

from typing import Literal

from indexer.errors import QueryError
from indexer.store import Snapshot
from search.backends.embedded import EmbeddedBackend
from search.backends.protocol import Backend
from search.backends.public import PublicBackend

BackendName = Literal["embedded", "elasticsearch"]


def backend_for(snapshot: Snapshot, name: BackendName | None) -> tuple[Backend, list[str]]:
    """The back end, and what the user should know of it. By default, Elasticsearch if the collection has it."""
    if name not in (None, "embedded", "elasticsearch"):
        raise QueryError(f"There is no back end {name!r}. Choose embedded or elasticsearch.")
    if name == "embedded" or (name is None and snapshot.settings.server is None):
        return EmbeddedBackend(snapshot), []
    if snapshot.settings.server is None:
        raise QueryError("This collection has no Elasticsearch server. Run `printroom index --elasticsearch URL`.")
    from indexer.store.elastic.state import is_outdated, lag
    from search.backends.elasticsearch import ElasticsearchBackend

    if name is None and is_outdated(snapshot):
        notice = "Searched locally, as the copy in Elasticsearch has an older mapping. `printroom index` refills it."
        return EmbeddedBackend(snapshot), [notice]
    if snapshot.whole is not snapshot:
        return PublicBackend(snapshot, ElasticsearchBackend(snapshot)), []
    behind = lag(snapshot)
    notices = [f"Elasticsearch is {behind:,} works behind the collection. `printroom index` sends them."]
    return ElasticsearchBackend(snapshot), notices if behind else []
