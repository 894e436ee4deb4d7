"""Three nodes, three shards and a replica of each. A node is killed, and nothing is lost or miscounted."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event, Semaphore

import pytest

from indexer.errors import ServerDownError, ServerError
from indexer.store import elastic
from indexer.store.elastic import bulk
from printroom import Collection
from search.backends.protocol import AllOf
from tests.elasticsearch_server import running_cluster

SEARCHERS = 4
FACETS = ["artist", "theme", "colour.harmony"]


@pytest.fixture(scope="module")
def running():
    with running_cluster() as cluster:
        yield cluster


@pytest.fixture
def cluster(running):
    """Whole again, whatever the last test stopped."""
    running.mend()
    return running


@pytest.fixture
def spread(cluster, make_copy):
    copy = make_copy(cluster.urls)
    copy.index(shards=3, replicas=1)
    return copy


def answers(copy, backend):
    """A search of each kind that the server is asked."""
    collection, example = Collection(copy.folder, backend=backend), next(iter(copy.works().values())).id
    found = [
        collection.search(facets=FACETS, histogram=True),
        collection.search(like=example, where="artist=Dürer", facets=FACETS),
        collection.search("plate 7", facets=FACETS),
    ]
    return [(one.total, one.facets, one.histogram, one.notices, [hit.work.id for hit in one.hits]) for one in found]


def test_nodes_of_different_clusters_are_refused(cluster, unsent):
    with pytest.raises(ServerError, match="not nodes of one cluster"):
        unsent.index(elasticsearch=[unsent.url, cluster.urls[0]])


def test_naming_further_nodes_sends_nothing_again(cluster, make_copy, run):
    copy = make_copy(cluster.urls[0])
    copy.index()
    before = copy.indices()
    run("index", "--collection", copy.folder, *(f"--elasticsearch={url}" for url in cluster.urls))
    assert copy.status().items() >= {"url": ",".join(cluster.urls), "in_step": True}.items()
    assert copy.indices() == before


def test_no_work_is_lost_when_the_master_is_killed_during_loading(cluster, spread, monkeypatch):
    monkeypatch.setattr(bulk, "REQUEST_BYTES", 1)
    master, before = cluster.master(), spread.indices()

    with spread.store.turn(wait=True):
        sent = elastic.sync(spread.store, lambda done, total: done == 4 and master.stop(), rebuild=True)
    assert (sent, master.running, spread.status()["in_step"]) == (12, False, True)
    assert spread.indices() != before
    assert answers(spread, "elasticsearch") == answers(spread, "embedded")


def test_every_answer_stays_exact_when_a_node_is_killed_during_searching(cluster, spread):
    expected, answered, enough = answers(spread, "embedded"), Semaphore(0), Event()
    in_id_order = list(spread.works())

    def search():
        while not enough.is_set():
            assert answers(spread, "elasticsearch") == expected
            assert spread.ask("ordered", AllOf(), "id", 0, 20_000).tolist() == in_id_order
            answered.release()

    def await_answers():
        return all(answered.acquire(timeout=30) for _ in range(3 * SEARCHERS))

    with ThreadPoolExecutor(SEARCHERS) as pool:
        searchers = [pool.submit(search) for _ in range(SEARCHERS)]
        before = await_answers()
        cluster.nodes[0].stop()
        after = await_answers()
        enough.set()
    assert [searcher.result() for searcher in searchers] == [None] * SEARCHERS
    assert (before, after) == (True, True)

    spread.rows[0]["artist"] = "Altdorfer"
    assert spread.index().sent == 1
    assert answers(spread, "elasticsearch") == answers(spread, "embedded") != expected

    with pytest.raises(ServerError, match="does not answer"):  # had that node been the only one named
        spread.index(elasticsearch=cluster.urls[0])
    with pytest.raises(ServerDownError):
        spread.total()
