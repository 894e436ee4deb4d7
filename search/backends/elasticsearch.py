"""The back end on Elasticsearch. Functions build the requests as plain data, and the class at the end sends them.

A hit is only ever a row, which rides in its sort values, so the server loads no document to answer.
"""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar, assert_never

import numpy as np
import orjson

from indexer.errors import ServerError
from indexer.store.elastic.connection import SilenceError, connected, gone, refusal
from indexer.store.elastic.indices import own_alias
from indexer.store.elastic.state import Sent, is_outdated
from indexer.store.published import Published
from mappings import elasticsearch as schema
from mappings.arrays import Integers, Vectors
from mappings.elasticsearch import Json
from mappings.work import OPEN_END, SCORE_UNIT
from search.backends import protocol as ask
from search.backends.protocol import DEEPEST, ByScore, Counts, FacetRequest, Order, Ranking, Selection

if TYPE_CHECKING:
    from elasticsearch import Elasticsearch

Asked = ParamSpec("Asked")
Answer = TypeVar("Answer")

# Elasticsearch's limits on one request.
WINDOW = 10_000
MOST_TERMS = 65_536

EVERY_VALUE = 2**31 - 1  # a shard that reported only its commonest values would make the sums too low
FEWEST_CANDIDATES = 100
CANDIDATES_PER_HIT = 2
PATIENCE = 30  # seconds
IF_DOWN = "Search with --backend embedded until it is back."

_NOTHING: Json = {"match_none": {}}
_HITS_ONLY = {"stored_fields": "_none_", "track_total_hits": False}


def query_of(selection: Selection) -> Json:
    match selection:
        case ask.Has(facet, values):
            return _any_term(schema.facet_field(facet), values)
        case ask.Filled(facet):
            return {"exists": {"field": schema.facet_field(facet)}}
        case ask.Overlaps(earliest, latest):
            return _between("date", max(earliest, -OPEN_END), min(latest, OPEN_END))
        case ask.Scored(column, label, least, most):
            return _between(schema.score_field(column, label), max(least, 0), min(most, SCORE_UNIT))
        case ask.Mentions(terms):
            return {"match": {"text": {"query": " ".join(terms), "operator": "and"}}}
        case ask.Among(rows):
            return _any_term("row", rows)
        case ask.AllOf(parts):
            return {"bool": {"filter": list(map(query_of, parts))}} if parts else {"match_all": {}}
        case ask.AnyOf(parts):
            return _any_of(list(map(query_of, parts)))
        case ask.Not(part):
            return {"bool": {"must_not": query_of(part)}}
    assert_never(selection)


def _any_of(queries: list[Json]) -> Json:
    return {"bool": {"should": queries, "minimum_should_match": 1}} if queries else _NOTHING


def _any_term(field: str, values: Sequence[object]) -> Json:
    return _any_of([{"terms": {field: values[at : at + MOST_TERMS]}} for at in range(0, len(values), MOST_TERMS)])


def _between(field: str, low: int, high: int) -> Json:
    return {"range": {field: {"gte": low, "lte": high}}} if low <= high else _NOTHING


def count_requests(
    selections: Sequence[Selection], facets: Sequence[FacetRequest], shards: int
) -> dict[Selection, Json]:
    """One search for each distinct selection. Its aggregations are named after their facet's place in `facets`."""
    requests: dict[Selection, Json] = {
        selection: {"size": 0, "query": query_of(selection), "track_total_hits": selection in selections, "aggs": {}}
        for selection in dict.fromkeys([*selections, *(facet.selection for facet in facets)])
    }
    for place, facet in enumerate(facets):
        terms: Json = {"field": schema.facet_field(facet.facet), "order": [{"_count": "desc"}, {"_key": "asc"}]}
        if shards > 1:
            terms["shard_size"] = EVERY_VALUE
        aggregations = requests[facet.selection]["aggs"]
        if facet.limit:
            aggregations[f"{place}-commonest"] = {"terms": {**terms, "size": min(facet.limit, EVERY_VALUE)}}
        if facet.always:
            aggregations[f"{place}-always"] = {"terms": {**terms, "size": len(facet.always), "include": facet.always}}
    return requests


def _facet_counts(answer: Json, place: int, always: tuple[str, ...]) -> dict[str, int]:
    counts = dict.fromkeys(always, 0)
    for kind in ("commonest", "always"):
        buckets = answer.get("aggregations", {}).get(f"{place}-{kind}", {}).get("buckets", [])
        counts |= {bucket["key"]: bucket["doc_count"] for bucket in buckets}
    return dict(sorted(counts.items(), key=lambda counted: (-counted[1], counted[0])))


def ordered_request(selection: Selection, order: Order) -> Json:
    first: list[Json] = []
    if isinstance(order, ByScore):
        field = schema.score_field(order.column, order.label)  # a new label has none until the next sync
        first = [{field: {"order": "desc", "missing": "_last", "unmapped_type": "integer"}}]
    elif order != "id":
        first = [{"year": {"order": "asc" if order == "date" else "desc", "missing": "_last"}}]
    return {**_HITS_ONLY, "query": query_of(selection), "sort": [*first, "id", "row"]}


def _ranked_request(query: Json, limit: int) -> Json:
    return {**_HITS_ONLY, "query": query, "size": min(limit, WINDOW), "sort": ["_score", "row"]}


def words_request(terms: tuple[str, ...], selection: Selection, limit: int) -> Json:
    return _ranked_request({"bool": {"must": query_of(ask.Mentions(terms)), "filter": query_of(selection)}}, limit)


def neighbours_request(
    space: str, vector: Vectors, selection: Selection, limit: int, least: float | None = None
) -> Json:
    candidates = min(max(limit * CANDIDATES_PER_HIT, FEWEST_CANDIDATES), DEEPEST)
    knn: Json = {"field": schema.vector_field(space), "query_vector": schema.vector_text(vector)}
    knn |= {"k": candidates, "num_candidates": candidates}
    if selection != ask.AllOf():
        knn["filter"] = query_of(selection)  # anywhere else, it would thin the neighbours after they are chosen
    if least is not None:
        knn["similarity"] = least
    return _ranked_request({"knn": knn}, limit)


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

    def count(self, selections: Sequence[Selection], facets: Sequence[FacetRequest] = ()) -> Counts:
        requests = count_requests(selections, facets, self._shards)
        if not requests:
            return Counts([], [])
        answers = dict(zip(requests, self._search_all(requests.values()), strict=True))
        return Counts(
            [answers[selection]["hits"]["total"]["value"] for selection in selections],
            [_facet_counts(answers[facet.selection], place, facet.always) for place, facet in enumerate(facets)],
        )

    def years(self) -> tuple[int, int] | None:
        request = {"size": 0, "track_total_hits": False, "aggs": {"years": {"stats": {"field": "ends"}}}}
        years = self._search_all([request])[0]["aggregations"]["years"]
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
        return self._neighbours(vector, neighbours_request(space, vector, ask.AllOf(), DEEPEST, least))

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

    @contextmanager
    def _connected(self) -> Iterator["Elasticsearch"]:
        with connected(self._server, IF_DOWN, PATIENCE) as client:
            yield client


def _sort_values(answer: Json) -> list[list[Any]]:
    return [hit["sort"] for hit in answer.get("hits", {}).get("hits", [])]
