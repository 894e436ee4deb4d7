"""Sheets, albums and Iconclass, on both back ends."""

from pathlib import Path

import pytest
from PIL import Image

from indexer.reading.catalogue.iconclass import entry, notations_in
from printroom import Collection
from tests.drawing import save, write_catalogue

ROWS = [
    {"inventory": "P-1", "title": "Annunciation", "iconclass": "73A52(+5)"},
    {"inventory": "P-2", "title": "Mary", "iconclass": "73A521; 61B2(BALTHASAR; king)"},
    {"inventory": "P-5", "title": "Kings", "iconclass": "73B57"},
    {"inventory": "BI-3", "title": "Album of mills", "iconclass": "47D31"},
]
FILES = ["P-1_recto", "P-2", "P-5", "BI-3/0001", "BI-3/0002", "BI-3/0010"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, index_on_both):
    folder = tmp_path_factory.mktemp("objects")
    for seed, name in enumerate(FILES):
        save(folder / "pictures" / f"{name}.png", "rings", seed)
    Image.new("RGB", (200, 160), (240, 235, 220)).save(folder / "pictures/P-1_verso.png")
    write_catalogue(folder / "catalogue.csv", ROWS)
    return index_on_both(folder, labels=["iconclass"], models=False)


@pytest.fixture(params=["embedded", "elasticsearch"])
def prints(request, folder):
    return Collection(folder / "collection", backend=request.param)


def names(works):
    return [Path(getattr(one, "work", one).file).stem for one in works]


def test_a_blank_verso_follows_its_recto_and_is_never_predicted(prints):
    recto, verso = (hit.work for hit in prints.search("P-1").hits)
    assert names([recto, verso]) == names(prints.views(verso.id)) == ["P-1_recto", "P-1_verso"]
    assert (verso.blank, verso.predicted, verso.labels) == (True, {}, recto.labels)


def test_an_albums_pages_join_its_row_in_order_without_its_subjects(prints):
    found = prints.search("mills", facets=["object"])
    assert found.facets["object"] == {"BI-3": 3}
    assert names(prints.views(found.hits[0].work.id)) == ["0001", "0002", "0010"]
    assert not any(hit.work.labels for hit in found.hits)


@pytest.mark.parametrize(
    ("notation", "wanted"),
    [("73A52", "P-1_recto P-1_verso P-2"), ("73A521", "P-2"), ("73B", "P-5"), ("61B2(BALTHASAR; king)", "P-2")],
)
def test_a_notation_finds_its_descendants(prints, notation, wanted):
    assert sorted(names(prints.search(where=f"labels.iconclass={notation}").hits)) == wanted.split()


def test_a_notations_text_is_searched_in_any_language_and_its_facet_is_a_tree(prints):
    assert names(prints.search("Anbetung").hits) == names(prints.search("adoration").hits) == ["P-5"]
    assert prints.search(facets=["labels.iconclass"], facet_limit=99).facets["labels.iconclass"]["73"] == 4
    assert prints.notations("iconclass")["73A521"]["parent"] == "73A52"


@pytest.mark.parametrize("typed", ["73A52", "73 A 52", "https://iconclass.org/73A52", "73A52 the Annunciation"])
def test_a_notation_is_read_however_it_is_typed(typed):
    assert notations_in(typed) == ("73A52",)
    assert entry(typed)["path"] == ["7", "73", "73A", "73A5", "73A52"]


def test_a_decision_on_the_main_view_holds_for_the_sheet_and_any_notation_can_be_confirmed(folder, tmp_path):
    own = Collection(tmp_path)
    own.index(folder / "pictures", catalogue=folder / "catalogue.csv", labels=["iconclass"], models=False)
    own.labels.confirm("iconclass=25F23(LION)", [own.search(name).hits[0].work.id for name in ("recto", "P-5")])
    assert sorted(names(own.export(where="labels.iconclass=25F2"))) == ["P-1_recto", "P-1_verso", "P-5"]
    own.labels.undo()
    assert own.search(where="labels.iconclass=25F23(LION)").total == 0
