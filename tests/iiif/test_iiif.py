"""Every request goes to a loopback server that the test starts. Other addresses only meet pure functions."""

import io
import json
import shutil
import threading
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from indexer.errors import LossError
from indexer.pipeline.harvesting import survey
from indexer.progress import no_progress
from indexer.reading import iiif
from indexer.reading.iiif import FetchError
from indexer.reading.iiif.fetcher import Fetcher, Link, pause_asked
from indexer.reading.iiif.images import fetch_picture, requests_for
from indexer.reading.iiif.manifests import Canvas, canvases_of
from indexer.reading.iiif.values import text_of
from indexer.reading.iiif.zones import Zone, zone_of
from indexer.reading.pictures import read_picture
from indexer.store.settings import Settings
from printroom import Collection
from tests.drawing import draw, save, write_catalogue


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.server.headers = self.headers
        page = self.server.pages.get(self.path, (404, {}))
        page = page.pop(0) if isinstance(page, list) else page
        status, headers, body = (*page, b"") if isinstance(page, tuple) else (200, {}, page)
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode() if isinstance(body, dict) else body)

    def log_message(self, *_):
        pass


@contextmanager
def listening(address="127.0.0.1"):
    with ThreadingHTTPServer((address, 0), Handler) as server:
        server.pages, server.asked, server.url = {}, [], f"http://{address}:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setattr(iiif.fetcher, "FIRST_PAUSE", 0)
    with listening() as server:
        yield server


@pytest.fixture
def fetcher():
    with closing(Fetcher()) as opened:
        yield opened


def jpeg(seed):
    draw(seed=seed).save(content := io.BytesIO(), "JPEG")
    return content.getvalue()


def manifest(*pictures, **more):
    canvases = [{"id": one, "items": [{"items": [{"body": {"id": one, "type": "Image"}}]}]} for one in pictures]
    return {"type": "Manifest", "label": {"en": ["Rings"]}, "items": canvases, **more}


def publish(site):
    service = {"@id": f"{site.url}/scan", "profile": "http://iiif.io/api/image/2/level1.json"}
    site.pages |= {
        "/top": {"type": "Collection", "items": [{"id": one, "type": "Manifest"} for one in ("/2", "/3", "/top")]},
        "/2": {
            "@type": "sc:Manifest",
            "label": "Melencolia",
            "license": "CC0",
            "attribution": "The Print Room",
            "metadata": [{"label": "Künstler", "value": "<b>Dürer</b>"}, {"label": "Datierung", "value": "1514"}],
            "sequences": [{"canvases": [{"@id": "c", "images": [{"resource": {"service": service}}]}]}],
        },
        "/3": manifest("/a.jpg", "/b.jpg", metadata=[{"label": {"en": ["File"]}, "value": {"none": ["x.tif"]}}]),
        "/scan/info.json": {"width": 4000, "height": 3200, **service},
        "/scan/full/1600,/0/default.jpg": jpeg(0),
        "/a.jpg": jpeg(1),
        "/b.jpg": jpeg(2),
    }
    return f"{site.url}/top"


def works(collection):
    return {hit.work.catalogue.get("canvas", ""): hit.work for hit in collection.export()}


def test_an_address_is_followed_through_outages_moves_and_withdrawals(site, tmp_path):
    collection = Collection(tmp_path / "first")
    assert collection.index(publish(site), models=False).added == 3
    first = works(collection)
    expected = {"title": "Melencolia", "maker": "Dürer", "date": "1514", "rights": "CC0", "credit": "The Print Room"}
    assert expected.items() <= first["c"].catalogue.items()
    assert first["/a.jpg"].catalogue["File (metadata)"] == "x.tif"

    for path in ("/top", "/3"):
        site.pages[path] = (503, {})
        summary = collection.index()
        assert (summary.missing, list(summary.findings.skipped)) == (0, [site.url + path])
        publish(site)

    collection = Collection(collection.folder.rename(tmp_path / "second"))
    site.pages["/3"] = manifest("/a.jpg")
    site.asked.clear()
    summary = collection.index()
    assert (summary.added, summary.missing, summary.findings.skipped, summary.absent_sources) == (0, 1, {}, [])
    assert site.asked == ["/top", "/2", "/3"]
    assert {name: one.id for name, one in works(collection).items()} == {name: one.id for name, one in first.items()}

    collection.remove([first["c"].id, first["/b.jpg"].id])
    collection = Collection(collection.folder.rename(tmp_path / "third"))
    summary = collection.index()
    assert (summary.works, summary.added) == (1, 0)


