"""Backups, health, metrics and the access log."""

import shutil

import httpx2
import pytest

from printroom import Collection
from tests.drawing import print_room, save
from tests.serving import serving


@pytest.fixture
def collection(run, tmp_path):
    print_room(tmp_path, each=3)
    Collection().index("pictures", catalogue="catalogue.csv", labels=["theme"], models=False)
    return Collection()


def test_a_backup_made_during_a_write_is_whole_at_another_path(collection, run, tmp_path):
    collection.notes.add(collection.search().hits[0].work.id, "Foxed")
    before = [hit.as_dict() for hit in collection.export(like=tmp_path / "pictures/box0/000.png", scores=True)]
    with collection._store.write() as transaction:
        transaction.records.remove([transaction.row_of(before[0]["id"])])
        run("backup", "safe/monday")
    assert "exists already" in run("backup", "safe/monday", fails=True).stderr
    shutil.rmtree(collection.folder)
    restored = Collection(shutil.move("safe/monday", "elsewhere"))
    assert [hit.as_dict() for hit in restored.export(like=tmp_path / "pictures/box0/000.png", scores=True)] == before
    save(tmp_path / "pictures/new.png", "stars", 50)
    summary = restored.index()
    assert (summary.added, summary.read, summary.repaired) == (1, 1, [])


def test_health_needs_no_token_and_neither_metrics_nor_the_log_hold_a_query(collection, capfd):
    with (
        serving(collection.folder, "--access-log", token="key") as url,
        serving(collection.folder, "--read-only") as other,
    ):
        assert [httpx2.get(url + path).status_code for path in ("/healthz", "/metrics")] == [200, 401]
        signed = {"authorization": "Bearer key"}
        httpx2.get(f"{url}/api/search?q=annunciation", headers=signed).raise_for_status()
        metrics = httpx2.get(f"{url}/metrics", headers=signed).text
        assert (
            'printroom_request_seconds_count{route="search",status="200"} 1' in metrics
            and "printroom_works 9" in metrics
        )
        assert httpx2.get(f"{other}/api/search").json()["total"] == 9
        (collection.folder / "collection.sqlite").unlink()
        assert httpx2.get(f"{other}/healthz").status_code == 503
    logged = capfd.readouterr().err
    assert "127.0.0.1 - GET /api/search 200" in logged and "annunciation" not in logged + metrics
