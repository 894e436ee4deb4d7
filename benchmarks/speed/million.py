"""A million works: embedded, beside LanceDB and with the server's memory; then on one Elasticsearch node.

The collection is written directly, with one vector, the documents and their facets, and no pictures or words.
Elasticsearch's default mapping is not loaded beside it, as that would take over half an hour.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.speed.bench import Bench
from benchmarks.speed.elastic import FILTERS, HEAP, OURS, RECALL, settled_megabytes
from benchmarks.speed.embedded import beside_lancedb
from benchmarks.speed.lines import Line, in_turn, timed
from benchmarks.speed.made import BOXES, ROOMS, Recipe, mixed, real_works, true_labels
from benchmarks.speed.memory import anonymous
from benchmarks.speed.questions import FACETS, SPACE, TOP, Answer, Question, draw_questions, mean_recall
from benchmarks.speed.running import served
from indexer.store import Store, Transaction, arrays
from indexer.store.database import to_json
from indexer.store.elastic import sync
from indexer.store.postings import Postings
from indexer.store.settings import LabelColumn, Server, Settings
from mappings.arrays import Integers
from mappings.fields import facet_values
from mappings.vectors import to_unit
from mappings.work import Work, id_of
from printroom import Collection
from tests.elasticsearch_server import running_server

TIMES_LARGER = 10  # than the large collection
QUERIES, WARMINGS = 100, 3  # timed, after others have been asked so many times
MAX_MEGABYTES = 4000
_SETTINGS = Settings(
    columns=["maker", "movement", "room", "box"], labels=dict.fromkeys(("genre", "subjects"), LabelColumn())
)


def measure(bench: Bench) -> Iterator[Line]:
    with bench.scratch() as folder:
        (store := Store(folder)).create()
        with store.write() as transaction:
            _fill(bench, transaction, size := TIMES_LARGER * bench.works)
        yield _served(folder, size)
        yield from beside_lancedb(bench, folder, ["IVF_RQ"])
        with running_server(heap=HEAP) as node:
            with store.write() as transaction:
                transaction._db.put("settings", transaction._db.get("settings") | {"server": vars(Server(node.url))})
            with store.turn(wait=True):
                _, seconds = timed(lambda: sync(store, lambda done, total: None))
            disk, merging = timed(lambda: settled_megabytes(node.url, OURS))
            yield f"Loading {size:,} works: {seconds:.0f} s, then {merging:.0f} s of merging; {disk:,.0f} MB"
            yield from _searching(store)


def _fill(bench: Bench, transaction: Transaction, size: int) -> None:
    """Each work has the facets of its first parent, and a room and a box of its own. Its id is its row."""
    db, real, chance = transaction._db, real_works(bench.real()), np.random.default_rng(0)
    parents = [_with_facets_only(work, labels) for work, labels in zip(real, true_labels(real), strict=True)]
    recipe, rows = Recipe.of(len(real), size), np.arange(size, dtype=np.int32)
    with Store(bench.real()).read() as source:
        arrays.append(db, SPACE, mixed(source.vectors(SPACE, source.rows.in_id_order), recipe))
        transaction.derived.begin(SPACE, source.derived.stamps()[SPACE]._replace(arrays=(SPACE,), slots=size))
    transaction.save_settings(_SETTINGS)
    db.save(f"slots/{SPACE}", {"slots": rows})
    undated = dict.fromkeys(("earliest", "latest", "year"), 0 * rows) | {"dated": rows < 0}
    db.save("rows", {"live": rows >= 0, "id": rows.astype(np.int64), "in_id_order": rows, **undated})

    rooms, boxes = chance.integers(ROOMS, size=size), chance.integers(BOXES, size=size)
    by_parent = [facet_values(parent, _SETTINGS.values_of) for parent in parents]
    for facet in {*FACETS.values(), "predicted.genre"}:
        db.save(f"facet/{facet}", _postings([one.get(facet, []) for one in by_parent], recipe.first).packed())
    for name, count, drawn in (("room", ROOMS, rooms), ("box", BOXES, boxes)):
        db.save(f"facet/catalogue.{name}", _postings([[f"{name} {at}"] for at in range(count)], drawn).packed())

    def documents() -> Iterator[tuple[int, str, str]]:
        for row, (parent, room, box) in enumerate(np.column_stack([recipe.first, rooms, boxes]).tolist()):
            cells = {**parents[parent].catalogue, "room": f"room {room}", "box": f"box {box}"}
            yield row, id_of(row), to_json(replace(parents[parent], id=id_of(row), catalogue=cells).as_dict())

    db.run_many("INSERT INTO documents VALUES (?, 0, ?, ?)", documents())
    db.run("INSERT INTO works (row, id, path, digest) SELECT row, id, id, id FROM documents")
    db.run("INSERT INTO words (rowid, text) SELECT row, '' FROM documents")


def _postings(cells: list[list[str]], chosen: Integers) -> Postings:
    """Each work has the values of its chosen cell."""
    values = sorted({value for cell in cells for value in cell})
    rows = [np.flatnonzero(np.array([value in cell for cell in cells])[chosen]) for value in values]
    return Postings(values, np.cumsum([0, *map(len, rows)]), np.concatenate(rows).astype(np.int32))


def _with_facets_only(work: Work, labels: dict[str, list[str]]) -> Work:
    catalogue = {"maker": work.catalogue.get("artist", ""), "movement": work.catalogue.get("movement", "")}
    return Work("", "", [], False, work.width, work.height, catalogue, None, work.colour, predicted=labels)


def _served(folder: Path, size: int) -> str:
    peak = 0.0
    with served(folder) as (client, pid):
        for row in range(2 * QUERIES):
            where = [f"room=room {row % ROOMS}"] * (row % 2)
            client.get("/search", params={"like": id_of(row), "where": where, "facet": list(FACETS)})
            peak = max(peak, anonymous(pid))
    verdict = ", SHORT" * (peak > MAX_MEGABYTES)
    return f"The server's memory with {size:,} works: {peak:,.0f} MB (goal: at most {MAX_MEGABYTES:,}{verdict})"


def _searching(store: Store) -> Iterator[Line]:
    def ask(collection: Collection, question: Question) -> Answer:
        found = collection.search(like=ids[question.example], by=SPACE, where=question.where, facets=list(FACETS))
        return Answer(found.total, found.facets, [hit.work.id for hit in found.hits])

    sides = [partial(ask, Collection(store.folder, backend=name)) for name in ("elasticsearch", "embedded")]
    with store.read() as snapshot:
        ids, unit = list(map(id_of, range(snapshot.size))), to_unit(snapshot.array(SPACE))
        facets = {field: snapshot.facet(field) for fields in FILTERS.values() for field in fields}
    for name, fields in FILTERS.items():
        cells = {field: np.full(len(ids), "", object) for field in fields}
        for field in fields:
            cells[field][facets[field].rows] = np.repeat(facets[field].values, np.diff(facets[field].starts))
        questions = draw_questions(ids, unit, cells, 2 * QUERIES)
        in_turn(questions[:QUERIES] * WARMINGS, sides[0])
        (answers, seconds), (expected, _) = (in_turn(questions[QUERIES:], side)[0] for side in sides)
        recall = mean_recall(questions[QUERIES:], [answer.ids for answer in answers])
        exact = all(
            (one.total, one.facets) == (two.total, two.facets) for one, two in zip(answers, expected, strict=True)
        )
        yield (
            f"Top {TOP} with {len(FACETS)} facets and {name}, {len(ids):,} works, Elasticsearch: "
            f"{1000 * seconds:.1f} ms\n    recall {recall:.3f} (goal: {RECALL}{', SHORT' * (recall < RECALL)}); "
            f"counts {'agree with' if exact else 'DIFFER from'} the embedded ones"
        )
