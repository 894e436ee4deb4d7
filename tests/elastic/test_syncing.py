"""Keeping the copy in step, whatever happens to either side."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Timer
from unittest.mock import Mock

import pytest

from indexer.errors import ServerError
from indexer.store import elastic
from indexer.store.elastic import bulk
from indexer.store.elastic.bulk import delete_action, send
from indexer.store.settings import Server
from mappings import elasticsearch as schema
from mappings import graphs
from mappings.fields import FIXED_FACETS, Facet
from printroom import Collection
from search.backends import elasticsearch as backend
from search.backends.protocol import AllOf, Has

CORRECTED = Has("catalogue.title", ("Corrected",))


def sync(copy, progress, rebuild=False):
    with copy.store.turn(wait=True):
        return elastic.sync(copy.store, progress, rebuild)


def writes(copy):
    """By id: a number that grows whenever the document is written."""
    hits = copy.client.search(index=copy.name, size=100, version=True)["hits"]["hits"]
    return {hit["_id"]: hit["_version"] for hit in hits}


def test_only_changes_are_sent(copy):
    before = writes(copy)
    assert copy.index().sent == 0
    copy.rows[0]["title"] = "Corrected"
    assert copy.index().sent == 1
    assert sum(version != before[work_id] for work_id, version in writes(copy).items()) == 1
    assert (copy.total(CORRECTED), copy.lag(), copy.status()["in_step"]) == (1, 0, True)


def test_a_removed_work_leaves_the_server(copy):
    work = next(iter(copy.works().values()))
    Collection(copy.folder).remove(work.id)
    assert work.id not in writes(copy)
    assert copy.total() == 11


def test_a_changed_work_keeps_its_vector(copy):
    copy.rows[0]["title"] = "Corrected"
    copy.index()
    (row,) = copy.ask("ordered", CORRECTED, "id", 0, 5)
    nearest = copy.ask("nearest", "words", copy.vector(row), AllOf(), 1)
    assert (nearest.rows[0], nearest.scores[0]) == (row, pytest.approx(1))


def test_searches_see_every_work_throughout_a_rebuild(copy, monkeypatch):
    monkeypatch.setattr(bulk, "REQUEST_BYTES", 1)
    before, seen = copy.indices(), []

    assert sync(copy, lambda done, total: seen.append((done, total, copy.total())), rebuild=True) == 12
    assert seen == [(done, 12, 12) for done in range(13)]
    (after,) = copy.indices()
    assert [after] != before
    assert list(copy.client.indices.get_alias(name=copy.name).body) == [after]


def test_no_search_fails_at_the_moment_of_the_swap(copy):
    def search_until_done():
        seen = set()
        while not rebuilding.done():
            seen |= {copy.total(), len(copy.ask("ordered", AllOf(), "id", 0, 20))}
        return seen

    with ThreadPoolExecutor(5) as pool:
        rebuilding = pool.submit(lambda: [sync(copy, lambda done, total: None, rebuild=True) for _ in range(12)])
        searchers = [pool.submit(search_until_done) for _ in range(4)]
    assert rebuilding.result() == [12] * 12
    assert [searcher.result() for searcher in searchers] == [{12}] * 4


def test_an_interrupted_rebuild_leaves_the_old_index_in_use_and_is_cleared_away(copy):
    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    before = copy.indices()
    with pytest.raises(KeyboardInterrupt):
        sync(copy, interrupt, rebuild=True)
    assert (copy.total(), len(copy.indices())) == (12, 2)
    assert copy.index().sent == 0
    assert copy.indices() == before


def test_a_deleted_index_is_reported_and_then_refilled_without_reading_a_picture(copy):
    copy.drop()
    for question in (("count", [AllOf()]), ("ordered", AllOf(), "id", 0, 5), ("ordered", AllOf(), "id", 0, 20_000)):
        with pytest.raises(ServerError, match="`printroom index`"):
            copy.ask(*question)
    assert copy.status().items() >= {"reachable": True, "documents": 0, "in_step": False, "lag": 12}.items()
    summary = copy.index()
    assert (summary.sent, summary.read, copy.total()) == (12, 0, 12)


def test_an_index_deleted_while_being_filled_is_not_made_again_with_guessed_types(copy):
    with pytest.raises(ServerError, match="`printroom index`"):
        sync(copy, lambda done, total: copy.drop(), rebuild=True)
    assert copy.indices() == []


def test_a_delete_does_not_make_an_index(unsent):
    with pytest.raises(ServerError):
        send(unsent.client, Server(unsent.url), unsent.name, [delete_action("0123")])
    assert unsent.indices() == []


def test_documents_deleted_by_somebody_else_come_back(copy):
    copy.client.delete(index=copy.name, id=next(iter(writes(copy))), refresh=True)
    assert not copy.status()["in_step"]
    copy.index()
    assert copy.total() == 12


def test_a_folder_restored_from_a_backup_replaces_the_newer_copy(copy, tmp_path):
    shutil.copytree(copy.folder, tmp_path / "backup")
    copy.rows[0]["title"] = "Corrected"
    copy.index()
    shutil.rmtree(copy.folder)
    shutil.copytree(tmp_path / "backup", copy.folder)
    copy.rows[0]["title"], copy.rows[1]["title"] = "Plate 0", "Amended"  # the same revision number, reached otherwise

    assert copy.index().sent == 12
    assert copy.total(CORRECTED) == 0


def test_new_shards_rebuild_the_copy_and_new_replicas_do_not(copy):
    assert copy.index(replicas=2).sent == 0
    assert copy.index(shards=2).sent == 12
    (index,) = copy.client.indices.get_settings(index=copy.name).body.values()
    assert index["settings"]["index"].items() >= {"number_of_shards": "2", "number_of_replicas": "2"}.items()


def test_a_new_facet_reaches_the_server_by_one_edit(copy, new_release):
    new_release(FIXED_FACETS, "work.width", Facet(lambda work: [str(work.width)]))
    assert copy.lag() == 12
    assert copy.index().sent == 12
    assert copy.total(Has("work.width", ("160",))) == 12


def test_a_copy_with_an_older_mapping_is_passed_over_with_a_notice_and_then_refilled(copy, new_release):
    new_release(vars(schema), "DOCUMENT_VERSION", schema.DOCUMENT_VERSION + 1)
    found = Collection(copy.folder).search()
    assert (found.total, ["older mapping" in notice for notice in found.notices]) == (12, [True])
    with pytest.raises(ServerError, match="`printroom index`"):
        Collection(copy.folder, backend="elasticsearch").search()

    assert copy.index().sent == 12
    assert (len(copy.indices()), Collection(copy.folder).search().notices) == (1, [])


def test_a_collection_that_outgrows_scanning_gains_a_graph_with_the_same_neighbours(copy, monkeypatch):
    def neighbours():
        found = [copy.ask("nearest", "words", copy.vector(row), AllOf(), 4) for row in range(1, 13)]
        return [one.rows.tolist() for one in found]

    def fields():
        return {request.args[0] for request in asked.call_args_list}

    scanned, asked = neighbours(), Mock(wraps=backend.neighbours_request)
    monkeypatch.setattr(backend, "neighbours_request", asked)
    monkeypatch.setattr(graphs, "GRAPHED_SPACES", ("words",))
    monkeypatch.setattr(graphs, "MAX_SCANNED", 11)
    assert (copy.index().sent, copy.index().sent) == (12, 0)
    assert (neighbours(), fields()) == (scanned, {"words"})
    asked.reset_mock()
    monkeypatch.setattr(backend, "BREAK_EVEN", 0)
    assert (neighbours(), fields()) == (scanned, {"words-short"})
    copy.rows[0]["title"] = "Corrected"
    assert (copy.index().sent, neighbours()) == (1, scanned)


def test_a_new_label_gets_a_field_for_its_scores(copy):
    before, labels = copy.indices(), Collection(copy.folder).labels
    labels.add("theme=St. John")
    labels.confirm("St. John", next(iter(copy.works().values())).id)
    found = [
        [hit.work.id for hit in Collection(copy.folder, backend=backend).search(where="scores.theme.St. John=0..").hits]
        for backend in ("embedded", "elasticsearch")
    ]
    assert (len(found[0]), found[1], copy.indices()) == (12, found[0], before)


def test_with_many_labels_a_document_has_its_best_scores_and_searches_stay_exact(copy, monkeypatch):
    for module in ("indexer.store.elastic.bulk", "search.backends.elasticsearch"):
        monkeypatch.setattr(f"{module}.MAX_SCORES", 1)
    copy.index(rebuild=True)
    embedded, remote = (Collection(copy.folder, backend=name) for name in ("embedded", "elasticsearch"))
    for hit in copy.client.search(index=copy.name, size=100)["hits"]["hits"]:
        best = max(max(scores.values()) for scores in embedded.work(hit["_id"]).scores.values())
        assert [*hit["_source"]["scores"].values()] == [round(best * 1e6)]
    for where in (
        "scores.theme.upright=0..",
        "scores.theme.upright=..0.3",
        "scores.theme.upright!=..0.3",
        "theme=upright",
    ):
        assert remote.search(where=where).total and remote.search(where=where) == embedded.search(where=where)


def refuse_writes(copy, refuse):
    """The server then answers 429, as it does when its disk is nearly full."""
    copy.client.indices.put_settings(index=copy.name, settings={"blocks.read_only_allow_delete": refuse})


def test_works_refused_with_429_are_sent_again(copy):
    work_id = next(iter(writes(copy)))
    refuse_writes(copy, True)
    Timer(0.5, refuse_writes, (copy, None)).start()
    send(copy.client, Server(copy.url), copy.name, [delete_action(work_id)])
    assert not copy.client.exists(index=copy.name, id=work_id)


def test_a_sync_that_gave_up_is_finished_by_the_next_run(copy, monkeypatch):
    monkeypatch.setattr(bulk, "PAUSES", (0,))
    copy.rows[0]["title"] = "Corrected"
    refuse_writes(copy, True)
    with pytest.raises(ServerError, match="Nothing is lost"):
        copy.index()
    assert copy.lag() == 1
    refuse_writes(copy, None)
    assert (copy.index().sent, copy.total(CORRECTED)) == (1, 1)


def test_the_lag_is_known_without_loading_the_client():
    script = "import sys; from indexer.store.elastic import lag; sys.exit('elasticsearch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
