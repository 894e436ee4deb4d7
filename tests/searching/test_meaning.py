"""The contract of searching with the networks, on both back ends."""

import shutil
from pathlib import Path

import pytest

from printroom import Collection, PrintroomError
from search import engine
from search.backends import embedded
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
    for module in (engine, embedded):
        monkeypatch.setattr(module, "MAX_NEIGHBOURS", 2)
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
