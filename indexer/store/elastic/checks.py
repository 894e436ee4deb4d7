"""Questions for the server: will it take this collection, and is its copy in step?"""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from indexer.errors import ServerDownError, ServerError
from indexer.store.elastic.bulk import IF_DOWN, index_action, send
from indexer.store.elastic.connection import CONNECT_TIMEOUT_SECONDS, SilenceError, connected
from indexer.store.elastic.indices import Indices, filling_alias, new_token
from indexer.store.elastic.state import SyncState, lag
from indexer.store.folder import Store
from indexer.store.settings import Server
from indexer.store.snapshot import Snapshot
from mappings.elasticsearch import mapping, vector_text
from mappings.fields import SPACES

MAX_SHARDS = 1024  # Elasticsearch's own limit
_INDEX_NAME = re.compile("[a-z0-9][a-z0-9._-]{0,199}")  # no wildcard or comma, and room for our suffixes


def check_server(server: Server, store: Store) -> None:
    """Raise ServerError unless a sync can succeed there. It leaves nothing behind, and `store` need not exist yet."""
    _check_options(server)
    collection, sent = new_token(), None
    if store.exists:
        with store.read() as snapshot:
            collection, sent = snapshot.uuid, SyncState.of(snapshot)
    with connected(server, IF_DOWN) as client:
        indices = Indices(client, server, collection)
        current = indices.current(indices.ours())
        if current is None or not current.suits(server) or not (sent and sent.suits(server)):
            _rehearse(indices)


def _check_options(server: Server) -> None:
    if not _INDEX_NAME.fullmatch(server.index):
        raise ServerError(
            f"{server.index!r}: cannot name an index. Give --index-name up to 200 small letters, digits, dots, "
            "hyphens and underscores, starting with a letter or digit."
        )
    if not 1 <= server.shards <= MAX_SHARDS:
        raise ServerError(f"{server.shards} shards: not possible. Give --shards a number from 1 to {MAX_SHARDS}.")
    if server.replicas is not None and server.replicas < 0:
        raise ServerError(f"{server.replicas} replicas: not possible. Give --replicas 0 or more.")


def _rehearse(indices: Indices) -> None:
    """Make an index, write to it, read it and delete it: an account with few rights cannot ask for the version."""
    name = indices.create(mapping(), new_token())
    try:
        _check_one_cluster(indices.server, name)
        vectors = {space: vector_text(np.ones(SPACES[space].dimensions, np.int8)) for space in SPACES}
        send(indices.client, indices.server, filling_alias(name), [index_action({"id": "trial", "vectors": vectors})])
        indices.count(name)
    finally:
        indices.delete(name)


def _check_one_cluster(server: Server, index: str) -> None:
    """Every node that answers must know an index that one of them has made."""
    for node in server.nodes:
        with (
            suppress(ServerDownError),
            connected(replace(server, url=node), IF_DOWN, CONNECT_TIMEOUT_SECONDS) as client,
        ):
            if not client.indices.exists(index=index):
                raise ServerError(f"{server.url}: these are not nodes of one cluster. Name the nodes of one only.")


def status(snapshot: Snapshot) -> dict[str, Any]:
    """The copy as the server has it; empty if the collection has none. A failure is given as `problem`, not raised."""
    server, sent = snapshot.settings.server, SyncState.of(snapshot)
    if server is None:
        return {}
    report: dict[str, Any] = {"url": server.url, "index": server.index, "lag": lag(snapshot)}
    report |= {"reachable": True, "documents": None, "in_step": False, "problem": None}
    try:
        with connected(server, IF_DOWN) as client:
            indices = Indices(client, server, snapshot.uuid)
            current = indices.current(indices.ours())
            report["documents"] = indices.count(current.name) if current else 0
    except ServerError as error:
        return report | {"reachable": not isinstance(error, SilenceError), "problem": str(error)}
    if not (current and sent and current.continues(sent, server)):
        return report | {"lag": len(snapshot)}
    return report | {"in_step": report["lag"] == 0 and report["documents"] == len(snapshot)}