def test_a_bare_run_resumes_an_interrupted_harvest(site, tmp_path):
    def interrupt(stage, *_):
        if stage == "Downloading pictures":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Collection(tmp_path / "c", progress=interrupt).index(publish(site), models=False)
    site.pages["/b.jpg"] = b"<html>Log in</html>"
    for picture in (tmp_path / "c").glob("iiif/*/*.jpg"):
        if picture.read_bytes() == jpeg(2):
            picture.unlink()
    summary = Collection(tmp_path / "c").index()
    assert not summary.settings.models
    assert (summary.added, list(summary.findings.skipped)) == (2, [f"{site.url}/b.jpg"])
    assert site.asked.count("/scan/full/1600,/0/default.jpg") == 1


def test_an_address_is_forgotten_once_its_folder_and_works_are_gone(site, tmp_path):
    collection = Collection(tmp_path / "c")
    collection.index(publish(site), save(tmp_path / "own.png", "rings", 7), models=False)
    shutil.rmtree(collection.folder / "iiif")
    site.asked.clear()
    assert collection.index(allow_loss=True).missing == 3
    collection.remove(where="work.missing=yes")
    assert (collection.index().settings.harvests, site.asked) == ({}, [])


def test_a_harvested_catalogue_stays_with_its_folder(site, run):
    run("index", publish(site), "--no-models")
    own, collection = save(Path("own/1.png").absolute(), "rings", 7).parent, Collection()
    assert collection.index(own).settings.catalogues[str(own)] == []
    write_catalogue(Path("own.csv"), [{"file": "1.png", "title": "Mine"}])
    collection.index(catalogue="own.csv")
    assert [works(collection)[name].catalogue["title"] for name in ("", "c")] == ["Mine", "Melencolia"]
    collection.index(catalogue=False)
    assert works(collection)["c"].catalogue["maker"] == "Dürer"


@pytest.mark.parametrize("page", [b"<html>", {"type": "Canvas"}, (404, {}), manifest(), (302, {"Location": "/m"})])
def test_a_wrong_address_is_named_and_leaves_no_collection(site, tmp_path, page):
    site.pages["/m"] = page
    with pytest.raises(FetchError, match=f"^{site.url}/m: "):
        Collection(tmp_path / "c").index(f"{site.url}/m", models=False)
    assert not (tmp_path / "c").exists()


def test_pages_are_followed_and_limits_hold(site, monkeypatch):
    for page in range(15):
        site.pages[f"/page{page}"] = {"@type": "sc:Collection", "next": f"/page{(page + 1) % 15}"}
        site.pages[f"/deep{page}"] = {"@type": "sc:Collection", "collections": [f"/deep{page + 1}"]}
    site.pages["/page14"] |= {"manifests": ["/m"], "collections": ["/deep0"]}
    site.pages["/m"] = manifest("/a.jpg")
    (walked,) = survey([f"{site.url}/page0"], no_progress, Settings()).values()
    assert (len(walked.found), list(walked.unread), walked.listed_all) == (1, [f"{site.url}/deep10"], False)
    for module, limit in ((iiif.walk, "MAX_DOCUMENTS"), (iiif.fetcher, "MAX_DOCUMENT_BYTES")):
        monkeypatch.setattr(module, limit, 5)
        with pytest.raises(FetchError, match="over"):
            survey([f"{site.url}/page0"], no_progress, Settings())


def test_retry_after_is_kept(site, fetcher):
    site.pages["/a"] = [(429, {"Retry-After": "0"}), b"ok", (429, {"Retry-After": "3600"})]
    link = Link(f"{site.url}/a", Zone.THIS_MACHINE)
    assert fetcher.get(link, 9).content == b"ok"
    for _ in range(2):
        with pytest.raises(FetchError, match="pause of 3,600 s"):
            fetcher.get(link, 9)
    assert len(site.asked) == 3
    assert site.headers["User-Agent"].startswith("printroom/")
    assert pause_asked("Thu, 01 Jan 1970 00:01:00 GMT", now=15) == 45


ZONES = {
    Zone.PUBLIC: "93.184.216.34 2606:2800:220:1::1 64:ff9b::5db8:d822",
    Zone.PRIVATE: "10.0.0.1 172.31.0.1 192.168.1.1 100.64.0.1 fd12::1 64:ff9b::a00:1 2002:a00:1::",
    Zone.THIS_MACHINE: "127.0.0.1 127.9.9.9 ::1 ::ffff:127.0.0.1",
    Zone.SPECIAL: "169.254.169.254 0.0.0.0 :: fe80::1 224.0.0.1 ::7f00:1 fec0::1 fd00:ec2::254 192.0.0.192",
}


