from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from indexer.errors import QueryError
from mappings.fields import DESCRIPTORS
from printroom import Collection

RED, GREEN, BLUE, ORANGE = (220, 30, 30), (30, 200, 110), (30, 150, 220), (230, 135, 20)
PICTURES = {  # the upper half's colour, and the lower's
    "red": (RED, RED),
    "dark-red": ((70, 8, 8), (70, 8, 8)),
    "dull-red": ((200, 160, 160), (200, 160, 160)),
    "blue": ((20, 90, 250), (20, 90, 250)),  # as light as the red
    "red-green": (RED, GREEN),
    "green-red": (GREEN, RED),
    "blue-orange": (BLUE, ORANGE),
    "grey": ((200, 200, 200), (150, 150, 150)),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory, index_on_both):
    folder = tmp_path_factory.mktemp("colours")
    (folder / "pictures").mkdir()
    for seed, (name, halves) in enumerate(PICTURES.items()):
        grain = np.random.default_rng(seed).integers(-5, 6, (96, 96, 1))
        pixels = np.repeat(halves, 48, axis=0)[:, None] + grain
        Image.fromarray(pixels.astype(np.uint8)).save(folder / "pictures" / f"{name}.png")
    (folder / "catalogue.csv").write_text("file,title\n" + "".join(f"{name}.png,{name}\n" for name in PICTURES))
    return index_on_both(folder, models=False, tiles=(2, 2))


@pytest.fixture(scope="module", params=["embedded", "elasticsearch"])
def swatches(request, folder):
    return Collection(folder / "collection", backend=request.param)


def names(results):
    return [Path(hit.work.file).stem for hit in results.hits]


def work(collection, name):
    return collection.search(where=[f"title={name}"]).hits[0].work


def like(collection, name, by, among=PICTURES):
    where = [f"title={other}" for other in among if other != name]
    return names(collection.search(like=[work(collection, name).id], by=by, where=where))


def test_each_aspect_ranks_by_itself_alone(swatches):
    assert set(like(swatches, "red", "hue")[:2]) == {"dark-red", "dull-red"}
    assert like(swatches, "red", "lightness")[0] == "blue"
    assert like(swatches, "red", "saturation")[-2:] == ["dull-red", "grey"]


def test_harmony_finds_the_same_scheme_in_another_key(swatches):
    assert set(like(swatches, "red-green", "harmony")[:2]) == {"green-red", "blue-orange"}


def test_the_heavier_part_of_a_mix_decides(swatches):
    assert like(swatches, "red", "hue:5,lightness", ["blue", "dark-red"]) == ["dark-red", "blue"]
    assert like(swatches, "red", "hue:0.2, Lightness:1", ["blue", "dark-red"]) == ["blue", "dark-red"]
    assert like(swatches, "red", "hue:0,lightness") == like(swatches, "red", "lightness")


def test_only_the_layout_minds_a_picture_being_upside_down(swatches):
    for by in ("scalable-color", "color-structure", "dominant-color"):
        assert like(swatches, "red-green", by)[0] == "green-red"
    assert like(swatches, "red-green", "color-layout").index("green-red") > 2


@pytest.mark.parametrize("by", [*DESCRIPTORS, "hue", "hue:2,harmony,words,edge-histogram"])
def test_an_id_a_file_and_its_bytes_rank_alike_on_both_back_ends(swatches, folder, by):
    file = folder / "pictures" / "blue-orange.png"
    expected = Collection(folder / "collection", backend="embedded").search(like=[file], by=by)
    assert names(expected)[0] == "blue-orange"
    for example in (work(swatches, "blue-orange").id, file.read_bytes()):
        assert names(swatches.search(like=[example], by=by)) == names(expected)


def test_a_hit_gives_its_distance_in_each_part(swatches):
    hit = swatches.search(like=[work(swatches, "red").id], by="hue,colour-layout").hits[0]
    assert hit.why == ["like the example by hue (distance 0.00), colour-layout (distance 0.00)"]


def test_an_example_against_comes_last(swatches):
    assert names(swatches.search(unlike=[work(swatches, "grey").id], by="hue,saturation"))[-1] == "grey"


def test_a_tile_label_is_a_filter_and_a_facet(swatches):
    label = f"r2c1:{work(swatches, 'green-red').tiles['colour-layout'][1][0]}"
    found = swatches.search(where=[f"tiles.color-layout={label}"], facets=["tiles.colour-layout"])
    assert "green-red" in names(found)
    assert "red-green" not in names(found)
    assert found.facets["colour-layout"][label] == found.total


@pytest.mark.parametrize(
    ("by", "message"),
    [
        ("hue,lightnes", "lightness"),
        ("hue,hue:2", "twice"),
        ("hue:-1", "weight"),
        ("hue:much", "weight"),
        ("hue:inf", "weight"),
        ("hue:0", "zero"),
        ("subject", "--models"),
    ],
)
def test_a_mistaken_mix_is_explained(swatches, by, message):
    with pytest.raises(QueryError, match=message):
        like(swatches, "red", by)
