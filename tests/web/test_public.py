"""What a visitor to a read-only server can learn, by every route."""

import json
import shutil
import uuid
from itertools import product

import httpx2
import pytest
from PIL import ImageEnhance

from indexer.errors import PrintroomError
from printroom import Collection
from tests.drawing import draw_page, draw_scene, print_room, write_catalogue
from tests.serving import serving

SECRET, SITE = "zqsecret", "https://www.example.org"
_SLOW = ("/api/figure", "/api/compare", "/api/plate")  # these tell only of the works that they are given
SHOWN = ("--read-only", "--show-where", "rights!=restricted", "--show-column", "paper")


@pytest.fixture(scope="module")
def vault(tmp_path_factory, elasticsearch_url):
    """All that is private has SECRET in it. Hidden works are labelled, related to shown ones, and judged."""
    folder = tmp_path_factory.mktemp(SECRET)
    rows, pictures = print_room(folder, each=4), folder / "pictures"
    for at in range(3):
        ImageEnhance.Brightness(draw_scene(0)).enhance(1 - at / 10).save(pictures / f"{SECRET}{at}.png")
    rows += [{"file": f"{SECRET}{at}.png", "title": "Scene"} for at in range(3)]
    for at, row in enumerate(rows):
        row |= {"value": f"{SECRET} pounds", "rights": "free"}
        if at % 4 == 0:
            row |= {"rights": ("restricted", "Restricted")[at % 8 // 4], "title": f"{SECRET} loan", "artist": SECRET}
    rows[4]["subjects"] = SECRET
    draw_scene(5).save(pictures / "without-a-row.png")
    (pictures / f"{SECRET}.jpg").write_text("damaged")
    (folder / "book").mkdir()
    draw_page(0)[0].save(folder / "book/leaf.png")
    listed = write_catalogue(folder / "catalogue.csv", [*rows, {"file": "leaf.png", "title": "Leaf", "rights": "free"}])
    made = Collection(folder / "collection")
    made.index(pictures, catalogue=listed, labels=["theme", "subjects"])
    made.index(folder / "book", illustrations=True, elasticsearch=elasticsearch_url, index_name=f"t-{uuid.uuid4().hex}")
    works = [hit.work for hit in made.export()]
    works.sort(key=lambda work: work.catalogue.get("title") != "Scene")  # these have a hidden relative
    shown = [work.id for work in works if work.catalogue.get("rights") == "free"]
    hidden = [work.id for work in works if work.id not in shown]
    said = {"who": SECRET, "follow": False}
    for other in (shown[1], hidden[0], made.thumbnail(hidden[1])):
        made.verdicts.record(other, shown[0], "partial", note=SECRET, **said)
    made.labels.confirm("dove", shown[0], **said)
    made.labels.add(f"{SECRET} two", **said)
    made.sets.add(SECRET, shown, **said)
    made.notes.add(shown[0], SECRET, who=SECRET)
    return made, shown, hidden


@pytest.fixture(scope="module", params=["embedded", "elasticsearch"])
def visitor(request, vault):
    with (
        serving(vault[0].folder, *SHOWN, "--rate", 0, "--backend", request.param) as url,
        httpx2.Client(base_url=url, timeout=120) as client,
    ):
        yield client


def requests_for(document, path, work, upload):
    """A new route with a parameter that is not listed here fails, until it is."""
    needed = {
        "id": [work],
        "picture": [work],
        "name": [work],
        "source": [work],
        "work": [work],
        "column": ["theme", "value"],
    }
    further = {"like": work, "q": "scene", "work": work, "picture": work, "scores": "true", "format": "jsonl"}
    further |= {"label": "dove", "ids": work, "feature": "colours", "where": "theme=rings"}
    parameters = document["paths"][path]["get"].get("parameters", [])
    required = [one["name"] for one in parameters if one.get("required")]
    needed["picture"].append(upload)
    for values in product(*(needed[name] for name in required)):
        given = dict(zip(required, values, strict=True))
        yield path.format(**given), given
        for name in {one["name"] for one in parameters} & further.keys() - {*required} if upload not in values else ():
            yield path.format(**given), given | {name: further[name]}


def test_no_route_tells_of_what_is_hidden(visitor, vault):
    collection, shown, hidden = vault
    document = visitor.get("/api/openapi.json").json()
    upload = visitor.post("/api/uploads", content=collection.image(hidden[0])).json()["id"]
    telling = [hit.work.id for hit in collection.export("leaf", meaning=False)]
    answered = set()
    for path, methods in document["paths"].items():
        if "post" in methods and path != "/api/uploads":
            assert visitor.post(path, json={}).status_code == 403
        for work in (shown[0], hidden[0], *telling) if "get" in methods else ():
            for address, asked in requests_for(document, path, work, upload):
                names_it = work in str([address, asked])
                if work != shown[0] and not names_it:
                    continue
                if work in telling and (path in _SLOW or upload in str(asked)):
                    continue
                answer = visitor.get(address, params=asked)
                text = answer.content.decode("latin-1").lower()
                assert [one for one in (SECRET, *hidden) if one in text and one != work] == [], (address, asked)
                assert answer.status_code < 500
                if work == hidden[0] and answer.is_success:
                    assert answer.json() == [], (address, asked)
                answered |= {path} if answer.is_success else set()
    assert {path for path in document["paths"] if "get" in document["paths"][path]} - answered == {"/api/notations"}


def test_counts_words_and_filters_know_only_what_is_shown(visitor, vault):
    def search(**asked):
        return visitor.get("/api/search", params={"limit": 200, "meaning": False, **asked})

    facets = [one["field"] for one in visitor.get("/api/collection").json()["facets"]]
    everything = search(facet=[*facets, "work.folder", "work.set", "work.family", "work.object"])
    assert sorted(hit["id"] for hit in everything.json()["hits"]) == sorted(vault[1])
    assert SECRET not in everything.text
    assert sum(everything.json()["facets"]["missing"].values()) == len(vault[1])
    assert [search(q=words).json()["total"] for words in (SECRET, "zq*", "pounds", "free")] == [0] * 4
    assert search(q=f"study -{SECRET}").json()["total"] == search(q="study").json()["total"] == 9
    assert search(q="wove").json()["total"] == search(where="catalogue.paper=wove").json()["total"] == 6
    for asked in ({"where": "value!="}, {"facet": "rights"}, {"where": "artist=zq"}, {"where": "subjects=zq"}):
        assert search(**asked).status_code == 400
        assert SECRET not in search(**asked).text


def test_a_work_is_hidden_as_soon_as_it_is_restricted_or_loses_its_row(tmp_path):
    rows = [row | {"rights": "free"} for row in print_room(tmp_path, each=4)]
    rows[0]["rights"] = "restricted"
    collection, listed = Collection(tmp_path / "collection"), write_catalogue(tmp_path / "catalogue.csv", rows)
    collection.index(tmp_path / "pictures", catalogue=listed, models=False)
    public = collection.public("rights!=restricted")
    assert public.search("study").total == 11
    rows[0]["rights"], rows[1]["rights"], rows[2]["title"] = "free", "restricted", "Mill"
    write_catalogue(listed, rows[:-1])
    collection.index()
    assert [public.search(words).total for words in ("", "study", "mill")] == [10, 9, 1]
    write_catalogue(listed, [row | {"rights": "ask first"} for row in rows])
    collection.index()
    assert len(public) == 0
    with pytest.raises(PrintroomError, match="read-only"):
        public.labels.add("mill")
    with pytest.raises(PrintroomError, match="not a field"):
        collection.public("rihgts=free")


def test_a_named_origin_may_call_and_frame_and_costly_requests_are_limited(vault, tmp_path):
    folder = shutil.copytree(vault[0].folder, tmp_path / "copy")
    with serving(folder, *SHOWN, "--allow-origin", SITE, "--rate", 2, "--backend", "embedded") as url:
        answer = httpx2.get(f"{url}/api/search", headers={"origin": SITE, "sec-fetch-site": "cross-site"})
        assert answer.raise_for_status().headers["access-control-allow-origin"] == SITE
        assert answer.headers["content-security-policy"].endswith(f"frame-ancestors {SITE}")
        assert httpx2.get(f"{url}/api/search", headers={"origin": f"{SITE}.uk"}).status_code == 403
        answers = [httpx2.get(f"{url}/api/export") for _ in range(3)]
        assert [one.status_code for one in answers] == [200, 200, 429]
        assert int(answers[-1].headers["retry-after"]) <= 60 and "Try again" in json.loads(answers[-1].text)["error"]
        assert httpx2.get(f"{url}/api/export", headers={"x-forwarded-for": "192.0.2.7"}).is_success
        assert httpx2.get(f"{url}/api/search").is_success
