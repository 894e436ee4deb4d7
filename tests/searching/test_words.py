"""Words as people type them, on both back ends."""

from pathlib import Path

import pytest
from elasticsearch import Elasticsearch
from hypothesis import given
from hypothesis import strategies as st

from printroom import Collection
from tests.drawing import save, write_catalogue

TITLES = {
    "magi": "Adoration of the Magi",
    "scrambled": "The Magi, of adoration",
    "dove": "Annunciation with a dove",
    "lily": "The Annunciation",
    "umlaut": "Albrecht Dürer",
    "written": "Albrecht Duerer",
    "entity": "D&uuml;rer",
    "bare": "Durer",
    "soft": "Kupfer\u00adstich",
    "supplied": "Ge[or]gius [Rembrandt]",
    "tokyo": "東京の風景",
    "kyoto": "関東 京都",
    "ring": "リング",
    "green": "グリーン",
    "old": "歌川 廣重",
    "seoul": "서울의 봄",
    "ulsan": "울산에서",
    "poet": "A poet",
}


@pytest.fixture(scope="module")
def shelf(tmp_path_factory, index_on_both):
    folder = tmp_path_factory.mktemp("shelf")
    for number in range(len(TITLES)):
        save(folder / f"pictures/{number}.png", "bars", number, size=(48, 48))
    rows = [{"file": f"{at}.png", "title": title, "place": "Rome"} for at, title in enumerate(TITLES.values())]
    write_catalogue(folder / "catalogue.csv", rows)
    return index_on_both(folder, models=False)


@pytest.fixture(scope="module", params=["embedded", "elasticsearch"])
def collection(request, shelf):
    return Collection(shelf / "collection", backend=request.param)


def named(files):
    return {list(TITLES)[int(Path(file).stem)] for file in files}


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("adoration magi", "magi scrambled"),
        ('"adoration of the magi"', "magi"),
        ("“Adoration of the Magi”", "magi"),
        ('"magi rome"', ""),
        ("annunciation -dove", "lily"),
        ('magi -"of the magi"', "scrambled"),
        ("dove OR poet", "dove poet"),
        ("annunciation dove OR magi", "dove"),
        ("annunc*", "dove lily"),
        ("annunciatio*", "dove lily"),
        ("Dürer", "umlaut written entity bare"),
        ("Duerer", "umlaut written entity"),
        ('"Albrecht Dürer"', "umlaut written"),
        ("pot", ""),
        ("Kupferstich", "soft"),
        ("Georgius rembrandt", "supplied"),
        ("東京", "tokyo"),
        ("リング", "ring"),
        ("広重", "old"),
        ("歌川广重", "old"),
        ("서울", "seoul"),
    ],
)
def test_words_find_just_these(collection, words, expected):
    hits = collection.search(words).hits
    assert named(hit.work.file for hit in hits) == set(expected.split())
    assert all(hit.why == ["words in title"] for hit in hits)


def test_an_exclusion_alone_leaves_the_rest(collection):
    assert collection.search("-magi -annunciation").total == len(TITLES) - 4


@given(st.text('"-*“() aü東OR¦\\:', max_size=12))
def test_no_text_is_an_error_and_both_back_ends_agree(shelf, words):
    local, remote = (Collection(shelf / "collection", backend=one) for one in ("embedded", "elasticsearch"))
    assert local.search(words, sort="id").hits == remote.search(words, sort="id").hits


@pytest.mark.parametrize(
    ("typed", "expected"), [("Rembrandt", "supplied"), ("annunciation", "dove lily"), ("Dürer", "umlaut entity")]
)
def test_kibanas_search_bar_finds_words_as_typed(shelf, elasticsearch_url, typed, expected):
    index = Collection(shelf / "collection").status()["elasticsearch"]["index"]
    query = {"multi_match": {"type": "best_fields", "query": typed, "lenient": True}}  # what KQL makes of a bare word
    hits = Elasticsearch(elasticsearch_url).search(index=index, query=query)["hits"]["hits"]
    assert named(hit["_source"]["file"] for hit in hits) == set(expected.split())
