"""The JSON API on a real server: it answers as Collection does."""

import csv
import io
import json
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import httpx2
import jsonschema_rs
import pytest
import schemathesis
from PIL import Image

from printroom import Collection
from tests.drawing import draw, draw_scene, print_room, save, write_catalogue
from tests.serving import serving

FORMULA = '=HYPERLINK("x") <b>'


def png_of(image):
    content = io.BytesIO()
    image.save(content, "PNG")
    return content.getvalue()


def wait_until_settled(api):
    while (progress := api.get("/progress").json())["indexing"] or progress["updating"]:
        time.sleep(0.05)
    return progress


@pytest.fixture(scope="module")
def collection(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    rows = print_room(folder, each=7)
    draw_scene(1, (900, 700)).save(folder / "pictures" / "scene.png")
    write_catalogue(folder / "catalogue.csv", [*rows, {"file": "scene.png", "title": FORMULA}])
    made = Collection(folder / "collection")
    made.index(folder / "pictures", catalogue=folder / "catalogue.csv", labels=["theme", "subjects"])
    return made


@pytest.fixture(scope="module")
def api(collection):
    """Every successful answer that passes through it is also checked against the OpenAPI document."""
    with serving(collection.folder) as url:
        schema = schemathesis.openapi.from_url(f"{url}/api/openapi.json")

        def check(response):
            operation = schema.find_operation_by_path(response.request.method, response.url.path)
            if operation and response.status_code == 200 and "json" in response.headers["content-type"].split("/"):
                response.read()
                shape = operation.definition.raw["responses"]["200"]["content"]["application/json"]["schema"]
                jsonschema_rs.validate(shape | {"components": schema.raw_schema["components"]}, response.json())

        with httpx2.Client(base_url=f"{url}/api", timeout=120, event_hooks={"response": [check]}) as client:
            yield client


@pytest.fixture(scope="module")
def scene(collection):
    return next(hit.work for hit in collection.export() if hit.work.file.endswith("scene.png"))


def test_a_search_answers_as_python_does(api, collection, scene):
    where = ["theme=rings", "theme=bars"]
    found = api.get("/search", params={"where": where, "like": scene.id, "facet": "artist", "limit": 5}).json()
    expected = collection.search(where=where, like=scene.id, facets="artist", limit=5)
    assert len(found["hits"]) == 5
    assert found == json.loads(json.dumps(expected.as_dict()))
    assert api.get("/search").json()["facets"] == {}


def test_the_facets_offered_recur_and_can_all_be_counted(api):
    facets = api.get("/collection").json()["facets"]
    assert [one["field"] for one in facets if one["group"] == "catalogue"] == ["artist", "catalogue.paper"]
    fields = [one["field"] for one in facets]
    counted = api.get("/search", params={"facet": fields}).json()["facets"]
    assert {field: len(values) for field, values in counted.items()} == {one["field"]: one["values"] for one in facets}


def test_an_export_has_every_match_and_no_formula(api, collection):
    answer = api.get("/export")
    rows = list(csv.DictReader(io.StringIO(answer.content.decode("utf-8-sig"))))
    assert answer.headers["content-disposition"].startswith("attachment")
    assert [row["id"] for row in rows] == [hit.work.id for hit in collection.export()]
    assert "'" + FORMULA in [row["catalogue.title"] for row in rows]


def test_exports_may_run_side_by_side(api, collection):
    with ThreadPoolExecutor(6) as pool:
        texts = set(pool.map(lambda _: api.get("/export?format=jsonl").text, range(12)))
    assert [len(text.splitlines()) for text in texts] == [len(collection)]


@pytest.mark.parametrize(
    ("path", "status", "told"),
    [
        ("/export?where=thme=rings", 400, "Did you mean 'theme'"),
        ("/export?where=thme=rings&format=jsonl", 400, "Did you mean 'theme'"),
        ("/search?limit=201", 422, "limit"),
        ("/works/000000000000", 404, "no work"),
        (f"/search?like=upload-{'0' * 32}", 404, "Add it again"),
    ],
)
def test_a_mistake_gets_one_line(api, path, status, told):
    answer = api.get(path)
    assert answer.status_code == status
    assert told in answer.json()["error"]


def test_neighbours_are_the_likest_and_do_not_overlap(api, collection):
    work = collection.search(where="labels.theme=rings").hits[0].work.id
    graph = api.get(f"/works/{work}/neighbours").json()
    nodes = {node["id"]: node for node in graph["nodes"]}
    assert list(nodes) == [hit.work.id for hit in collection.search(like=work, limit=19).hits]
    assert (nodes[work]["x"], nodes[work]["y"]) == (0.5, 0.5)
    assert all(0.05 <= node[axis] <= 0.95 for node in nodes.values() for axis in "xy")
    assert all(max(abs(a["x"] - b["x"]), abs(a["y"] - b["y"])) > 0.1 for a, b in combinations(nodes.values(), 2))
    assert any("rings" in edge["shared"] for edge in graph["edges"] if edge["from"] == work)
    assert api.get(f"/works/{work}").json()["scores"] == collection.work(work).scores


def test_zooming_reads_the_full_scan(api, scene):
    def size(**asked):
        return Image.open(io.BytesIO(api.get(f"/pictures/{scene.id}/image", params=asked).content)).size

    assert (size(), size(side=450), size(region="100,100,300,200")) == ((900, 700), (450, 350), (300, 200))
    for region in ("0,0,0,0", "5000,5000,10,10"):
        assert api.get(f"/pictures/{scene.id}/image?region={region}").status_code == 400


def test_an_upload_is_searched_by_and_labelled_without_joining_the_collection(api, collection, scene):
    content, before = png_of(draw("rings", 50)), len(collection)
    upload = api.post("/uploads", content=content).json()
    assert upload == api.get(f"/pictures/{upload['id']}").json() == {"id": upload["id"], "width": 200, "height": 160}
    for _ in range(2):  # the second time, it is remembered
        hits = api.get("/search", params={"like": upload["id"], "unlike": scene.id}).json()["hits"]
        assert [hit["why"] for hit in hits] == [
            hit.why for hit in collection.search(like=content, unlike=scene.id).hits
        ]
    assert api.get(f"/pictures/{upload['id']}/predictions").json()["predicted"]["theme"] == ["rings"]
    assert len(collection) == before


def test_a_reversed_copy_is_traced_compared_drawn_and_judged(api, collection, scene):
    copy = draw_scene(1, (900, 700)).transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    pair = {"picture": api.post("/uploads", content=png_of(copy)).json()["id"], "source": scene.id}
    best = api.get("/sources", params={"picture": pair["picture"]}).json()["hits"][0]
    assert (best["id"], best["mirrored"], best["convincing"]) == (scene.id, True, True)
    assert api.get("/compare", params=pair).json()["mirrored"]
    assert api.get("/figure", params=pair | {"format": "pdf"}).content.startswith(b"%PDF")

    batch = api.post("/verdicts", json=pair | {"relation": "copy", "note": "Reversed."}).json()
    (verdict,) = api.get("/verdicts").json()
    assert (f"upload-{verdict['photograph']}", verdict["note"]) == (pair["picture"], "Reversed.")
    with serving(collection.folder) as another:  # which never had the upload
        assert httpx2.get(f"{another}/api/pictures/{pair['picture']}/thumbnail", timeout=60).status_code == 200
    api.post("/verdicts/undo", json=batch)
    assert api.get("/verdicts").json() == []


def test_decisions_take_effect_at_once_are_followed_and_can_be_undone(api, collection):
    added = api.post("/labels", json={"label": "hoop", "description": "round rings"}).json()
    assert (added["column"], added["label"]) == ("subjects", "hoop")
    revision = wait_until_settled(api)["revision"]
    first, second = (one["work"]["id"] for one in api.get("/suggestions?label=hoop&limit=2").json())

    def decided():
        return next((one["labelled"], one["rejected"]) for one in api.get("/labels").json() if one["label"] == "hoop")

    for wrong in (first, "0" * 12):
        assert api.post("/decisions", json={"label": "hoop", "confirm": [first], "reject": [wrong]}).is_client_error
    assert decided() == (0, 0)
    batches = api.post("/decisions", json={"label": "hoop", "confirm": [first], "reject": [second]}).json()
    assert decided() == (1, 1)
    assert wait_until_settled(api)["revision"] > revision
    api.post("/decisions/undo", json=batches)
    assert decided() == (0, 0)


def test_serve_indexes_in_the_background_and_thumbnails_follow_a_rescan(tmp_path):
    save(tmp_path / "pictures" / "one.png")
    with (
        serving(tmp_path / "collection", tmp_path / "pictures", "--no-models") as url,
        httpx2.Client(base_url=f"{url}/api", timeout=60) as api,
    ):
        assert wait_until_settled(api)["summary"].startswith("1 work: 1 added")
        work = api.get("/search").json()["hits"][0]["id"]
        assert len(api.get(f"/works/{work}/neighbours").json()["nodes"]) == 1
        kept = {"if-none-match": api.get(f"/pictures/{work}/thumbnail").headers["etag"]}
        assert api.get(f"/pictures/{work}/thumbnail", headers=kept).status_code == 304
        draw().resize((300, 240)).save(tmp_path / "pictures" / "one.png")
        Collection(tmp_path / "collection").index()
        assert Image.open(io.BytesIO(api.get(f"/pictures/{work}/thumbnail", headers=kept).content)).size == (300, 240)


def test_a_failed_run_is_told_and_leaves_an_empty_collection_to_read(tmp_path):
    with serving(tmp_path / "collection", tmp_path / "absent") as url, httpx2.Client(base_url=f"{url}/api") as api:
        assert "absent" in wait_until_settled(api)["error"]
        assert api.get("/search?q=ship&histogram=true").json()["total"] == api.get("/collection").json()["works"] == 0
        assert api.get("/labels").json() == api.get("/suggestions").json() == api.get("/verdicts").json() == []
    assert not (tmp_path / "collection").exists()
