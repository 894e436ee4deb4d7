"""Elasticsearch's requests, as plain data.

A hit is only ever a row, which rides in its sort values, so the server loads no document to answer.
"""

from collections.abc import Callable, Sequence
from typing import assert_never

import orjson

from mappings import elasticsearch as schema
from mappings.arrays import Vectors
from mappings.elasticsearch import Json
from mappings.work import OPEN_END, SCORE_UNIT
from search.backends import protocol as ask
from search.backends.protocol import MAX_NEIGHBOURS, ByScore, Clauses, FacetRequest, Order, Selection

# Elasticsearch's limits on one request.
WINDOW = 10_000
MAX_TERMS = 65_536

EVERY_VALUE = 2**31 - 1  # a shard that reported only its commonest values would make the sums too low
YEARS_REQUEST = {"size": 0, "track_total_hits": False, "aggs": {"years": {"stats": {"field": "ends"}}}}

_EVERYTHING: Json = {"match_all": {}}
_NOTHING: Json = {"match_none": {}}
_HITS_ONLY = {"stored_fields": "_none_", "track_total_hits": False}


def encoded(request: Json) -> bytes:
    return orjson.dumps(request, option=orjson.OPT_SERIALIZE_NUMPY)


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
        case ask.Mentions(clauses):
            return {"bool": {"must": [_any_of([*map(_phrase, clause)]) for clause in clauses]}}
        case ask.Among(rows):
            return _any_term("row", rows)
        case ask.AllOf(parts):
            return _all_of(list(map(query_of, parts)))
        case ask.AnyOf(parts):
            return _any_of(list(map(query_of, parts)))
        case ask.Not(part):
            return {"bool": {"must_not": query_of(part)}}
    assert_never(selection)


def _phrase(phrase: str) -> Json:
    if phrase.endswith("*"):
        return {"prefix": {"text": phrase[:-1]}}
    return {"match_phrase": {"text": {"query": phrase, "analyzer": "whitespace"}}}


def _all_of(queries: list[Json]) -> Json:
    """In its simplest form, as is `_any_of`, so that selections which mean the same are counted once."""
    queries = [query for query in queries if query != _EVERYTHING]
    if len(queries) == 1:
        return queries[0]
    return {"bool": {"filter": queries}} if queries else _EVERYTHING


def _any_of(queries: list[Json]) -> Json:
    if len(queries) == 1:
        return queries[0]
    return {"bool": {"should": queries, "minimum_should_match": 1}} if queries else _NOTHING


def _any_term(field: str, values: Sequence[object]) -> Json:
    return _any_of([{"terms": {field: values[at : at + MAX_TERMS]}} for at in range(0, len(values), MAX_TERMS)])


def _between(field: str, low: int, high: int) -> Json:
    return {"range": {field: {"gte": low, "lte": high}}} if low <= high else _NOTHING


def count_requests(
    selections: Sequence[Selection], facets: Sequence[FacetRequest], shards: int, query_of: Callable[[Selection], Json]
) -> dict[Selection, Json]:
    """Selections with the same query share one search. Aggregations are named after their facet's place in `facets`."""
    by_query: dict[bytes, Json] = {}
    requests: dict[Selection, Json] = {}
    for selection in dict.fromkeys([*selections, *(facet.selection for facet in facets)]):
        query = query_of(selection)
        request = {"size": 0, "query": query, "track_total_hits": True, "aggs": {}}
        requests[selection] = by_query.setdefault(encoded(query), request)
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


def facet_counts(answer: Json, place: int, always: tuple[str, ...]) -> dict[str, int]:
    counts = dict.fromkeys(always, 0)
    for kind in ("commonest", "always"):
        buckets = answer.get("aggregations", {}).get(f"{place}-{kind}", {}).get("buckets", [])
        counts |= {bucket["key"]: bucket["doc_count"] for bucket in buckets}
    return dict(sorted(counts.items(), key=lambda counted: (-counted[1], counted[0])))


def ordered_request(query: Json, order: Order) -> Json:
    first: list[Json] = []
    if isinstance(order, ByScore):
        field = schema.score_field(order.column, order.label)  # a new label has none until the next sync
        first = [{field: {"order": "desc", "missing": "_last", "unmapped_type": "integer"}}]
    elif order != "id":
        first = [{"year": {"order": "asc" if order == "date" else "desc", "missing": "_last"}}]
    return {**_HITS_ONLY, "query": query, "sort": [*first, "id", "row"]}


def _ranked_request(query: Json, limit: int) -> Json:
    return {**_HITS_ONLY, "query": query, "size": min(limit, WINDOW), "sort": ["_score", "row"]}


def words_request(clauses: Clauses, among: Json, limit: int) -> Json:
    return _ranked_request({"bool": {"must": query_of(ask.Mentions(clauses)), "filter": among}}, limit)


def neighbours_request(field: str, vector: Vectors, among: Json, limit: int) -> Json:
    knn: Json = {"field": f"vectors.{field}", "query_vector": schema.vector_text(vector)}
    knn |= dict.fromkeys(("k", "num_candidates"), min(limit, MAX_NEIGHBOURS))
    if among != _EVERYTHING:
        knn["filter"] = among  # anywhere else, it would thin the neighbours after they are chosen
    return _ranked_request({"knn": knn}, limit)
