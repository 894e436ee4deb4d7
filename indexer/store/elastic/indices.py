"""A collection's indices on the server, and the aliases that lead to them.

Each rebuild makes an index `NAME-COLLECTION-RANDOM`. People and Kibana reach the current one as `NAME`; printroom
uses `NAME-COLLECTION`, which cannot lead to other works even if somebody else comes to hold `NAME`. Only an index
whose `_meta` names this collection is ever changed. Every request here needs rights on `NAME*` alone.
"""

import os
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from indexer.errors import ServerError
from indexer.store.elastic.connection import CONNECT_TIMEOUT_SECONDS, IF_FULL
from indexer.store.elastic.state import SyncState
from indexer.store.settings import Server
from mappings import elasticsearch as schema
from mappings.elasticsearch import Json

if TYPE_CHECKING:
    from elasticsearch import Elasticsearch

SHARDS_TIMEOUT = "5s"  # then loading starts without the replicas, as the cluster may have too few nodes for them
ALLOCATION_SECONDS = 20  # more, for the shards themselves
_SERVERLESS = re.compile(r"Settings \[([^\]]*)\] are not available when running in serverless mode")


def own_alias(server: Server, collection: str) -> str:
    return f"{server.index}-{collection[:12]}"


def filling_alias(index: str) -> str:
    """A new index is filled through an alias too: were it deleted meanwhile, a write by name would make another."""
    return f"{index}-filling"


def new_token() -> str:
    return os.urandom(6).hex()


@dataclass(frozen=True)
class Index:
    """As the server describes it."""

    name: str
    aliases: Json
    mappings: Json
    settings: Json

    @property
    def mark(self) -> dict[str, str]:
        return dict(self.mappings.get("_meta", {}).get("printroom", {}))

    def suits(self, server: Server) -> bool:
        shards = int(self.settings.get("number_of_shards", server.shards))  # Elastic Serverless does not say
        return self.mark["layout"] == schema.mapping_version() and shards == server.shards

    def continues(self, sent: SyncState, server: Server) -> bool:
        """Whether it is the copy that we last wrote to, and sending the changes since is enough."""
        return self.mark["token"] in sent.tokens and self.suits(server)

    def lacking(self, properties: Json) -> Json:
        """Those fields of a mapping's groups that it does not have."""
        groups = {}
        for group, wanted in properties.items():
            held = self.mappings["properties"].get(group, {}).get("properties", {})
            fields = {name: field for name, field in wanted.get("properties", {}).items() if name not in held}
            if fields:
                groups[group] = {**wanted, "properties": fields}
        return groups


@dataclass(frozen=True)
class Indices:
    client: Elasticsearch
    server: Server
    collection: str  # its uuid

    @property
    def alias(self) -> str:
        return own_alias(self.server, self.collection)

    @property
    def aliases(self) -> set[str]:
        return {self.server.index, self.alias}

    def ours(self) -> list[Index]:
        """This collection's indices, after making sure that nobody else holds the name."""
        hasty = self.client.options(request_timeout=CONNECT_TIMEOUT_SECONDS)
        answer = hasty.indices.get(
            index=[self.server.index, f"{self.alias}*"], ignore_unavailable=True, expand_wildcards="all"
        )
        ours = []
        for name, parts in answer.body.items():
            index = Index(name, parts["aliases"], parts["mappings"], parts["settings"].get("index", {}))
            if index.mark.get("collection") == self.collection:
                ours.append(index)
            elif not name.startswith(f"{self.alias}-") or self.server.index in index.aliases:
                raise ServerError(
                    f"{self.server.url}: '{self.server.index}' belongs to another collection or program. "
                    f"Choose another --index-name, or delete the index '{name}' if nobody needs it."
                )
        return ours

    def current(self, ours: list[Index]) -> Index | None:
        """The index behind both aliases."""
        return next((index for index in ours if self.aliases <= index.aliases.keys()), None)

    def _meta(self, token: str) -> Json:
        return {"printroom": {"collection": self.collection, "layout": schema.mapping_version(), "token": token}}

    def create(self, mapping: Json, token: str, await_replicas: bool = False) -> str:
        """Until a shard's replica has started, the loss of one node would be the loss of the shard."""
        from elasticsearch import BadRequestError

        name, settings = f"{self.alias}-{token}", schema.index_settings(self.server.shards, self.server.replicas)
        while True:
            try:
                answer = self.client.indices.create(
                    index=name,
                    aliases={filling_alias(name): {}},
                    mappings={**mapping, "_meta": self._meta(token)},
                    settings=settings,
                    wait_for_active_shards="all" if await_replicas else None,
                    timeout=SHARDS_TIMEOUT,
                )
            except BadRequestError as error:
                if error.error == "resource_already_exists_exception":  # made by a node that stopped before it answered
                    return name
                refused = _SERVERLESS.search(str(error.body))
                kept = {key: value for key, value in settings.items() if not refused or key not in refused[1]}
                if kept == settings:
                    raise
                settings = kept
                continue
            if not answer.body.get("shards_acknowledged", True):
                self._await_shards(name)
            return name

    def _await_shards(self, name: str) -> None:
        from elasticsearch import ApiError

        for _ in range(ALLOCATION_SECONDS):
            with suppress(ApiError):
                self.count(name)
                return
            time.sleep(1)
        self.delete(name)
        raise ServerError(f"{self.server.url}: Elasticsearch finds no node to put a new shard on. {IF_FULL}")

    def extend(self, index: Index, mapping: Json, token: str) -> None:
        """Add what it lacks of a mapping, and mark it with a new token."""
        lacking = index.lacking(mapping["properties"])
        self.client.indices.put_mapping(index=index.name, properties=lacking, meta=self._meta(token))

    def set_replicas(self, index: Index) -> None:
        wanted = schema.replica_settings(self.server.replicas)
        if "number_of_shards" in index.settings and any(index.settings.get(key) != wanted[key] for key in wanted):
            self.client.indices.put_settings(index=index.name, settings=wanted)

    def swap(self, name: str) -> None:
        """Move both aliases to a filled index, all at once or not at all."""
        from elasticsearch import NotFoundError

        held = [(index.name, alias) for index in self.ours() for alias in self.aliases & index.aliases.keys()]
        held.append((name, filling_alias(name)))
        actions = [{"remove": {"index": index, "alias": alias, "must_exist": True}} for index, alias in held]
        actions += [{"add": {"index": name, "alias": alias}} for alias in self.aliases]
        try:
            self.client.indices.update_aliases(actions=actions)
        except NotFoundError:
            current = self.current(self.ours())
            if not (current and current.name == name):  # else a node did it, and stopped before it answered
                raise
        # Not in the same request: the server would drop the old shards before searches stopped going to them.
        self.sweep(self.ours())

    def sweep(self, ours: list[Index]) -> None:
        """Delete the indices that nobody reads: those replaced, and those left by a run that died."""
        for index in ours:
            if self.aliases.isdisjoint(index.aliases):
                self.delete(index.name)

    def delete(self, name: str) -> None:
        self.client.indices.delete(index=name, ignore_unavailable=True)

    def count(self, name: str) -> int:
        found = self.client.search(index=name, size=0, track_total_hits=True, allow_partial_search_results=False)
        return int(found["hits"]["total"]["value"])
