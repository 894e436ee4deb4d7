"""The histogram, and the names given to plain fields of known colours."""

import colorsys
import json

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from indexer.features.colour import describe_colour
from indexer.features.colour.harmony import name_harmony
from indexer.features.colour.spaces import to_lab
from mappings.colour import HUE_SWATCHES, HUES, VALUES

BLACK, GREY, WHITE = "#000000", "#808080", "#ffffff"


def stripes(*colours):
    row = np.array([list(bytes.fromhex(HUE_SWATCHES.get(colour, colour)[1:])) for colour in colours], np.uint8)
    return np.tile(row.repeat(80 // len(colours), axis=0), (20, 1, 1))


def named(*colours):
    return describe_colour(stripes(*colours)).attributes


def shares(by_hue):
    return np.bincount([hue % 12 for hue in by_hue], list(by_hue.values()), 12) / sum(by_hue.values())


def test_lab_agrees_with_opencv():
    rgb = np.random.default_rng(0).random((1, 500, 3), np.float32)
    assert to_lab(rgb) == pytest.approx(cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab), abs=0.6)


def test_a_colour_is_shared_between_its_nearest_bins():
    histogram = describe_colour(stripes("#ff0000")).histogram
    # Red's luma of 0.299 lies just short of the second level's centre, 0.3.
    assert histogram[0, 4, :2] == pytest.approx([0.005, 0.995], abs=1e-4)


def test_saturation_switches_formula_at_half_lightness():
    saturation = colorsys.rgb_to_hls(0xE0 / 255, 0xA0 / 255, 0xA0 / 255)[2]
    by_level = describe_colour(stripes("#e0a0a0")).histogram.sum(axis=(0, 2))
    assert by_level @ [0.1, 0.3, 0.5, 0.7, 0.9] == pytest.approx(saturation, abs=1e-3)


def test_noise_near_black_is_grey():
    assert describe_colour(stripes("#030000")).histogram[-1].sum() == pytest.approx(1)


@pytest.mark.parametrize("hue", HUES)
def test_each_swatch_shows_its_own_hue(hue):
    assert named(hue)["hues"] == [hue]


def test_one_colour_between_two_names_is_monochromatic():
    assert named("#ff6000", "#802f00")["harmony"] == "monochromatic"


@pytest.mark.parametrize(
    ("steps", "harmony"),
    [
        ((0,), "monochromatic"),
        ((0, 1), "analogous"),
        ((0, 1, 2), "analogous"),
        ((0, 1, 2, 3), "analogous"),
        ((0, 6), "complementary"),
        ((0, 4), "partial-triad"),
        ((0, 4, 8), "triad"),
        ((0, 5, 7), "split-complementary"),
        ((0, 5, 6, 7), "split-complementary"),
        ((0, 1, 6, 7), "double-complementary"),
        ((0, 3, 6, 9), "tetrad"),
    ],
)
def test_an_exact_figure_keeps_the_thesis_name_at_every_turn(steps, harmony):
    for turn in range(12):
        assert name_harmony(shares({step + turn: 1 for step in steps})) == (harmony, 1)


def test_a_near_figure_is_named_with_a_lower_fit():
    harmony, fit = name_harmony(shares({2: 5, 3: 2, 8: 4}))
    assert harmony == "complementary"
    assert 0.5 < fit < 1


def test_a_sweep_from_red_to_green_is_not_analogous():
    assert name_harmony(shares({0: 2, 1: 2, 2: 3, 3: 3, 5: 2}))[0] != "analogous"


def test_the_whole_wheel_is_polychrome():
    assert name_harmony(np.full(12, 1 / 12))[0] == "polychrome"


@pytest.mark.parametrize(
    ("colours", "facet", "value"),
    [
        (("red", "green"), "harmony", "complementary"),
        (("red", "yellow", "blue"), "harmony", "triad"),
        (("red", "orange"), "temperature", "warm"),
        (("blue", "green"), "temperature", "cold"),
        (("orange", "blue"), "temperature", "warm-cold"),
        (("orange", GREY), "temperature", "warm-neutral"),
        (("blue", GREY), "temperature", "cold-neutral"),
        ((GREY,), "temperature", "neutral"),
        (("red", BLACK, BLACK, BLACK), "temperature", "warm"),
        (("red",), "saturation", "saturated"),
        (("red", GREY), "saturation", "desaturated-saturated"),
        ((BLACK,), "lightness", "very-dark"),
        ((WHITE,), "lightness", "very-light"),
        ((BLACK, BLACK, BLACK, WHITE, WHITE), "lightness", "dark-light"),
        (("#403830",), "clarity", "dull"),
        (("#901010",), "clarity", "clear"),
        (("yellow",), "clarity", "sharp"),
    ],
)
def test_plain_fields_get_a_painters_names(colours, facet, value):
    assert named(*colours)[facet] == value


@pytest.mark.parametrize(
    ("contrast", "colours"),
    [
        ("hue", ("red", "yellow", "blue")),
        ("light-dark", (BLACK, WHITE)),
        ("cold-warm", ("red-orange", "blue-green")),
        ("complementary", ("yellow", "violet")),
        ("saturation", ("red", GREY)),
        ("extension", ("orange", *["blue"] * 19)),
    ],
)
def test_a_contrast_needs_both_its_sides(contrast, colours):
    assert contrast in named(*colours)["contrasts"]
    assert named(colours[-1])["contrasts"] == []


def test_the_palette_gives_colours_and_areas():
    assert named("#102030", "#c03020", "#c03020", "#c03020")["palette"] == [
        {"hex": "#c03020", "share": 0.75},
        {"hex": "#102030", "share": 0.25},
    ]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(arrays(np.uint8, st.tuples(st.integers(1, 5), st.integers(1, 5), st.just(3))), st.data())
@pytest.mark.filterwarnings("error")
def test_any_picture_gets_listed_values_and_a_whole_histogram(blocks, data):
    height, width = (data.draw(st.sampled_from([1, 2, 9, 100])) for _ in range(2))
    pixels = blocks.repeat(height, axis=0).repeat(width, axis=1)
    colour = describe_colour(pixels)
    assert (colour.histogram.shape, colour.histogram.dtype) == ((13, 5, 5), np.float32)
    assert colour.histogram.min() >= 0
    assert colour.histogram.sum() == pytest.approx(1, abs=1e-5)
    assert json.loads(json.dumps(colour.attributes, allow_nan=False)) == describe_colour(pixels).attributes
    for facet, allowed in VALUES.items():
        value = colour.attributes[facet]
        assert set(value if isinstance(value, list) else [value] if value else []) <= set(allowed)