@pytest.mark.parametrize("zone", ZONES)
def test_addresses_fall_in_their_zones(zone):
    assert set(map(zone_of, ZONES[zone].split())) == {zone}


def test_a_public_host_cannot_lead_inwards(site, monkeypatch):
    monkeypatch.setattr(iiif.fetcher, "zone_of", {"127.0.0.1": Zone.PUBLIC, "127.0.0.2": Zone.PRIVATE}.get)
    with listening("127.0.0.2") as inner:
        site.pages["/top"] = {"type": "Collection", "items": [f"{inner.url}/secret", "/away", "/m"]}
        site.pages |= {"/away": (302, {"Location": f"{inner.url}/secret"}), "/m": manifest("/a.jpg")}
        inner.pages["/start"] = {"type": "Collection", "items": [f"{site.url}/top"]}
        (walked,) = survey([f"{inner.url}/start"], no_progress, Settings()).values()
    assert inner.asked == ["/start"]
    assert ["refused" in cause for cause in walked.unread.values()] == [True, True]
    assert walked.found[0].origin.reach == Zone.PUBLIC


def test_the_connection_goes_to_the_address_that_was_checked(site, fetcher, monkeypatch):
    real, lookups = iiif.fetcher.socket.getaddrinfo, []
    monkeypatch.setattr(
        iiif.fetcher.socket,
        "getaddrinfo",
        lambda host, *rest, **more: (lookups.append(host), real("127.0.0.1", *rest, **more))[1],
    )
    site.pages["/a"], host = b"ok", f"museum.test:{site.server_port}"
    with pytest.raises(FetchError, match="refused"):
        fetcher.get(Link(f"http://{host}/a", Zone.PUBLIC), 9)
    assert fetcher.get(Link(f"http://{host}/a", Zone.THIS_MACHINE), 9).content == b"ok"
    assert (lookups.count("museum.test"), site.asked, site.headers["Host"]) == (1, ["/a"], host)


def test_local_files_are_never_read(site, fetcher, tmp_path):
    local = save(tmp_path / "private.png")
    site.pages["/away"] = (302, {"Location": local.as_uri()})
    for url in (local.as_uri(), str(local), f"{site.url}/away"):
        with pytest.raises(FetchError, match="only http"):
            fetcher.get(Link(url, Zone.SPECIAL), 10**6)


SIZES = [{"width": width, "height": width * 2} for width in (250, 1000, 2000)]


@pytest.mark.parametrize(
    ("info", "size"),
    [
        ({"profile": "level1"}, "800,"),
        ({"profile": "level2", "width": 300, "height": 200}, "full"),
        ({"profile": ["level2", {"maxWidth": 1000}]}, "500,"),
        ({"profile": "level1", "maxArea": 20_000}, "100,"),
        ({"profile": "level0", "sizes": SIZES}, "1000,"),
        ({"profile": "level0", "sizes": SIZES, "type": "ImageService3"}, "1000,2000"),
        ({"profile": "level0", "type": "ImageService3"}, "max"),
    ],
)
def test_a_service_is_asked_for_what_it_can_give(info, size):
    assert requests_for({"width": 4000, "height": 8000, **info})[0] == f"full/{size}/0/default.jpg"


def test_a_service_of_tiles_alone_is_stitched(site, fetcher):
    tiles = [{"width": 1024, "scaleFactors": [1, 2, 4]}]
    site.pages["/s/info.json"] = {"profile": "level0", "width": 3200, "height": 2100, "tiles": tiles}
    layer = {
        "0,0,2048,2048/1024,": ((1024, 1024), 0),
        "2048,0,1152,2048/576,": ((576, 1024), 80),
        "0,2048,2048,52/1024,": ((1024, 25), 160),
        "2048,2048,1152,52/576,": ((576, 26), 240),
    }
    for request, (size, grey) in layer.items():
        Image.new("L", size, grey).save(content := io.BytesIO(), "JPEG")
        site.pages[f"/s/{request}/0/default.jpg"] = content.getvalue()
    whole = Image.open(io.BytesIO(fetch_picture(fetcher, Canvas("c", "", "/s", {}), Link(site.url, Zone.THIS_MACHINE))))
    assert whole.size == (1600, 1050)
    corners = [whole.getpixel((x, y))[0] for y in (0, 1049) for x in (0, 1599)]
    assert corners == pytest.approx([0, 80, 160, 240], abs=2)


