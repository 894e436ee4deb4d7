"""A museum's own conventions, on both back ends: inventory numbers, views, qualified makers and embedded text."""

from pathlib import Path

import pytest

from indexer.annotation.problem import UNKNOWN
from indexer.pipeline.predict.problems import problems_of
from indexer.store import Store
from printroom import Collection
from tests.drawing import draw, save, write_catalogue

XMP = b"""<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/">
<dc:title><rdf:Alt><rdf:li xml:lang="x-default">Harbour at dusk</rdf:li></rdf:Alt></dc:title>
<dc:subject><rdf:Bag><rdf:li>quay</rdf:li><rdf:li>crane</rdf:li></rdf:Bag></dc:subject>
</rdf:Description></rdf:RDF></x:xmpmeta>"""
ROWS = [
    {"Inventory number": "P-1925.10", "Maker": "Rubens", "Theme": "rings", "Note": ""},
    {"Inventory number": "P-1925.1", "Maker": "after Rubens", "Theme": "bars", "Note": "p 1925 10, p 1925 10"},
    {"Inventory number": "007", "Maker": "workshop of Rubens", "Theme": "stars", "Note": ""},
]


@pytest.fixture(scope="module")
def museum(tmp_path_factory, index_on_both):
    folder = tmp_path_factory.mktemp("museum")
    for name, motif in {"P-1925.10": "rings", "P-1925.10_verso": "bars", "P-1925.1": "bars", "007": "stars"}.items():
        save(folder / f"pictures/{name}.png", motif, len(name))
    draw("stars", 50).save(folder / "pictures/loose.jpg", xmp=XMP)
    write_catalogue(folder / "catalogue.csv", ROWS)
    return index_on_both(folder, labels=["Theme", "embedded keywords"], models=False)


@pytest.fixture(params=["embedded", "elasticsearch"])
def collection(request, museum):
    return Collection(museum / "collection", backend=request.param)


def names(results):
    return [Path(hit.work.file).stem for hit in results.hits]


def test_an_exact_inventory_number_comes_first(collection):
    *exact, last = names(collection.search("p-1925.10"))
    assert (sorted(exact), last) == (["P-1925.10", "P-1925.10_verso"], "P-1925.1")
    assert names(collection.search(where="inventory=007")) == ["007"]


def test_after_rubens_is_not_by_rubens(collection):
    assert names(collection.search(where=["made-by=Rubens", "main-view=yes"])) == ["P-1925.10"]
    assert names(collection.search(where="made-after=Rubens")) == ["P-1925.1"]
    assert names(collection.search(where="qualifier=workshop of")) == ["007"]


def test_a_further_view_has_its_objects_row_but_teaches_nothing(collection):
    (verso,) = (hit.work for hit in collection.search(where="main-view=no").hits)
    assert (Path(verso.main_view).stem, verso.labels, verso.predicted.get("Theme")) == (
        "P-1925.10",
        {"Theme": ["rings"]},
        None,
    )
    with Store(collection.folder).read() as snapshot:
        rows = snapshot.rows.in_id_order
        states = problems_of(snapshot, rows, named=False)["Theme"].states
        assert (states[rows == snapshot.row_of(verso.id)] == UNKNOWN).all()


def test_embedded_titles_and_keywords_are_searched_and_can_be_labels(collection):
    assert names(collection.search("harbours")) == names(collection.search(where="title=Harbour at dusk")) == ["loose"]
    assert names(collection.search(where="labels.embedded keywords=crane")) == ["loose"]


def test_a_new_labels_scores_reach_works_whose_predictions_stay_the_same(collection):
    collection.labels.add("Remarks=foxed")
    assert collection.search(where="scores.Remarks.foxed=0..").total == len(collection)
    collection.labels.undo()
