"""The back end on Elasticsearch: sending the requests, and reading the answers."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

import numpy as np
import orjson

from indexer.errors import ServerError
from indexer.store.elastic.connection import SilenceError, connected, gone, refusal
from indexer.store.elastic.indices import own_alias
from indexer.store.elastic.state import Sent, is_outdated
from indexer.store.published import Published
from mappings.arrays import Integers, Vectors
from mappings.elasticsearch import Json
from search.backends.elasticsearch_requests import (
    WINDOW,
    YEARS_REQUEST,
    count_requests,
    facet_counts,
    neighbours_request,
    ordered_request,
    words_request,
)
from search.backends.protocol import DEEPEST, AllOf, Chore, Counts, FacetRequest, Order, Ranking, Selection

if TYPE_CHECKING:
    from elasticsearch import Elasticsearch

Asked = ParamSpec("Asked")
Answer = TypeVar("Answer")

PATIENCE = 30  # seconds
IF_DOWN = "Search with --backend embedded until it is back."


def _again_if_refused(search: Callable[Asked, Answer]) -> Callable[Asked, Answer]:
    """A search fails if a rebuild deletes its index, or a node stops, beneath it. Asked again, it finds another."""

    def twice(*arguments: Asked.args, **options: Asked.kwargs) -> Answer:
        try:
            return search(*arguments, **options)
        except SilenceError:
            raise
        except ServerError:
            return search(*arguments, **options)

    return twice


class ElasticsearchBackend:
    def __init__(self, published: Published) -> None:
        server, sent = published.settings.server, Sent.of(published.db)
        if server is None:
            raise ServerError(
                "This collection has no Elasticsearch copy. Make one with `printroom index --elasticsearch URL`."
            )
        if is_outdated(published.db):
            raise gone(server)
        self._server = server
        self._alias = own_alias(server, published.db.get("uuid"))
        self._shards = max(server.shards, sent.shards if sent else 1)  # they differ until a rebuild is swapped in
        # A sync that ends during this search may bring works newer than our view of the collection.
        self._last_row: int = published.db.value("SELECT coalesce(max(row), -1) FROM documents")

    def count(
        self, selections: Sequence[Selection], facets: Sequence[FacetRequest] = (), meanwhile: Chore | None = None
    ) -> Counts:
        requests = count_requests(selections, facets, self._shards)
        if not requests:
            return Counts([], [])
        with ThreadPoolExecutor(1) as aside:
            counting = aside.submit(self._search_all, requests.values())
            if meanwhile:
                meanwhile()
        answers = dict(zip(requests, counting.result(), strict=True))
        return Counts(
            [answers[selection]["hits"]["total"]["value"] for selection in selections],
            [facet_counts(answers[facet.selection], place, facet.always) for place, facet in enumerate(facets)],
        )

    def years(self) -> tuple[int, int] | None:
        years = self._search_all([YEARS_REQUEST])[0]["aggregations"]["years"]
        return (int(years["min"]), int(years["max"])) if years["count"] else None

    @_again_if_refused
    def ordered(self, selection: Selection, order: Order, offset: int, limit: int) -> Integers:
        request = ordered_request(selection, order)
        hits: Iterable[list[Any]]
        if offset + limit <= WINDOW:
            hits = _sort_values(self._search({**request, "from": offset, "size": limit}, index=self._alias))
        else:
            hits = self._deep_hits(request, offset, limit)
        place = len(request["sort"]) - 1
        rows = np.fromiter((hit[place] for hit in hits), np.int64)
        return rows[rows <= self._last_row]

    def by_words(self, terms: tuple[str, ...], selection: Selection, limit: int) -> Ranking:
        # Each shard would otherwise weigh a word by how rare it is there.
        search_type = "dfs_query_then_fetch" if self._shards > 1 else "query_then_fetch"
        return self._ranking(words_request(terms, selection, limit), search_type=search_type)

    def nearest(self, space: str, vector: Vectors, selection: Selection, limit: int) -> Ranking:
        return self._neighbours(vector, neighbours_request(space, vector, selection, limit))

    def similar(self, space: str, vector: Vectors, least: float) -> Ranking:
        # The server's total stops at k for each shard yet claims to be exact, so only the hits themselves count.
        return self._neighbours(vector, neighbours_request(space, vector, AllOf(), DEEPEST, least))

    def _neighbours(self, vector: Vectors, request: Json) -> Ranking:
        if not vector.any():  # a blank page is near nothing
            return Ranking(np.zeros(0, np.int64), np.zeros(0))
        rows, scores = self._ranking(request)
        return Ranking(rows, 2 * scores - 1)  # the server's score is (1 + cosine) / 2

    @_again_if_refused
    def _ranking(self, request: Json, **options: Any) -> Ranking:
        # Replicas score a little differently, so the same question always goes to the same ones, whatever the page.
        preference = str(zlib.crc32(orjson.dumps(request, option=orjson.OPT_SERIALIZE_NUMPY)))
        hits = _sort_values(self._search(request, index=self._alias, preference=preference, **options))
        scores, rows = np.array(hits, np.float64).reshape(-1, 2).T
        known = rows <= self._last_row
        return Ranking(rows[known].astype(np.int64), scores[known])

    def _deep_hits(self, request: Json, offset: int, limit: int) -> Iterator[list[Any]]:
        """Walks a fixed view of the index, a window at a time."""
        with self._connected() as client:
            view = {"id": client.open_point_in_time(index=self._alias, keep_alive="2m")["id"], "keep_alive": "2m"}
            try:
                for start in range(0, offset + limit, WINDOW):
                    size = min(WINDOW, offset + limit - start)
                    answer = self._search({**request, "pit": view, "size": size})
                    view["id"], hits = answer["pit_id"], _sort_values(answer)
                    yield from hits[max(offset - start, 0) :]
                    if len(hits) < size:
                        break
                    request = {**request, "search_after": hits[-1]}
            finally:
                client.options(ignore_status=404).close_point_in_time(id=view["id"])

    def _search(self, request: Json, **options: Any) -> Json:
        with self._connected() as client:
            wanted = "pit_id,hits.hits.sort"
            answer = client.search(body=request, allow_partial_search_results=False, filter_path=wanted, **options)
        return dict(answer.body)

    @_again_if_refused
    def _search_all(self, requests: Iterable[Json]) -> list[Json]:
        lines = [line for request in requests for line in ({"allow_partial_search_results": False}, request)]
        with self._connected() as client:
            answers: list[Json] = client.msearch(index=self._alias, searches=lines)["responses"]
        for answer in answers:
            if "error" in answer:
                raise refusal(self._server, answer["status"], answer["error"], IF_DOWN)
        return answers

    def _connected(self) -> AbstractContextManager["Elasticsearch"]:
        return connected(self._server, IF_DOWN, PATIENCE)


def _sort_values(answer: Json) -> list[list[Any]]:
    return [hit["sort"] for hit in answer.get("hits", {}).get("hits", [])]
