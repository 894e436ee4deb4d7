"""The back end on Elasticsearch: sending the requests, and reading the answers."""

import math
import zlib
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from indexer.errors import ServerError
from indexer.store import Snapshot
from indexer.store.elastic.connection import SilenceError, connected, gone, refusal
from indexer.store.elastic.indices import own_alias
from indexer.store.elastic.state import SyncState, axes_of, is_outdated, lag, last_row
from mappings.arrays import Integers, Vectors
from mappings.elasticsearch import MAX_SCORES, Json, short_name, vector_name
from mappings.graphs import shortened
from mappings.vectors import cosines
from search.backends.elasticsearch_requests import (
    WINDOW,
    YEARS_REQUEST,
    count_requests,
    encoded,
    facet_counts,
    neighbours_request,
    ordered_request,
    query_of,
    words_request,
)
from search.backends.embedded import EmbeddedBackend
from search.backends.estimates import share_of
from search.backends.protocol import (
    AllOf,
    AnyOf,
    ByScore,
    Clauses,
    Counts,
    FacetRequest,
    Not,
    Order,
    Ranking,
    Scored,
    Selection,
    Task,
)

if TYPE_CHECKING:
    from elasticsearch import Elasticsearch


TIMEOUT_SECONDS = 30  # seconds
IF_DOWN = "Search with --backend embedded until it is back."
MAX_GRAPHED = 200  # neighbours; longer lists are for words and sources, which must miss nothing
# A scan grows with the works that a filter keeps, and a walk as their share falls. At this product they cost the same.
BREAK_EVEN = 1000
SHORTLISTED = 2  # for each neighbour
_SHARED_REST = 0.5  # near neighbours share about this much of what the axes leave out
_SURE, _LATE = (
    1 / 3,
    0.85,
)  # if one of this share of the best came so late in the shortlist, others may have been missed

_WHOLE: Json = {"allow_partial_search_results": False}


