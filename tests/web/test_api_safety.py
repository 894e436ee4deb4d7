"""Who may read and write, and what a request may ask for. Every server here listens on loopback."""

import io
import mimetypes
import signal
import socket
import time

import httpx2
import pillow_heif
import pytest
from PIL import Image
from starlette.exceptions import HTTPException

from indexer.errors import PrintroomError
from printroom import Collection
from printroom.access import is_loopback, thumbnail_key
from printroom.web.server import listen
from printroom.web.uploads import Uploads
from tests.drawing import print_room, save
from tests.serving import server_process, serving

NAME = "prints.example.org"


@pytest.fixture(scope="module")
def collection(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guarded")
    save(folder / "pictures" / "one.png")
    made = Collection(folder / "collection")
    made.index(folder / "pictures", models=False)
    return made


@pytest.fixture(scope="module")
def work(collection):
    return collection.search().hits[0].work


@pytest.fixture(scope="module")
def client(collection):
    with serving(collection.folder) as url, httpx2.Client(base_url=url, timeout=60) as opened:
        yield opened


def test_scripts_are_served_as_scripts_whatever_the_system_calls_them(collection):
    mimetypes.add_type("text/plain", ".js")
    with serving(collection.folder) as url:
        assert httpx2.get(f"{url}/static/js/app.js").headers["content-type"].startswith("text/javascript")


@pytest.mark.parametrize("kind", ["HEIF", "AVIF", "JPEG2000", "TIFF", "PNG"])
def test_an_upload_may_have_any_format_that_is_indexed(kind):
    image, file = Image.new("RGB", (64, 48)), io.BytesIO()
    pillow_heif.from_pillow(image).save(file) if kind == "HEIF" else image.save(file, kind)
    assert Uploads().add(file.getvalue()).width == 64


def test_an_old_sqlite_is_named(collection, monkeypatch):
    monkeypatch.setattr("sqlite3.sqlite_version_info", (3, 34, 1))
    with pytest.raises(PrintroomError, match=r"needs 3\.35"):
        collection.status()


def test_only_its_own_names_are_answered(client):
    statuses = [client.get("/api/search", headers={"host": host}).status_code for host in ("localhost:1", NAME, "")]
    assert statuses == [200, 403, 403]


@pytest.mark.parametrize("origin", [f"https://{NAME}", "http://127.0.0.1:1", "null"])
def test_another_origin_can_neither_read_nor_write(client, collection, origin):
    assert client.get("/api/search", headers={"origin": origin}).status_code == 403
    assert client.post("/api/labels", json={"label": "dove"}, headers={"origin": origin}).status_code == 403
    assert collection.labels.history() == []


def test_another_site_may_show_thumbnails_and_link_to_works_and_no_more(client, work):
    def from_elsewhere(path):
        return client.get(path, headers={"sec-fetch-site": "cross-site"})

    assert (
        from_elsewhere(f"/api/pictures/{work.id}/thumbnail").headers["cross-origin-resource-policy"] == "cross-origin"
    )
    assert from_elsewhere(f"/api/pictures/{work.id}/image").status_code == 403
    assert from_elsewhere("/api/export").status_code == 403
    policy = from_elsewhere("/api/docs").raise_for_status().headers["content-security-policy"]
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy


def test_a_picture_cannot_be_a_path_or_an_address(client, work):
    for named in (work.file, f"{client.base_url}/api/pictures/{work.id}/thumbnail"):
        assert client.get("/api/search", params={"like": named}).status_code == 422
        assert client.get("/api/sources", params={"picture": named}).status_code == 422
        verdict = {"picture": named, "source": work.id, "relation": "copy"}
        assert client.post("/api/verdicts", json=verdict).status_code == 422


def test_uploads_are_limited_in_bytes_and_pixels_and_must_be_pictures(client):
    vast = io.BytesIO()
    Image.new("1", (12_000, 11_000)).save(vast, "PNG")
    bodies = (bytes(65 * 2**20), vast.getvalue(), iter([b"of no stated length"]), b"<svg/>", b"")
    assert [client.post("/api/uploads", content=body).status_code for body in bodies] == [413, 413, 411, 400, 400]


def test_the_least_recently_used_upload_gives_way(tmp_path):
    contents = [save(tmp_path / "one.bmp", seed=seed).read_bytes() for seed in range(3)]
    uploads = Uploads(most_bytes=int(2.9 * len(contents[0])))
    first, second = (uploads.add(content).id for content in contents[:2])
    assert uploads[first].content == contents[0]
    uploads.add(contents[2])
    assert first in uploads
    with pytest.raises(HTTPException, match="Add it again"):
        uploads[second]


def test_a_public_server_needs_its_token_and_the_key_opens_only_thumbnails(collection, work):
    with server_process(collection.folder, "--allow-host", NAME) as (_, address):
        url, token = address.split("/?token=")
        thumbnail, key = f"/api/pictures/{work.id}/thumbnail", thumbnail_key(token)
        with httpx2.Client(base_url=url) as client:
            closed = ("/", "/?token=é", f"/?token={key}", thumbnail, f"/api/search?key={key}", "/api/openapi.json")
            assert {client.get(path).status_code for path in closed} == {401}
            assert client.get(thumbnail, params={"key": key}).status_code == 200
            assert client.get("/api/search", headers={"authorization": f"Bearer {token}", "host": NAME}).is_success
            entry = client.get("/sources", params={"picture": work.id, "token": token})
            assert entry.headers["location"] == f"/sources?picture={work.id}"
            assert {"HttpOnly", "SameSite=lax"} <= set(entry.headers["set-cookie"].split("; "))
            assert client.get("/api/search").status_code == 200


def test_a_read_only_server_needs_no_token_and_takes_uploads_but_no_decisions(collection, work):
    with serving(collection.folder, "--read-only", "--allow-host", NAME) as url:
        assert httpx2.get(f"{url}/api/collection").json()["read_only"]
        assert httpx2.post(f"{url}/api/uploads", content=collection.thumbnail(work.id), timeout=60).status_code == 200
        for path in ("labels", "decisions", "decisions/undo", "verdicts", "verdicts/undo"):
            assert httpx2.post(f"{url}/api/{path}", json={"label": "dove"}).status_code == 403


def test_only_this_machine_counts_as_loopback():
    assert all(map(is_loopback, ("localhost", "127.0.0.1", "::1")))
    assert not any(map(is_loopback, ("0.0.0.0", "::", "", "192.0.2.1", NAME)))


def test_a_taken_port_is_passed_over_unless_it_was_asked_for(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        monkeypatch.setattr("printroom.web.server.DEFAULT_PORT", port)
        with listen("127.0.0.1", None) as listener:
            assert listener.getsockname()[1] > port
        with pytest.raises(PrintroomError, match="in use"):
            listen("127.0.0.1", port)


def test_ctrl_c_stops_an_index_run_which_then_resumes(tmp_path):
    rows = print_room(tmp_path, each=8)
    with server_process(tmp_path / "collection", tmp_path / "pictures", "--no-models") as (process, address):
        while not (progress := httpx2.get(f"{address}api/progress").json())["total"] and progress["indexing"]:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert process.wait() == 0
    assert Collection(tmp_path / "collection").index(tmp_path / "pictures", models=False).works == len(rows)
