"""The contract of searching with the networks, on both back ends."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from indexer.store import Store
from printroom import Collection, PrintroomError
from search import meaning
from tests.drawing import draw_thing, write_catalogue

THINGS = ("ship", "house", "tree")


@pytest.fixture(scope="module")
def harbour(tmp_path_factory, index_on_both):
    """Made without the models, which it then gains. Nothing in its catalogue tells what a picture shows."""
    folder = tmp_path_factory.mktemp("harbour")
    (folder / "pictures").mkdir()
    for number in range(12):
        draw_thing(THINGS[number // 4], number).save(folder / f"pictures/{number}.png")
    rows = [{"file": f"{number}.png", "box": "AB"[number % 2]} for number in range(12)]
    rows[4]["title"] = "The Ship Inn"
    write_catalogue(folder / "catalogue.csv", rows)
    index_on_both(folder, models=False)
    with pytest.raises(PrintroomError, match="--models"):
        Collection(folder / "collection").search(like=folder / "pictures/0.png", by="subject")
    Collection(folder / "collection").index(models=True)
    return folder


@pytest.fixture(autouse=True)
def forgetting():
    """Some tests change the constants that remembered look-alikes rest on."""
    meaning._look_alikes.cache_clear()


@pytest.fixture(params=["embedded", "elasticsearch"])
def collection(request, harbour):
    return Collection(harbour / "collection", backend=request.param)


def shown(hits):
    return [THINGS[int(Path(hit.work.file).stem) // 4] for hit in hits]


@pytest.mark.parametrize("words", ["a sailing boat", "um barco à vela", "ein Segelboot", "een zeilboot"])
def test_words_find_what_pictures_show_in_several_languages(collection, words):
    assert shown(collection.search(words).hits) == ["ship"] * 4


def test_catalogue_matches_come_first_and_each_hit_says_which_it_is(collection):
    hits = collection.search("ship").hits
    assert shown(hits) == ["house"] + ["ship"] * 4
    assert [hit.why for hit in hits[:2]] == [["words in title"], ["the picture looks like the words"]]
    assert shown(collection.search("ship", meaning=False).hits) == ["house"]


@pytest.mark.parametrize("words", ["xqzzy wvut", "a tax return"])
def test_nonsense_finds_nothing(collection, words):
    assert collection.search(words).total == 0


def test_counts_stay_true_and_filters_do_not_move_the_threshold(collection):
    counts = collection.search("ship", facets="box").facets["box"]
    assert counts == {box: collection.search("ship", where={"box": box}).total for box in "AB"} == {"A": 3, "B": 2}
    assert collection.search("ship", where="file=9.png").total == 0


@pytest.mark.parametrize("by", [None, "subject", "composition"])
def test_examples_for_and_against(collection, by, tmp_path):
    for thing in THINGS:
        draw_thing(thing, 99).save(tmp_path / f"{thing}.png")
    hits = collection.search(like=tmp_path / "tree.png", unlike=tmp_path / "ship.png", by=by).hits
    assert shown(hits) == ["tree"] * 4 + ["house"] * 4 + ["ship"] * 4


def test_the_result_says_when_only_the_nearest_were_counted(harbour, monkeypatch):
    monkeypatch.setattr(meaning, "MAX_NEIGHBOURS", 2)
    results = Collection(harbour / "collection", backend="embedded").search("a sailing boat")
    assert (results.total, len(results.notices)) == (2, 1)


def test_a_label_is_predicted_from_its_description_alone(harbour, tmp_path):
    collection = Collection(shutil.copytree(harbour / "collection", tmp_path / "collection"))
    collection.index(elasticsearch=False)
    collection.labels.add("46C24", "sailing ship")
    assert shown(collection.labels.suggestions("46C24", limit=4)) == ["ship"] * 4
    assert set(shown(collection.search(where="subjects=46C24").hits)) == {"ship"}


def test_evaluation_compares_both_kinds_of_features(harbour, tmp_path):
    collection = Collection(shutil.copytree(harbour / "collection", tmp_path / "collection"))
    rows = [{"file": f"{number}.png", "thing": THINGS[number // 4]} for number in range(12)]
    collection.index(catalogue=write_catalogue(tmp_path / "c.csv", rows), labels=["thing"], elasticsearch=False)
    table = collection.evaluate(methods=["harmonic", "ch"], features=["words", "networks"], folds=2).table
    assert {(row.method, row.features) for row in table} == {
        (method, features) for method in ("harmonic", "ch") for features in ("words", "networks")
    }


def test_matches_are_counted_by_kind_and_sorting_does_not_mingle_them(collection, harbour, run):
    for sort in ("relevance", "id"):
        results = collection.search("ship", sort=sort)
        assert [hit.match for hit in results.hits] == ["catalogue"] + ["picture"] * 4
        assert (results.matches["catalogue"], results.matches["picture"]) == (1, 4)
    folder = "--collection", harbour / "collection"
    assert "5 works: 1 in the catalogue, 4 that look like it" in run("search", "ship", *folder).stdout
    assert [line.rpartition(",")[2] for line in run("export", "ship", *folder).stdout.splitlines()][:3] == [
        "match",
        "catalogue",
        "picture",
    ]


def test_weaker_matches_are_counted_and_come_last_when_asked_for(collection, monkeypatch):
    monkeypatch.setattr(meaning, "WEAKER", -9)  # or these plain pictures would have none
    assert collection.search("a sailing boat").matches == {"catalogue": 0, "picture": 4, "weaker": 8}
    hits = collection.search("a sailing boat", weaker=True).hits
    assert [hit.match for hit in hits] == ["picture"] * 4 + ["weaker"] * 8


def test_or_and_not_reach_pictures_and_a_phrase_does_not(collection):
    assert set(shown(collection.search("sailboat OR tree").hits)) == {"ship", "tree"}
    assert shown(collection.search("ship -inn").hits) == ["ship"] * 4
    assert shown(collection.search('"ship"').hits) == ["house"]


def test_a_small_thing_is_found_and_its_place_is_given(harbour, tmp_path):
    scene = draw_thing("house", 50).resize((600, 600))
    scene.paste(draw_thing("ship", 50).resize((190, 190)), (405, 5))
    scene.save(tmp_path / "scene.png")
    collection = Collection(shutil.copytree(harbour / "collection", tmp_path / "collection"))
    collection.index(tmp_path / "scene.png", elasticsearch=False)
    (hit,) = [hit for hit in collection.search("a sailing boat", weaker=True).hits if hit.work.width == 600]
    x, y, width, height = hit.seen_at
    assert x < 500 < x + width and y < 100 < y + height


def test_a_change_of_network_keeps_the_old_one_in_use_until_it_is_whole(harbour, tmp_path):
    collection = Collection(shutil.copytree(harbour / "collection", tmp_path / "collection"), backend="embedded")
    with Store(collection.folder).write() as transaction:  # as an index run does before it describes anything
        transaction.save_settings(replace(transaction.stored_settings, network="large"))
    assert "describe" in collection.status()["stale"]
    assert shown(collection.search("a sailing boat", like=harbour / "pictures/0.png").hits) == ["ship"] * 4


def test_remembered_look_alikes_follow_a_removal(harbour, tmp_path):
    collection = Collection(shutil.copytree(harbour / "collection", tmp_path / "copy"), backend="embedded")
    collection.index(elasticsearch=False)
    first, *others = collection.search("a sailing boat").hits
    collection.remove(first.work.id)
    assert {hit.work.id for hit in collection.search("a sailing boat").hits} == {hit.work.id for hit in others}
