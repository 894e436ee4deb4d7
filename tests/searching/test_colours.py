"""Searching by colour value and place, and maps, on both back ends."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from indexer.features.swatches import oklab
from printroom import Collection, PrintroomError
from tests.drawing import write_catalogue

BLUE, OCHRE, RED, BLACK = (75, 120, 180), (195, 145, 65), (185, 45, 35), (15, 15, 15)
BANDS = {  # from the top down, in tenths
    "landscape": [BLUE] * 5 + [OCHRE] * 5,
    "inverted": [OCHRE] * 5 + [BLUE] * 5,
    "blue": [BLUE] * 10,
    "shaded-blue": [(50, 90, 145)] * 10,
    "green": [(75, 150, 110)] * 10,
    "touch-of-red": [BLACK] * 4 + [RED] + [BLACK] * 5,
    "half-red": [RED] * 5 + [BLACK] * 5,
    "red": [RED] * 10,
}


@pytest.fixture(scope="module")
def flags(tmp_path_factory, index_on_both):
    folder = tmp_path_factory.mktemp("flags")
    (folder / "pictures").mkdir()
    for name, bands in BANDS.items():
        Image.fromarray(np.uint8(bands)[:, None]).resize((200, 200), 0).save(folder / f"pictures/{name}.png")
    write_catalogue(folder / "catalogue.csv", [{"file": f"{name}.png", "box": "AB"["red" in name]} for name in BANDS])
    return index_on_both(folder, models=False)


@pytest.fixture(params=["embedded", "elasticsearch"])
def collection(request, flags):
    return Collection(flags / "collection", backend=request.param)


def test_oklab_gives_the_values_of_css_color_4():
    expected = [(1, 0, 0), (0.62796, 0.22486, 0.12585), (0.45201, -0.03246, -0.31153)]
    assert np.allclose(oklab(np.uint8([(255, 255, 255), (255, 0, 0), (0, 0, 255)])), expected, atol=1e-4)


@pytest.mark.parametrize(
    ("colours", "best"),
    [
        (["#4B78B4"], ["blue", "shaded-blue"]),
        (["blue@top", "ochre@bottom"], ["landscape"]),
        (["blue@below", "ocher@above"], ["inverted"]),
        (["red"], ["red", "half-red", "touch-of-red"]),
        (["b22:10%"], ["touch-of-red"]),
        (["red:50", "black:50"], ["half-red"]),
    ],
)
def test_colours_rank_by_value_share_and_place(collection, colours, best):
    results = collection.search(colours=colours)
    assert [Path(hit.work.file).stem for hit in results.hits[: len(best)]] == best
    assert results.total == len(BANDS)


def test_filters_apply_first_and_a_hit_says_how_much_it_has(collection):
    results = collection.search(colours="b92d23@top", where=["box=B", "file!=red.png"])
    assert (results.total, results.hits[0].why[-1]) == (2, "99% #b92d23 at the top")


@pytest.mark.parametrize(
    ("colour", "message"), [("ocre", "'ochre'"), ("red@tpo", "'top'"), ("red:0.4", "percentage"), ("red:x", "PERCENT")]
)
def test_a_mistyped_colour_names_its_remedy(collection, colour, message):
    with pytest.raises(PrintroomError, match=message):
        collection.search(colours=colour)


@pytest.mark.parametrize(
    ("asked", "count"), [({}, 8), ({"where": "box=B"}, 3), ({"where": "file=red.png"}, 1), ({"words": "zebra"}, 0)]
)
def test_a_map_gives_each_match_a_cell_of_its_own(collection, asked, count):
    works = collection.map(**asked)["works"]
    assert {work["id"] for work in works} == {hit.work.id for hit in collection.search(**asked).hits}
    assert len({(work["column"], work["line"]) for work in works}) == count
