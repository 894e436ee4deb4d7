"""A work in Elasticsearch: the mapping and the document, as plain data that follows from the facets and spaces."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import Any

import numpy as np

from mappings import graphs
from mappings.arrays import Vectors
from mappings.fields import COLUMN_GROUPS, FIXED_FACETS, SPACES, CellValues, facet_values
from mappings.text import fold
from mappings.work import Work, closed, sorting_year

Json = dict[str, Any]

DOCUMENT_VERSION = 1  # raise it when the same work gives another document under the same mapping
MAX_FIELDS = 100_000  # the default of 1,000 is too few for a wide catalogue or many labels
MAX_SCORES = 100  # in one document, the highest, or its size would grow with the labels
# The kind of vector index is always stated, as the default changes between versions and some need a paid licence.
VECTOR_SCAN = {"type": "flat"}
VECTOR_GRAPH = {"type": "hnsw", "m": 24, "ef_construction": 128}
# Kibana formats a field in one way only, so the id has two more names: one shown as a picture, one as a link.
THUMBNAIL_FIELD, PAGE_FIELD = "thumbnail", "page"

_PLAIN_NAME = re.compile("[A-Za-z0-9][A-Za-z0-9_]{0,63}")


@lru_cache(maxsize=1 << 16)
def safe_name(name: str) -> str:
    """A user's name as part of a field's. A plain one is kept; others get a hyphen, which it lacks, and a hash."""
    if _PLAIN_NAME.fullmatch(name):
        return name
    readable = "_".join(re.findall(r"[^\W_]+", fold(name)))[:40] or "column"
    return f"{readable}-{hashlib.sha256(name.encode()).hexdigest()[:12]}"


@lru_cache(maxsize=1 << 16)
def _place_of(facet: str) -> tuple[str, str]:
    group, _, name = facet.partition(".")
    return group, safe_name(name)


def facet_field(facet: str) -> str:
    return ".".join(_place_of(facet))


def score_key(column: str, label: str) -> str:
    return f"{safe_name(column)}.{safe_name(label)}"


def score_field(column: str, label: str) -> str:
    return f"scores.{score_key(column, label)}"


def vector_name(space: str, dimensions: int) -> str:
    """A field's dimensions are fixed, so the large network's vectors have one of their own."""
    return space if dimensions == SPACES[space].dimensions else f"{space}-large"


def short_name(vector: str) -> str:
    return f"{vector}-short"


def vector_text(vector: Vectors) -> str:
    return str(vector.tobytes().hex())


def facet_properties(facets: Iterable[str]) -> Json:
    groups: Json = {}
    for group, name in map(_place_of, facets):
        groups.setdefault(group, {"properties": {}})["properties"][name] = {"type": "keyword"}
    return groups


def score_properties(labels: Iterable[tuple[str, str]]) -> Json:
    """Columns of numbers with no index: they are compared and sorted all the same, and load far faster."""
    fields = {score_key(column, label): {"type": "integer", "index": False} for column, label in labels}
    return {"scores": {"type": "object", "subobjects": False, "properties": fields}}


def vector_properties() -> Json:
    vector = {"type": "dense_vector", "element_type": "byte"}
    scanned = {**vector, "similarity": "cosine", "index_options": VECTOR_SCAN}
    graphed = {**vector, "similarity": "l2_norm", "index_options": VECTOR_GRAPH, "dims": graphs.DIMENSIONS}
    names = [
        (name, vector_name(name, size), size)
        for name, space in SPACES.items()
        for size in filter(None, (space.dimensions, space.large))
    ]
    fields = {field: {**scanned, "dims": size} for _, field, size in names}
    fields |= {short_name(field): graphed for name, field, _ in names if name in graphs.GRAPHED_SPACES}
    return {"vectors": {"properties": fields}}


def mapping(facets: Iterable[str] = (), labels: Iterable[tuple[str, str]] = ()) -> Json:
    """`facets` are those of the user's columns, by full name; `labels` are the (column, label) that have scores."""
    return {
        "dynamic": "strict",
        "_source": {"excludes": ["vectors", "text"]},
        "properties": {
            "id": {"type": "keyword"},
            **{name: {"type": "alias", "path": "id"} for name in (THUMBNAIL_FIELD, PAGE_FIELD)},
            "row": {"type": "integer"},
            "file": {"type": "keyword"},
            "method": {"type": "keyword"},
            "date": {"type": "integer_range"},
            "year": {"type": "integer"},
            "ends": {"type": "integer"},
            # Our own searches bring their terms ready. The second analyser is for words typed into Kibana.
            "text": {"type": "text", "analyzer": "whitespace", "search_analyzer": "standard"},
            **score_properties(labels),
            **vector_properties(),
            **{group: {"type": "object"} for group in COLUMN_GROUPS},
            **facet_properties([*FIXED_FACETS, *facets]),
        },
    }


@cache
def mapping_version() -> str:
    """Changes whenever an index made earlier would no longer do. Users' columns and labels play no part in it."""
    return hashlib.sha256(json.dumps([DOCUMENT_VERSION, mapping()], sort_keys=True).encode()).hexdigest()[:16]


def replica_settings(replicas: int | None) -> Json:
    if replicas is None:
        return {"auto_expand_replicas": "0-1"}
    return {"auto_expand_replicas": "false", "number_of_replicas": str(replicas)}


def index_settings(shards: int, replicas: int | None) -> Json:
    return {
        "number_of_shards": shards,
        "refresh_interval": "30s",  # seldom, as that slows loading; every sync ends with a refresh of its own
        "codec": "best_compression",  # searches read no stored document, and the server keeps a second one for a while
        "query.default_field": ["text", "id"],  # where Kibana's search bar looks
        "mapping.total_fields.limit": MAX_FIELDS,
        **replica_settings(replicas),
    }


def document(
    row: int, work: Work, text: str, values_of: CellValues, vectors: Mapping[str, Vectors], scores: Json
) -> Json:
    """`text` is the searchable text; `vectors` are by field; `scores` are in millionths, by `score_key`."""
    body: Json = {"id": work.id, "row": row, "file": work.file, "text": text}
    for facet, values in facet_values(work, values_of).items():
        group, name = _place_of(facet)
        body.setdefault(group, {})[name] = values
    if work.method:
        body["method"] = work.method
    if work.date and work.span:
        earliest, latest = closed(work.span)
        body |= {"date": {"gte": earliest, "lte": latest}, "year": sorting_year(work.date)}
        body["ends"] = [year for year in work.span if year is not None]
    if scores:
        body["scores"] = scores
    # A blank page's vector is all zero: it has no direction, and the server would refuse it.
    body["vectors"] = {name: vector_text(one) for name, one in vectors.items() if np.count_nonzero(one)}
    return body