def test_a_failing_service_gives_way_to_the_named_picture(site, fetcher):
    site.pages["/a.jpg"] = jpeg(1)
    assert fetch_picture(fetcher, Canvas("c", "/a.jpg", "/s", {}), Link(site.url, Zone.THIS_MACHINE)) == jpeg(1)


@pytest.mark.parametrize("path", ["/s/info.json", "/s/full/!1600,1600/0/default.jpg"])
@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_passing_failure_leaves_no_stand_in(site, fetcher, path, status):
    site.pages |= {"/a.jpg": jpeg(1), path: (status, {})}
    with pytest.raises(FetchError, match="try again"):
        fetch_picture(fetcher, Canvas("c", "/a.jpg", "/s", {}), Link(site.url, Zone.THIS_MACHINE))


@pytest.mark.parametrize("path", ["/top", "/page", "/m"])
def test_an_empty_answer_deletes_nothing(site, tmp_path, path):
    site.pages["/top"] = {"type": "Collection", "first": "/page"}
    site.pages |= {"/page": {"type": "Collection", "manifests": ["/m"]}, "/m": manifest("/a.jpg"), "/a.jpg": jpeg(1)}
    collection = Collection(tmp_path / "c")
    collection.index(f"{site.url}/top", models=False)
    site.pages[path] = {"type": site.pages[path]["type"], "items": []}
    summary = collection.index()
    assert (summary.missing, list(summary.findings.skipped)) == (0, [site.url + path])


def test_inline_collections_rotations_and_second_languages_are_kept(site, tmp_path):
    turned = manifest("/a.jpg", label={"en": ["Windmill"], "de": ["Windmühle"]})
    annotation = turned["items"][0]["items"][0]["items"][0]
    annotation["body"] = {"type": "SpecificResource", "source": annotation["body"], "selector": {"rotation": "90"}}
    inner = {"id": "/nowhere", "type": "Collection", "items": [{"id": "/m", "type": "Manifest"}]}
    site.pages |= {"/top": {"type": "Collection", "items": [inner]}, "/m": turned, "/a.jpg": jpeg(1)}
    collection = Collection(tmp_path / "c")
    collection.index(f"{site.url}/top", models=False)
    (hit,) = collection.export("Windmühle")
    assert hit.work.catalogue["title"] == "Windmill"
    expected = np.rot90(read_picture(jpeg(1)).pixels, -1)
    assert np.abs(read_picture(Path(hit.work.file)).pixels - expected.astype(int)).mean() < 3


def test_a_catalogue_of_addresses_is_a_source_but_leads_inwards_only_if_allowed(site, tmp_path):
    rows = [{"title": f"Plate {number}", "image": f"{site.url}/get?id={number}"} for number in range(4)]
    site.pages |= {f"/get?id={number}": jpeg(number) for number in range(4)}
    export, collection = write_catalogue(tmp_path / "export.csv", rows), Collection(tmp_path / "c")
    assert collection.index(export, dry_run=True).added == 4
    refused = collection.index(export, models=False).findings.skipped
    assert (site.asked, ["--fetch-from 127.0.0.1" in cause for cause in refused.values()]) == ([], [True] * 4)

    assert collection.index(fetch_from=["127.0.0.1"]).added == 4
    assert Path(next(collection.export(where="title=Plate 2")).work.file).read_bytes() == jpeg(2)
    write_catalogue(export, rows[:1])
    with pytest.raises(LossError):
        collection.index()
    write_catalogue(export, rows[:3])
    assert (collection.index(export).missing, len(site.asked)) == (1, 4)


def test_text_is_plain_and_in_one_language():
    assert text_of({"de": ["Hase"], "en-GB": ["<p>Hare &amp; hound</p>"]}) == "Hare & hound"
    assert text_of([{"@value": "Hase", "@language": "de"}, {"@value": "Lièvre", "@language": "fr"}]) == "Hase"
    assert text_of("<unknown> 1 < 2") == "<unknown> 1 < 2"


KEYS = st.sampled_from(["items", "body", "id", "type", "label", "value", "metadata", "service", "@value", "width"])
SHAPES = st.recursive(
    st.none() | st.integers(0, 9) | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(KEYS, SHAPES, max_size=4))
def test_a_document_of_any_shape_gives_text_or_nothing(shape):
    found = [*canvases_of(shape), *canvases_of(shape | {"items": manifest("/a.jpg")["items"]})]
    assert {type(cell) for canvas in found for cell in canvas.cells.values()} == {str}
    assert requests_for(shape)
