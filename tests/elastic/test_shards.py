"""Answers stay whole and exact over several shards, and past the server's window of 10,000 hits."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from indexer.errors import ServerDownError
from indexer.store.elastic.bulk import index_action, load
from indexer.store.settings import Server, Settings
from mappings.elasticsearch import document, mapping, score_key, score_properties
from mappings.text import searchable_text
from mappings.vectors import to_unit
from search.backends.protocol import MAX_NEIGHBOURS, AllOf, Among, ByScore, FacetRequest, Has, Scored

MADE_UP = 10_400
FIRST_ROW = 100
CROWD = Has("catalogue.title", ("Crowd",))


class Crowd:
    """Made-up works, put straight into a three-shard copy. A third have no date and no score."""

    def __init__(self, copy):
        random = np.random.default_rng(1)
        self.copy, self.rows = copy, FIRST_ROW + np.arange(MADE_UP)
        self.ids = random.permutation(MADE_UP)
        self.artists = [f"Master {number}" for number in random.integers(600, size=MADE_UP)]
        self.known = random.random(MADE_UP) > 1 / 3
        self.years, self.scores = random.integers(-50, 50, MADE_UP), random.integers(101, size=MADE_UP) * 10_000
        self.vectors = np.zeros((MADE_UP, 1111), np.int8)
        self.vectors[:, :6] = random.integers(1, 128, (MADE_UP, 6))

        copy.index(shards=3)
        copy.client.indices.put_mapping(index=copy.name, properties=score_properties([("theme", "St. John")]))
        load(copy.client, Server(copy.url), copy.name, self._actions(), lambda done: None)
        copy.client.indices.refresh(index=copy.name)
        with copy.store.write() as transaction:  # rows above the collection's last are not shown
            transaction._db.run("INSERT INTO documents VALUES (?, 0, '', NULL)", FIRST_ROW + MADE_UP)

    def _actions(self):
        model = next(iter(self.copy.works().values()))
        for at, row in enumerate(self.rows.tolist()):
            date = (int(self.years[at]),) * 2 if self.known[at] else None
            catalogue = {"title": "Crowd", "artist": self.artists[at]}
            work = replace(model, id=f"{self.ids[at]:08x}", catalogue=catalogue, date=date)
            scores = {score_key("theme", "St. John"): int(self.scores[at])} if self.known[at] else {}
            yield index_action(
                document(row, work, searchable_text(work), Settings().values_of, {"words": self.vectors[at]}, scores)
            )

    def cosines(self):
        """With the first work."""
        return to_unit(self.vectors) @ to_unit(self.vectors[0])


@pytest.fixture(scope="module")
def crowd(make_copy, elasticsearch_url):
    copy = make_copy(elasticsearch_url)
    yield Crowd(copy)
    copy.drop()


def test_facet_counts_are_exact_where_the_servers_default_undercounts(crowd):
    commonest = dict(sorted(Counter(crowd.artists).items(), key=lambda counted: (-counted[1], counted[0]))[:10])
    plain = crowd.copy.client.search(index=crowd.copy.name, aggs={"top": {"terms": {"field": "catalogue.artist"}}})
    assert {bucket["key"]: bucket["doc_count"] for bucket in plain["aggregations"]["top"]["buckets"]} != commonest

    counts = crowd.copy.ask("count", [CROWD], [FacetRequest("catalogue.artist", CROWD, 10, ("Nobody",))])
    assert counts == ([MADE_UP], [{**commonest, "Nobody": 0}])


@pytest.mark.parametrize("order", ["id", "date", "-date", ByScore("theme", "St. John")])
def test_every_order_holds_at_any_depth(crowd, order):
    key = {"id": crowd.ids, "date": crowd.years, "-date": -crowd.years}.get(order, -crowd.scores)
    key = np.where(crowd.known | (order == "id"), key, np.inf)
    expected = crowd.rows[np.lexsort((crowd.ids, key))].tolist()
    for offset, limit in ((0, 20), (9_990, 20), (10_390, 20), (0, 10**9), (20_000, 20), (5, 0)):
        assert crowd.copy.ask("ordered", CROWD, order, offset, limit).tolist() == expected[offset : offset + limit]


def test_score_ranges_compare_numbers_not_text(crowd):
    for least, most in ((90_000, 200_000), (800_000, 10**9), (-5, 0), (7, 3)):
        expected = (crowd.known & (crowd.scores >= least) & (crowd.scores <= most)).sum()
        assert crowd.copy.total(Scored("theme", "St. John", least, most)) == expected


def test_a_selection_may_name_more_rows_than_one_terms_query_takes(crowd):
    assert crowd.copy.total(Among(tuple(range(80_000, FIRST_ROW - 1, -1)))) == MADE_UP


def test_a_narrow_filter_does_not_starve_the_neighbours(crowd):
    farthest = np.argsort(crowd.cosines())[:5][::-1]
    found = crowd.copy.ask("nearest", "words", crowd.vectors[0], Among(tuple(crowd.rows[farthest].tolist())), 20)
    assert found.rows.tolist() == crowd.rows[farthest].tolist()
    assert found.scores == pytest.approx(crowd.cosines()[farthest], abs=1e-5)


def test_the_neighbours_are_exact_down_to_the_stated_depth(crowd):
    cut = crowd.copy.ask("nearest", "words", crowd.vectors[0], AllOf(), MAX_NEIGHBOURS)
    assert cut.scores == pytest.approx(np.sort(crowd.cosines())[::-1][:MAX_NEIGHBOURS], abs=1e-5)


def test_equal_texts_score_alike_on_every_shard(crowd):
    found = crowd.copy.ask("by_words", (("master",), ("7",)), CROWD, 100)
    assert found.rows.tolist() == crowd.rows[np.array(crowd.artists) == "Master 7"].tolist()
    assert len(set(found.scores)) == 1


def test_a_missing_shard_fails_the_search_and_a_rebuild_mends_it(copy):
    (index,) = copy.client.indices.get(index=copy.name).body.values()
    copy.drop()
    copy.client.indices.create(
        index=f"{copy.own_alias()}-broken",
        aliases=index["aliases"],
        mappings={**mapping(), "_meta": index["mappings"]["_meta"]},
        settings={"number_of_shards": 2, "number_of_replicas": 0, "routing.allocation.total_shards_per_node": 1},
        timeout="1s",  # the second shard never finds a node
    )
    partial = copy.client.search(index=copy.name)
    assert (partial.meta.status, partial["_shards"]["successful"]) == (200, 1)

    for question in (
        ("count", [AllOf()]),
        ("ordered", AllOf(), "id", 0, 5),
        ("ordered", AllOf(), "id", 0, 20_000),
        ("by_words", (("plate",),), AllOf(), 5),
        ("nearest", "words", np.ones(1111, np.int8), AllOf(), 5),
    ):
        with pytest.raises(ServerDownError, match="--backend embedded"):
            copy.ask(*question)
    copy.index(rebuild=True)
    assert copy.total() == 12
