"""Paper, mounts, borders and charts are not the work's colour; its own background is."""

import cv2
import numpy as np
import pytest

from benchmarks.colours import INKS, SURROUNDS, WASHES, as_tondo, halved, mounted, photographed, stained, washed
from indexer.features.colour import describe_colour
from indexer.features.colour.surround import without_surround

CREAM = (235, 222, 190)
PAPERS = {"white": (248, 248, 246), "cream": CREAM, "brown": (180, 145, 100), "grey": (170, 170, 170)}


def woodcut(paper=CREAM, ink=(25, 22, 20)):
    sheet = np.full((300, 240, 3), paper, np.uint8)
    for x, y, across, down in np.random.default_rng(1).integers((20, 20, -18, -18), (220, 280, 18, 18), (420, 4)):
        cv2.line(sheet, (x, y), (x + across, y + down), ink, 2)
    return sheet


def painted(pixels):
    brushwork = cv2.resize(np.random.default_rng(2).normal(0, 7, (30, 24, 3)), pixels.shape[1::-1])
    return (pixels + brushwork).clip(0, 255).astype(np.uint8)


def landscape():
    return painted(np.repeat([[(70, 125, 200)] * 240, [(205, 125, 50)] * 240], (170, 130), axis=0))


def portrait():
    canvas = np.full((300, 240, 3), (24, 17, 10), np.uint8)
    cv2.ellipse(canvas, (120, 230), (80, 60), 0, 0, 360, (95, 58, 28), -1)
    cv2.ellipse(canvas, (120, 120), (40, 55), 0, 0, 360, (210, 160, 110), -1)
    return canvas


def described(pixels):
    return describe_colour(photographed(pixels)).attributes


@pytest.mark.parametrize(("tone", "paper"), [*PAPERS.items(), ("tinted", (170, 195, 215))])
def test_black_ink_is_achromatic_and_the_paper_is_named(tone, paper):
    colour = described(woodcut(paper))
    assert [colour[key] for key in ("harmony", "hues", "temperature", "paper")] == ["achromatic", [], "neutral", tone]


def test_stains_and_uneven_light_are_not_colour():
    assert described(stained(woodcut()))["harmony"] == "achromatic"


@pytest.mark.parametrize("hue", WASHES)
def test_a_pale_wash_shows_its_own_hue_and_not_the_papers(hue):
    colour = described(washed(woodcut(), WASHES[hue]))
    assert hue in colour["hues"][0]
    assert "orange" not in colour["hues"]
    assert colour["paper"] == "cream"


@pytest.mark.parametrize(("hue", "temperature"), [("red", "warm"), ("blue", "cold")])
def test_coloured_ink_is_colour(hue, temperature):
    colour = described(woodcut(ink=INKS[hue]))
    assert hue in colour["hues"][0]
    assert colour["temperature"] == temperature


def test_a_brown_painting_is_not_a_print():
    colour = described(portrait())
    assert (colour["paper"], colour["hues"][0], colour["temperature"]) == (None, "orange", "warm")


@pytest.mark.parametrize("surround", SURROUNDS)
@pytest.mark.parametrize("work", [woodcut, landscape])
def test_a_surround_changes_nothing(work, surround):
    plain, surrounded = described(work()), described(SURROUNDS[surround](work()))
    for facet in ("harmony", "hues", "temperature", "saturation", "paper"):
        assert surrounded[facet] == plain[facet]


@pytest.mark.parametrize("corners", [(255, 255, 255), (0, 0, 0), (60, 150, 90)])
def test_the_corners_round_a_tondo_are_ground(corners):
    whole, tondo = described(landscape()), described(as_tondo(landscape(), corners))
    for facet in ("harmony", "hues", "temperature", "saturation", "contrasts"):
        assert tondo[facet] == whole[facet]


def test_a_mount_is_cut_to_the_pixel():
    assert np.array_equal(without_surround(mounted(landscape(), (128, 128, 128))), landscape())


def test_a_print_keeps_its_names_at_half_size():
    whole, half = (describe_colour(pixels).attributes for pixels in (woodcut(), halved(woodcut())))
    assert "light-dark" in whole["contrasts"]
    for facet in ("harmony", "lightness", "clarity", "contrasts", "paper"):
        assert half[facet] == whole[facet]


def test_the_side_of_a_black_and_white_print_is_not_a_ruler():
    sheet = woodcut((255, 255, 255), (0, 0, 0))[20:-20, 20:-20]
    sheet[60:62] = 0
    assert without_surround(sheet).shape == sheet.shape


def test_a_plain_dark_background_is_kept():
    assert without_surround(portrait()).shape == portrait().shape


@pytest.mark.parametrize("sky", [(120, 170, 230), (200, 200, 200)])
def test_a_plain_sky_over_a_straight_horizon_is_kept(sky):
    picture = landscape()
    picture[:70] = sky
    assert without_surround(picture).shape == picture.shape


def test_one_plain_square_on_another_is_a_picture():
    picture = np.full((200, 200, 3), (37, 105, 184), np.uint8)
    picture[40:160, 40:160] = (240, 138, 36)
    assert described(picture)["harmony"] == "complementary"
