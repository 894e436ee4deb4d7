"""Loading, disk and searching on one Elasticsearch node, beside the default mapping and loader.

The whole collection is sent first, with every vector that printroom keeps. For the comparison both sides then hold one
vector and every other field. For each filter, the peer gets its cheapest setting that reaches the recall.
"""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from elasticsearch import Elasticsearch

from benchmarks.speed.bench import Bench
from benchmarks.speed.elastic_default import INDEX, SETTINGS, Default
from benchmarks.speed.lines import Line, Ratio, in_turn, timed
from benchmarks.speed.questions import FACETS, SPACE, Answer, Question, draw_questions, mean_recall, side_by_side
from indexer.store import Store, arrays
from indexer.store.elastic import sync
from indexer.store.elastic.connection import TIMEOUT_SECONDS
from mappings.arrays import Floats, Vectors
from mappings.fields import SPACES, facet_values
from mappings.vectors import to_unit
from printroom import Collection
from tests.elasticsearch_server import running_server

HEAP, OURS = "2g", "printroom"
RECALL = 0.98
LAST_DIGITS = 1e-4  # of a byte's step: too little to change the neighbours
QUERIES = 200  # timed, each asked once; as many others come first, to warm the server and choose the peer's setting
FILTERS = {
    "no filter": [],
    "an 8% filter": ["catalogue.room"],
    "a 0.1% filter": ["catalogue.box"],
    "a filter by genre": ["predicted.genre"],  # unlike the others, it goes with the vectors
}


def measure(bench: Bench) -> Iterator[Line]:
    with running_server(heap=HEAP) as server, bench.copy() as folder:
        yield from loading(folder, server.url)
        yield from searching(folder, server.url)


def settled_megabytes(url: str, index: str) -> float:
    """Of the segments in use once the server has finished merging, which it goes on with after a load."""
    indices = Elasticsearch(url, request_timeout=TIMEOUT_SECONDS).indices
    indices.flush(index=index)
    while indices.stats(index=index)["_all"]["primaries"]["merges"]["current"]:
        time.sleep(1)
    indices.refresh(index=index)
    (found,) = indices.segments(index=index)["indices"].values()
    segments = found["shards"]["0"][0]["segments"].values()
    return float(sum(segment["size_in_bytes"] for segment in segments if segment["search"]) / 1e6)


def loading(folder: Path, url: str) -> Iterator[Line]:
    store, client = Store(folder), Elasticsearch(url)
    Collection(folder).index()  # so that only the sending is left
    summary, seconds = timed(lambda: Collection(folder).index(elasticsearch=url, index_name=OURS))
    works = f"{summary.sent:,} works"
    yield f"Sending {works} with every vector: {seconds:.1f} s, {settled_megabytes(url, OURS):,.0f} MB"

    with store.turn(wait=True):
        with store.write() as transaction:
            for space in SPACES.keys() - {SPACE}:
                arrays.discard(transaction._db, space)
        _, our_seconds = timed(lambda: sync(store, lambda done, total: None, rebuild=True))
    our_disk = settled_megabytes(url, OURS)

    (ours,) = client.indices.get_mapping(index=OURS).body.values()
    with store.read() as snapshot:
        rows = np.flatnonzero(snapshot.rows.live)
        vectors = _as_floats(snapshot.vectors(SPACE, rows))
        _, seconds = timed(lambda: Default(url).load(snapshot, rows.tolist(), vectors, ours["mappings"]["properties"]))
    their_disk = settled_megabytes(url, INDEX)

    held = [client.count(index=index)["count"] for index in (OURS, INDEX)]
    checked = partial(Ratio, quality=f"they hold {held[0]:,} and {held[1]:,}", accurate=held == [len(rows)] * 2)
    yield checked(f"Loading {works} into Elasticsearch", "the default", our_seconds, seconds, "s", times_better=3.5)
    yield checked(f"Disk for {works} in Elasticsearch", "the default", our_disk, their_disk, "MB", times_better=5)


def _as_floats(vectors: Vectors) -> Floats:
    """With noise in the last digits, as a network's have. A vector's few distinct bytes would compress far better."""
    return to_unit(vectors + LAST_DIGITS * np.random.default_rng(0).standard_normal(vectors.shape, np.float32))


def searching(folder: Path, url: str) -> Iterator[Line]:
    collection, default = Collection(folder, backend="elasticsearch"), Default(url)
    with Store(folder).read() as snapshot:
        rows = np.flatnonzero(snapshot.rows.live)
        vectors, works = to_unit(snapshot.vectors(SPACE, rows)), [work for _, work in snapshot.works(rows.tolist())]
        ids, values = [work.id for work in works], [facet_values(work, snapshot.settings.values_of) for work in works]

    def ours(question: Question) -> Answer:
        found = collection.search(like=ids[question.example], by=SPACE, where=question.where, facets=list(FACETS))
        return Answer(found.total, found.facets, [hit.work.id for hit in found.hits])

    def theirs(setting: dict[str, Any], question: Question) -> Answer:
        return default.search(vectors[question.example], question.where, setting)

    for name, fields in FILTERS.items():
        cells = {field: [found.get(field, [""])[0] for found in values] for field in fields}
        questions = draw_questions(ids, vectors, cells, 2 * QUERIES)
        first, asked = questions[:QUERIES], questions[QUERIES:]
        for setting in SETTINGS:
            ((answers, _),) = in_turn(first, partial(theirs, setting))
            if mean_recall(first, [answer.ids for answer in answers]) >= RECALL:
                break
        in_turn(first, ours, partial(theirs, setting))
        yield side_by_side(
            f"{name}, {len(ids):,} works, Elasticsearch",
            f"the default ({setting['num_candidates']} candidates{', rescored' * ('rescore_vector' in setting)})",
            asked,
            (ours, partial(theirs, setting)),
            times_better=1.5 if fields else None,
            recall=RECALL,
        )