def _again_if_refused[**Asked, Answer](search: Callable[Asked, Answer]) -> Callable[Asked, Answer]:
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
    def __init__(self, snapshot: Snapshot) -> None:
        server, sent = snapshot.settings.server, SyncState.of(snapshot)
        if server is None:
            raise ServerError(
                "This collection has no Elasticsearch copy. Make one with `printroom index --elasticsearch URL`."
            )
        if is_outdated(snapshot):
            raise gone(server)
        self._server, self._snapshot = server, snapshot
        self._alias = own_alias(server, snapshot.uuid)
        self._shards = max(server.shards, sent.shards if sent else 1)  # they differ until a rebuild is swapped in
        # A sync that ends during this search may bring works newer than our view of the collection.
        self._last_row = last_row(snapshot)
        self._graphs = sent.graphs if sent else []
        # With more labels than that, a document has only its best scores, so questions on scores are answered here.
        self._scorer = EmbeddedBackend(snapshot) if len(snapshot.scored_labels) > MAX_SCORES else None
        self._riders: list[Json] = []  # counts that go with the next request
        self._counted: list[Json] = []  # their answers

    def count(
        self, selections: Sequence[Selection], facets: Sequence[FacetRequest] = (), meanwhile: Task | None = None
    ) -> Counts:
        count = partial(self._count, selections, facets, meanwhile)
        if lag(self._snapshot):  # the copy may change beneath this snapshot
            return count()
        totals, counts = self._snapshot.remembered((Counts, *selections, *facets), count)
        return Counts([*totals], [*map(dict, counts)])

    def _count(self, selections: Sequence[Selection], facets: Sequence[FacetRequest], meanwhile: Task | None) -> Counts:
        requests = count_requests(selections, facets, self._shards, self._query)
        distinct = {id(request): request for request in requests.values()}
        self._riders, self._counted = list(distinct.values()), []
        if meanwhile:
            meanwhile()
        if self._riders:
            self._search_all([])
        counted = dict(zip(distinct, self._counted, strict=True))
        answers = {selection: counted[id(request)] for selection, request in requests.items()}
        return Counts(
            [answers[selection]["hits"]["total"]["value"] for selection in selections],
            [facet_counts(answers[facet.selection], place, facet.always) for place, facet in enumerate(facets)],
        )

    def years(self) -> tuple[int, int] | None:
        years = self._search(YEARS_REQUEST)["aggregations"]["years"]
        return (int(years["min"]), int(years["max"])) if years["count"] else None

    def ordered(self, selection: Selection, order: Order, offset: int, limit: int) -> Integers:
        if self._scorer and isinstance(order, ByScore):
            return self._scorer.ordered(selection, order, offset, limit)
        request = ordered_request(self._query(selection), order)
        if offset + limit <= WINDOW:
            hits = _sort_values(self._search({**request, "from": offset, "size": limit}))
            rows = np.array([hit[-1] for hit in hits], np.int64)
        else:
            rows = np.array(self._deep_rows(request, offset, limit), np.int64)
        return rows[rows <= self._last_row]

    def by_words(self, clauses: Clauses, selection: Selection, limit: int) -> Ranking:
        # Each shard would otherwise weigh a word by how rare it is there.
        search_type = "dfs_query_then_fetch" if self._shards > 1 else "query_then_fetch"
        return self._ranking(words_request(clauses, self._query(selection), limit), search_type=search_type)

    def nearest(self, space: str, vector: Vectors, selection: Selection, limit: int) -> Ranking:
        if not vector.any():  # a blank page is near nothing
            return Ranking(np.zeros(0, np.int64), np.zeros(0))
        name, share = vector_name(space, len(vector)), len(self._snapshot) and share_of(selection, self._snapshot)
        is_walked = name in self._graphs and limit <= MAX_GRAPHED and len(self._snapshot) * share**2 > BREAK_EVEN
        if is_walked and (found := self._walked(space, vector, selection, limit)):
            return found
        rows, scores = self._ranking(neighbours_request(name, vector, self._query(selection), limit))
        return Ranking(rows, 2 * scores - 1)  # the server's score is (1 + cosine) / 2

    def _walked(self, space: str, vector: Vectors, selection: Selection, limit: int) -> Ranking | None:
        """Through the graph of short vectors. None if those are a poor guide here, as for an unusual example."""
        name = vector_name(space, len(vector))
        (short,) = shortened(vector[None], axes_of(self._snapshot, name) or {}, _SHARED_REST)
        rows, _ = self._ranking(
            neighbours_request(short_name(name), short, self._query(selection), SHORTLISTED * limit)
        )
        scores = cosines(vector, self._snapshot.vectors(space, rows))
        best = np.lexsort((rows, -scores))[:limit]
        is_sure = len(rows) and best[: math.ceil(_SURE * limit)].max() < _LATE * SHORTLISTED * limit
        return Ranking(rows[best], scores[best]) if is_sure else None

    def _query(self, selection: Selection) -> Json:
        return query_of(_unscored(selection, self._scorer) if self._scorer else selection)

    def _ranking(self, request: Json, **options: Any) -> Ranking:
        # Replicas score a little differently, so the same question always goes to the same ones, whatever the page.
        preference = str(zlib.crc32(encoded(request)))
        hits = _sort_values(self._search(request, preference=preference, **options))
        scores, rows = np.array(hits, np.float64).reshape(-1, 2).T
        known = rows <= self._last_row
        return Ranking(rows[known].astype(np.int64), scores[known])

    @_again_if_refused
    def _deep_rows(self, request: Json, offset: int, limit: int) -> list[int]:
        """Walks a fixed view of the index, a window at a time."""
        rows, place = [], len(request["sort"]) - 1
        with self._connected() as client:
            view = {"id": client.open_point_in_time(index=self._alias, keep_alive="2m")["id"], "keep_alive": "2m"}
            try:
                for start in range(0, offset + limit, WINDOW):
                    size = min(WINDOW, offset + limit - start)
                    body = {**request, "pit": view, "size": size}
                    answer = client.search(body=body, filter_path="pit_id,hits.hits.sort", **_WHOLE).body
                    view["id"], hits = answer["pit_id"], _sort_values(answer)
                    rows += [hit[place] for hit in hits[max(offset - start, 0) :]]
                    if len(hits) < size:
                        break
                    request = {**request, "search_after": hits[-1]}
            finally:
                client.options(ignore_status=404).close_point_in_time(id=view["id"])
        return rows

    def _search(self, request: Json, **options: Any) -> Json:
        return self._search_all([{**_WHOLE, **options}, request])[0]

    @_again_if_refused
    def _search_all(self, lines: list[Json]) -> list[Json]:
        """One round trip for these pairs of header and request, and for the riders."""
        searches = [*lines, *(line for request in self._riders for line in (_WHOLE, request))]
        body = list(map(encoded, searches))
        with self._connected() as client:
            # The client passes encoded lines on as they are, and would encode others with a slower library.
            answers: list[Json] = client.msearch(index=self._alias, searches=body)["responses"]  # type: ignore[arg-type]
        for answer in answers:
            if "error" in answer:
                raise refusal(self._server, answer["status"], answer["error"], IF_DOWN)
        if self._riders:
            self._riders, self._counted = [], answers[len(lines) // 2 :]
        return answers

    def _connected(self) -> AbstractContextManager[Elasticsearch]:
        return connected(self._server, IF_DOWN, TIMEOUT_SECONDS)


def _unscored(selection: Selection, scorer: EmbeddedBackend) -> Selection:
    match selection:
        case Scored():
            return scorer.by_rows(selection)
        case AllOf(parts) | AnyOf(parts):
            return type(selection)(tuple(_unscored(part, scorer) for part in parts))
        case Not(part):
            return Not(_unscored(part, scorer))
    return selection


def _sort_values(answer: Json) -> list[list[Any]]:
    return [hit["sort"] for hit in answer.get("hits", {}).get("hits", [])]
