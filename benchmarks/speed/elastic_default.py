"""The same works in Elasticsearch the usual way: a default `dense_vector`, JSON floats and the stock bulk helper.

Every other field is mapped as in printroom, and refreshing is off during the load. A search is one round trip: the
neighbours under a prefilter with their records, less the vector; and the counts, in a search that the server can cache.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import orjson
from elasticsearch import Elasticsearch, helpers
from elasticsearch.serializer import OrjsonSerializer

from benchmarks.speed.questions import FACETS, SPACE, TOP, Answer
from indexer.store import Snapshot
from indexer.store.elastic.bulk import documents
from indexer.store.elastic.connection import TIMEOUT_SECONDS
from mappings import elasticsearch as schema
from mappings.arrays import Floats
from mappings.elasticsearch import Json

INDEX = "default"
# From the cheapest up. Its documentation advises more candidates, and rescoring with the floats, for better recall.
SETTINGS = [
    {"num_candidates": candidates, **({"rescore_vector": {"oversample": times}} if times else {})}
    for candidates in (30, 50, 100, 200, 400)
    for times in (0, 1.5, 3)
    if times * TOP <= candidates
]


class Default:
    def __init__(self, url: str) -> None:
        self._loader = Elasticsearch(url, request_timeout=TIMEOUT_SECONDS)
        self._searcher = Elasticsearch(url, serializer=OrjsonSerializer())

    def load(self, snapshot: Snapshot, rows: list[int], vectors: Floats, properties: Json) -> None:
        """`properties` are those of printroom's index, and `vectors` are in the order of `rows`."""
        vector = {"type": "dense_vector", "dims": vectors.shape[1]}
        self._loader.indices.create(
            index=INDEX,
            mappings={"properties": {**properties, "vectors": {"properties": {SPACE: vector}}}},
            settings={"number_of_replicas": 0, "refresh_interval": -1},
        )

        def actions() -> Iterator[Json]:
            for body, floats in zip(documents(snapshot, rows, spaces=[]), vectors, strict=True):
                yield {"_index": INDEX, "_id": body["id"], "_source": {**body, "vectors": {SPACE: floats.tolist()}}}

        helpers.bulk(self._loader, actions())
        self._loader.indices.refresh(index=INDEX)

    def search(self, vector: Floats, where: Mapping[str, str], setting: dict[str, Any]) -> Answer:
        filters = [{"term": {schema.facet_field(facet): value}} for facet, value in where.items()]
        knn = {"field": f"vectors.{SPACE}", "query_vector": vector.tolist(), "k": TOP, **setting}
        order = [{"_count": "desc"}, {"_key": "asc"}]
        neighbours = {"knn": {**knn, "filter": filters}, "size": TOP, "_source": {"excludes": ["vectors", "text"]}}
        counts = {
            "size": 0,
            "track_total_hits": True,
            "query": {"bool": {"filter": filters}},
            "aggs": {name: {"terms": {"field": field, "size": TOP, "order": order}} for name, field in FACETS.items()},
        }
        lines = list(map(orjson.dumps, [{}, neighbours, {}, counts]))
        near, counted = self._searcher.msearch(index=INDEX, searches=lines)["responses"]
        facets = {
            name: {bucket["key"]: bucket["doc_count"] for bucket in found["buckets"]}
            for name, found in counted["aggregations"].items()
        }
        return Answer(counted["hits"]["total"]["value"], facets, [hit["_source"]["id"] for hit in near["hits"]["hits"]])
