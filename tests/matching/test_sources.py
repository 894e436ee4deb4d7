import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

from indexer.errors import PictureError
from indexer.matching.geometry import CORNERS, send
from indexer.reading.pictures import Picture
from indexer.store import Store
from printroom import Collection
from search.backends.embedded import EmbeddedBackend
from search.backends.protocol import AllOf, Among, AnyOf
from search.sources import find_sources, match_pair
from tests.drawing import draw_scene

SIDE = 448
IMPRESSIONS = 11


def indexed(folder, images):
    (folder / "pictures").mkdir()
    for name, image in images.items():
        image.save(folder / "pictures" / f"{name}.png")
    Collection(folder / "collection").index(folder / "pictures")
    return Store(folder / "collection").read()


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory):
    images = {seed: draw_scene(seed) for seed in range(18)}
    images |= {f"0-{turn}": draw_scene(0).rotate(turn / 5, fillcolor="white") for turn in range(1, IMPRESSIONS)}
    with indexed(tmp_path_factory.mktemp("scenes"), images) as snapshot:
        yield snapshot


def picture(image):
    return Picture(np.asarray(image), *image.size)


def row_of(snapshot, name):
    return next(row for row, work in snapshot.works(range(snapshot.size)) if work.file.endswith(f"/{name}.png"))


def convincing(snapshot, query, selection=None, **options):
    matches = find_sources(snapshot, EmbeddedBackend(snapshot), query, selection or AllOf(), **options)
    return {match.row: match for match in matches if match.convincing}


def test_a_reversed_copy_in_blue_is_found_and_called_mirrored(snapshot):
    copy = ImageOps.colorize(ImageOps.mirror(draw_scene(3)).convert("L"), "navy", "white")
    (match,) = convincing(snapshot, Picture(np.asarray(copy), 2 * SIDE, 2 * SIDE)).values()
    assert (match.row, match.mirrored) == (row_of(snapshot, 3), True)
    assert send(np.array(match.transform), np.array([[200, 300]]))[0] == pytest.approx([SIDE - 100, 150], abs=15)


def test_a_region_is_traced_to_its_place_in_both_pictures(snapshot):
    region = (150, 60, 260, 280)
    match = convincing(snapshot, picture(draw_scene(4)), region=region)[row_of(snapshot, 4)]
    assert match.query_region == pytest.approx(region, abs=5)
    assert match.region == pytest.approx(region, abs=25)


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_turned_copy_is_found_and_not_called_mirrored(snapshot, angle):
    match = convincing(snapshot, picture(draw_scene(8).rotate(angle)))[row_of(snapshot, 8)]
    assert not match.mirrored
    assert send(np.array(match.transform), np.array([[100, 100]]))[0] == pytest.approx(
        {90: (348, 100), 180: (348, 348), 270: (100, 348)}[angle], abs=25
    )


def test_a_detail_of_a_sixth_of_the_side_is_put_in_its_place(snapshot):
    match = convincing(snapshot, picture(draw_scene(0).crop((360, 215, 435, 290))))[row_of(snapshot, 0)]
    assert match.region == pytest.approx((360, 215, 75, 75), abs=10)


def test_a_small_panel_in_a_corner_of_a_wall_is_found(snapshot):
    wall = Image.new("RGB", (1400, 1000), (170, 150, 120))
    wall.paste(ImageOps.colorize(draw_scene(9).convert("L"), "navy", "white").resize((330, 330)), (1020, 60))
    match = convincing(snapshot, picture(wall))[row_of(snapshot, 9)]
    assert match.query_region == pytest.approx((1020, 60, 330, 330), abs=35)


def test_two_works_score_the_same_both_ways(snapshot):
    one, other = row_of(snapshot, 0), row_of(snapshot, "0-7")
    assert convincing(snapshot, one)[other].score == convincing(snapshot, other)[one].score


def test_a_region_outside_the_picture_is_refused(snapshot):
    with pytest.raises(PictureError, match="region"):
        convincing(snapshot, picture(draw_scene(4)), region=(500, 0, 10, 10))


def test_a_panel_gives_every_impression_of_one_print_and_the_other_print_too(snapshot):
    found = convincing(snapshot, picture(Image.fromarray(np.hstack([draw_scene(0), draw_scene(5)]))))
    assert len(found) == IMPRESSIONS + 1
    assert found[row_of(snapshot, 0)].query_region == pytest.approx((0, 0, SIDE, SIDE), abs=45)
    assert found[row_of(snapshot, 5)].query_region == pytest.approx((SIDE, 0, SIDE, SIDE), abs=45)


@pytest.mark.parametrize("image", [draw_scene(70), Image.new("RGB", (300, 2), "white")])
def test_a_picture_without_a_source_convinces_nobody_under_any_filter(snapshot, image):
    assert not convincing(snapshot, picture(image))
    assert not convincing(snapshot, picture(image), Among((row_of(snapshot, 2),)))


def test_filters_choose_the_works_that_are_checked(snapshot):
    row = row_of(snapshot, "0-4")
    assert list(convincing(snapshot, picture(draw_scene(0)), Among((row,)))) == [row]
    assert not convincing(snapshot, picture(draw_scene(0)), AnyOf())


def test_an_indexed_work_finds_its_fellows_and_never_itself(snapshot):
    found = convincing(snapshot, row_of(snapshot, 0))
    assert set(found) == {row_of(snapshot, f"0-{turn}") for turn in range(1, IMPRESSIONS)}


def test_an_oblique_mirrored_photograph_is_aligned_to_two_pixels(snapshot):
    seen = np.float32([[430, 50], [60, 90], [70, 400], [440, 450]])
    oblique = cv2.getPerspectiveTransform(CORNERS * SIDE - 0.5, seen - 0.5)
    photograph = cv2.warpPerspective(np.asarray(draw_scene(6)), oblique, (500, 500), borderValue=(150, 140, 120))
    match = match_pair(snapshot, EmbeddedBackend(snapshot), Picture(photograph, 500, 500), row_of(snapshot, 6))
    assert match.mirrored
    assert send(np.array(match.transform), seen) == pytest.approx(CORNERS * SIDE, abs=2)


def test_an_unrelated_pair_still_gets_an_alignment(snapshot):
    match = match_pair(snapshot, EmbeddedBackend(snapshot), picture(draw_scene(71)), row_of(snapshot, 6))
    assert not match.convincing
    assert np.isfinite(match.transform).all()


def test_a_collection_of_one_tells_its_copy_from_a_stranger(tmp_path):
    with indexed(tmp_path, {1: draw_scene(1)}) as snapshot:
        assert convincing(snapshot, picture(ImageOps.mirror(draw_scene(1))))
        assert not convincing(snapshot, picture(draw_scene(2)))
