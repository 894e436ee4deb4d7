"""Sources, families and verdicts as a user meets them, on both back ends."""

import json
import shutil
from pathlib import Path

import pytest
from PIL import Image, ImageEnhance, ImageOps

from printroom import Collection, PrintroomError
from tests.drawing import draw_scene, write_catalogue
from tests.elasticsearch_server import free_port


@pytest.fixture(scope="module")
def portfolio(tmp_path_factory, index_on_both):
    """Twelve compositions. The first has three impressions; copy.jpg is the second, reversed and blue."""
    folder = tmp_path_factory.mktemp("portfolio")
    (folder / "pictures").mkdir()
    for number in range(12):
        draw_scene(number).save(folder / f"pictures/{number}.png")
    for name, brightness in (("0a", 0.9), ("0b", 0.8)):
        ImageEnhance.Brightness(draw_scene(0)).enhance(brightness).save(folder / f"pictures/{name}.png")
    ImageOps.colorize(ImageOps.mirror(draw_scene(1)).convert("L"), "navy", "white").save(folder / "copy.jpg")
    dates = {"0": "1600", "0a": "1650", "1": "1700", "2": "1500"}
    write_catalogue(folder / "catalogue.csv", [{"file": f"{name}.png", "date": dates[name]} for name in dates])
    return index_on_both(folder)


@pytest.fixture(params=["embedded", "elasticsearch"])
def collection(request, portfolio):
    return Collection(portfolio / "collection", backend=request.param)


@pytest.fixture
def own(portfolio, tmp_path):
    """A copy that a test may write to."""
    collection = Collection(shutil.copytree(portfolio / "collection", tmp_path / "printroom-collection"))
    collection.index(elasticsearch=False)
    return collection


def names(works):
    return [Path(getattr(work, "work", work).file).stem for work in works]


def id_of(collection, name):
    return next(hit.work.id for hit in collection.export() if names([hit]) == [name])


def test_a_reversed_copy_finds_its_source_and_only_that_convinces(collection, portfolio):
    first, *others = collection.sources(portfolio / "copy.jpg").hits
    assert (names([first]), first.mirrored, first.convincing) == (["1"], True, True)
    assert not any(hit.convincing for hit in others)


def test_nothing_convinces_when_a_filter_leaves_the_source_out(collection, portfolio):
    answer = collection.sources(portfolio / "copy.jpg", before=1650, limit=20)
    assert not answer.convincing
    assert "1" not in names(answer.hits)
    assert {None, (1500, 1500)} <= {hit.work.date for hit in answer.hits}
    assert names(collection.sources(portfolio / "copy.jpg", where="date=1700").hits) == ["1"]


def test_impressions_collapse_into_one_hit_that_lists_them(collection, portfolio):
    first, second, *_ = collection.sources(portfolio / "pictures/0.png").hits
    assert sorted(names([first, *first.family])) == ["0", "0a", "0b"]
    assert not second.convincing
    assert sorted(names(collection.sources(portfolio / "pictures/0.png", collapse=False).hits[:3])) == ["0", "0a", "0b"]
    assert list(collection.search(facets="plate").facets["plate"].values()) == [3]


def test_an_indexed_work_is_not_its_own_source_and_may_ask_for_earlier_ones(collection):
    hits = collection.sources(id_of(collection, "0"), before=True, collapse=False).hits
    assert names(hit for hit in hits if hit.convincing) == ["0b"]


def test_a_region_outside_the_picture_is_refused(collection, portfolio):
    with pytest.raises(PrintroomError, match="within the picture"):
        collection.sources(portfolio / "copy.jpg", region=(300, 0, 400, 100))


def test_hits_obey_verdicts_on_a_photograph_which_is_kept(own, portfolio, tmp_path):
    photograph = Path(shutil.copy(portfolio / "copy.jpg", tmp_path))
    own.verdicts.record(photograph, id_of(own, "1"), "unrelated")
    own.verdicts.record(photograph, id_of(own, "7"), "partial", note="the tree")
    hits = own.sources(photograph.read_bytes(), limit=20).hits
    assert (names(hits)[0], hits[0].verdict, hits[0].convincing) == ("7", "partial", True)
    assert "1" not in names(hits)
    photograph.unlink()
    assert own.verdicts.photograph(own.verdicts.standing()[0].photograph).startswith(b"\xff\xd8")


def test_families_obey_verdicts_until_they_are_undone(own):
    first, second = id_of(own, "4"), id_of(own, "5")
    own.verdicts.record(first, second, "copy")
    assert own.work(first).family == own.work(second).family is not None
    assert own.sources(second).hits[0].work.id == first
    own.verdicts.undo()
    assert (own.work(first).family, own.verdicts.standing()) == (None, [])


def test_the_commands(own, portfolio, run, tmp_path):
    copy, source = portfolio / "copy.jpg", id_of(own, "1")
    lines = run("sources", copy, source, "--limit", 2, "--format", "jsonl").stdout.splitlines()
    assert [json.loads(line)["query"] for line in lines] == [str(copy), source]
    assert {"id", "file", "score", "mirrored", "convincing", "region", "query_region", "transform"} <= set(
        json.loads(lines[0])["hits"][0]
    )
    assert "nothing convincing" in run("sources", copy, "--before", 1600).stdout
    run("compare", copy, source, "--figure", "pair.png")
    assert Image.open(tmp_path / "pair.png").width > 2500
    assert "your pictures" in run("compare", copy, source, "--figure", own.work(source).file, fails=True).stderr
    run("verdict", "record", copy, source, "copy", "--note", "=reversed", "--region", "10,10,200,200")
    assert "'=reversed" in run("verdict", "list", "--format", "csv", "--photographs", "kept").stdout
    assert len(list((tmp_path / "kept").iterdir())) == 1


def test_compare_obeys_the_back_end_asked_for(own, portfolio):
    with pytest.raises(PrintroomError, match="catches up"):
        own.index(elasticsearch=f"http://127.0.0.1:{free_port()}")
    local = Collection(own.folder, backend="embedded")
    assert local.compare(portfolio / "copy.jpg", id_of(own, "1")).mirrored


def test_a_work_whose_file_was_replaced_is_traced_from_what_was_indexed(own, portfolio, tmp_path):
    own.index(shutil.copy(portfolio / "copy.jpg", tmp_path))
    draw_scene(5).save(tmp_path / "copy.jpg")
    assert names(own.sources(id_of(own, "copy")).hits[:1]) == ["1"]
