"""The colours in which the report draws: each bin of the histogram in its own, and a sample of each named quality."""

import colorsys
from dataclasses import dataclass
from functools import cache

import numpy as np

from indexer.features.colour.spaces import LUMA_WEIGHTS
from indexer.features.colour.wheel import HUE_COUNT, RGB_ANGLES, SHAPE, WHEEL_ANGLES
from mappings.arrays import Floats
from mappings.colour import HUE_SWATCHES, LIGHTNESSES
from printroom.study.profiles import LEVEL_CENTRES

HUE, SATURATION, LUMA = range(3)  # the histogram's axes
_FAINTEST = 0.0005  # a smaller share of a chart is less than a pixel
_QUALITIES = {
    "warm": "#cf6532",
    "cold": "#3f7fae",
    "neutral": "#aaa59c",
    **dict(zip(LIGHTNESSES, ("#171615", "#48443f", "#8b867e", "#cbc6bc", "#f4f1ea"), strict=True)),
}
# One instance of each harmony, as steps round the wheel from red.
_HARMONIES = {
    "monochromatic": (2,),
    "analogous": (1, 2, 3),
    "complementary": (2, 8),
    "split-complementary": (2, 7, 9),
    "double-complementary": (1, 2, 7, 8),
    "partial-triad": (0, 4),
    "triad": (0, 4, 8),
    "tetrad": (2, 5, 8, 11),
    "polychrome": (0, 2, 4, 6, 8, 10),
}
# Paul Tol's muted scheme, which colour-blind readers can tell apart.
_GROUP_MARKS = ("#cc6677", "#332288", "#ddcc77", "#117733", "#88ccee", "#882255", "#44aa99", "#999933", "#aa4499")


@dataclass(frozen=True)
class Patch:
    """The part of a histogram at one place along each of two axes."""

    across: int
    within: int
    share: float
    below: float  # the share of the patches before it at the same `across`
    colour: str


@cache
def bin_colours() -> Floats:
    """(13, 5, 5, 3): the sRGB colour, from 0 to 1, at the centre of each bin."""
    colours = np.zeros((*SHAPE, 3))
    lightnesses = np.linspace(0, 1, 41)
    for hue, level in np.ndindex(SHAPE[:2]):
        angle = float(np.interp(hue * 360 / HUE_COUNT, WHEEL_ANGLES, RGB_ANGLES)) / 360
        saturation = float(LEVEL_CENTRES[level]) if hue < HUE_COUNT else 0.0
        scale = np.array([colorsys.hls_to_rgb(angle, lightness, saturation) for lightness in lightnesses])
        colours[hue, level] = np.transpose([np.interp(LEVEL_CENTRES, scale @ LUMA_WEIGHTS, one) for one in scale.T])
    return colours


def patches(histogram: Floats, across: int, within: int) -> list[Patch]:
    """Project a (13, 5, 5) histogram on to two axes. Each patch has the mean colour of what fell into it."""
    order = (across, within, HUE + SATURATION + LUMA - across - within)
    bins, colours = histogram.transpose(order), bin_colours().transpose(*order, 3)
    shares = bins.sum(axis=2)
    below = shares.cumsum(axis=1) - shares
    return [
        Patch(x, y, float(shares[x, y]), float(below[x, y]), _hex(bins[x, y] @ colours[x, y] / shares[x, y]))
        for x, y in np.argwhere(shares >= _FAINTEST).tolist()
    ]


def sample_of(value: str) -> str:
    """A CSS background that shows a harmony, a temperature or a lightness."""
    if value in _HARMONIES:
        stripes = [list(HUE_SWATCHES.values())[step] for step in _HARMONIES[value]]
    else:
        parts = ["neutral"] if value == "achromatic" else [value] if value in _QUALITIES else value.split("-")
        stripes = [_QUALITIES[part] for part in parts]
    stops = (f"{colour} 0 {100 * number // len(stripes)}%" for number, colour in enumerate(stripes, 1))
    return f"linear-gradient({', '.join(stops)})"


def group_marks(count: int) -> list[str]:
    """A colour for each group. Past the scheme's nine, they are spread round the wheel, dark and light in turn."""
    if count <= len(_GROUP_MARKS):
        return list(_GROUP_MARKS[:count])
    return [f"oklch({(0.5, 0.78)[number % 2]} 0.14 {360 * number // count})" for number in range(count)]


def _hex(rgb: Floats) -> str:
    return "#" + bytes(np.rint(rgb * 255).astype(np.uint8)).hex()
