"""A million works on one Elasticsearch node, with one vector and the facets.

A collection folder of that size is not made. The documents are built, mapped and sent by printroom's own code, and
its back end is asked what a first page asks of it: the counts and the neighbours. The default mapping is not loaded,
as it would need at least ten times its time and disk at 100,000.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.speed.bench import Bench
from benchmarks.speed.elastic import FILTERS, HEAP, RECALL, settled_megabytes
from benchmarks.speed.lines import Line, in_turn, timed
from benchmarks.speed.made import BOXES, ROOMS, Recipe, mixed, real_works, true_labels
from benchmarks.speed.questions import FACETS, SPACE, TOP, Answer, Question, draw_questions, mean_recall
from indexer.store import Store
from indexer.store.elastic.bulk import IF_DOWN, index_action, load
from indexer.store.elastic.connection import connected
from indexer.store.elastic.indices import Indices, filling_alias, new_token
from indexer.store.settings import Server, Settings
from mappings.arrays import Integers, Vectors
from mappings.elasticsearch import document, mapping
from mappings.fields import facet_values
from mappings.vectors import to_unit
from mappings.work import Work, id_of
from search.backends.elasticsearch import ElasticsearchBackend
from search.backends.protocol import AllOf, FacetRequest, Has
from search.ranking import FIRST
from tests.elasticsearch_server import running_server

TIMES_LARGER = 10  # than the large collection
QUERIES = 100  # timed, after as many others


class Crowd:
    """Each work has the facets of its first parent, and a room and a box of its own. Its row is its place."""

    def __init__(self, bench: Bench) -> None:
        real, self.size = real_works(bench.real()), TIMES_LARGER * bench.works
        self.parents = [_with_facets_only(work, labels) for work, labels in zip(real, true_labels(real), strict=True)]
        recipe, chance = Recipe.of(len(real), self.size), np.random.default_rng(0)
        with Store(bench.real()).read() as snapshot:
            self.vectors: Vectors = mixed(snapshot.vectors(SPACE, snapshot.rows.in_id_order), recipe)
        self.first, self.ids = recipe.first, list(map(id_of, range(self.size)))
        genres = ["".join(work.predicted["genre"]) for work in self.parents]
        self.cells = {
            "catalogue.room": _cells([f"room {one}" for one in range(ROOMS)], chance.integers(ROOMS, size=self.size)),
            "catalogue.box": _cells([f"box {one}" for one in range(BOXES)], chance.integers(BOXES, size=self.size)),
            "predicted.genre": _cells(genres, self.first),
        }

    def actions(self) -> Iterator[bytes]:
        places = zip(self.first.tolist(), self.cells["catalogue.room"], self.cells["catalogue.box"], strict=True)
        for row, (parent, room, box) in enumerate(places):
            model = self.parents[parent]
            work = replace(model, id=self.ids[row], catalogue={**model.catalogue, "room": room, "box": box})
            yield index_action(document(row, work, "", Settings().values_of, {SPACE: self.vectors[row]}, {}))

    def counts(self, where: dict[str, str]) -> tuple[int, dict[str, dict[str, int]]]:
        """The total and the facets, counted here."""
        selected = np.ones(self.size, bool)
        for field, value in where.items():
            selected &= self.cells[field] == value
        counters: dict[str, Counter[str]] = {name: Counter() for name in FACETS}
        for parent, offspring in zip(*np.unique(self.first[selected], return_counts=True), strict=True):
            values = facet_values(self.parents[parent], {})
            for name, field in FACETS.items():
                counters[name].update(dict.fromkeys(values.get(field, []), int(offspring)))
        return int(selected.sum()), {
            name: dict(sorted(counter.items(), key=lambda pair: (-pair[1], pair[0]))[:TOP])
            for name, counter in counters.items()
        }


def _cells(values: list[str], chosen: Integers) -> np.typing.NDArray[np.object_]:
    return np.array(values, object)[chosen]


def _with_facets_only(work: Work, labels: dict[str, list[str]]) -> Work:
    catalogue = {"maker": work.catalogue.get("artist", ""), "movement": work.catalogue.get("movement", "")}
    return Work("", "", [], False, work.width, work.height, catalogue, None, work.colour, predicted=labels)


def measure(bench: Bench) -> Iterator[Line]:
    crowd = Crowd(bench)
    with running_server(heap=HEAP) as node, bench.scratch() as scratch:
        store, server = Store(scratch), Server(node.url)
        store.create()
        with store.write() as transaction:
            transaction.save_settings(Settings(server=server))
            transaction._db.run(
                "INSERT INTO documents VALUES (?, 0, '', NULL)", crowd.size
            )  # later rows would not be shown
        _, seconds = timed(lambda: loading(crowd, store, server))
        disk, merging = timed(lambda: settled_megabytes(node.url, server.index))
        took = f"{seconds:.0f} s, then {merging:.0f} s of merging"
        yield f"Loading {crowd.size:,} works with one vector: {took}; {disk:,.0f} MB"
        yield from searching(crowd, store)


def loading(crowd: Crowd, store: Store, server: Server) -> None:
    facets = [*FACETS.values(), *crowd.cells, "predicted.subjects"]
    with store.read() as snapshot, connected(server, IF_DOWN) as client:
        indices = Indices(client, server, snapshot.uuid)
        name = indices.create(mapping(facets, works_per_shard=crowd.size), new_token())
        load(client, server, filling_alias(name), crowd.actions(), lambda done: None)
        client.indices.refresh(index=name)
        indices.swap(name)


def searching(crowd: Crowd, store: Store) -> Iterator[Line]:
    def ask(question: Question) -> Answer:
        selection = AllOf(tuple(Has(field, (value,)) for field, value in question.where.items()))
        with store.read() as snapshot:
            backend, vector, rows = ElasticsearchBackend(snapshot), crowd.vectors[question.example], []
            totals, facets = backend.count(
                [selection],
                [FacetRequest(one, selection, TOP) for one in FACETS.values()],
                lambda: rows.extend(backend.nearest(SPACE, vector, selection, FIRST).rows[:TOP]),
            )
        return Answer(totals[0], dict(zip(FACETS, facets, strict=True)), list(map(id_of, rows)))

    unit = to_unit(crowd.vectors)
    for name, fields in FILTERS.items():
        questions = draw_questions(crowd.ids, unit, {field: crowd.cells[field] for field in fields}, 2 * QUERIES)
        in_turn(questions[:QUERIES], ask)
        asked = questions[QUERIES:]
        ((answers, seconds),) = in_turn(asked, ask)
        recall = mean_recall(asked, [answer.ids for answer in answers])
        filters = {tuple(one.where.items()) for one in asked}
        expected = {where: crowd.counts(dict(where)) for where in filters}
        exact = all(
            (answer.total, answer.facets) == expected[tuple(question.where.items())]
            for question, answer in zip(asked, answers, strict=True)
        )
        yield (
            f"Top {TOP} with {len(FACETS)} facets and {name}, {crowd.size:,} works, Elasticsearch: "
            f"{1000 * seconds:.1f} ms\n    recall {recall:.3f} (goal: {RECALL}{', SHORT' * (recall < RECALL)}); "
            f"counts {'exact' if exact else 'WRONG'}"
        )
