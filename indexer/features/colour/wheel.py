"""Ivanova's fuzzy histogram: 12 hues of the artists' wheel and grey, by 5 saturations, by 5 lightnesses.

On the artists' wheel red faces green, orange faces blue and yellow faces violet. Saturation is HSL's and lightness
is luma. A colour is shared between the two nearest bins of each axis, so that a small change moves little.
"""

from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from indexer.features.colour.spaces import LUMA_WEIGHTS, chroma_of, ramp, to_lab
from mappings.arrays import Floats, Integers
from mappings.colour import HUES

HUE_COUNT = len(HUES)
LEVELS = 5
SHAPE = (HUE_COUNT + 1, LEVELS, LEVELS)  # grey is the last hue, and so has the thesis's index of -1
# The thesis gives no breakpoints; these are darktable's, in degrees.
RGB_ANGLES = (0, 60, 120, 180, 240, 300, 360)
WHEEL_ANGLES = (0, 120, 170, 220, 257.5, 300, 360)
# HSL saturation is noise near black and white, so CIELAB chroma says where grey ends and colour is certain.
GREY_CHROMA = (3, 9)
SHADOW_LUMA = (0.06, 0.22)  # from black shadow to where a colour is fully seen
UNSEEN_WEIGHT = 0.03
# After Itten, whose poles are red-orange and blue-green. Yellow cools as soon as it turns olive.
WARMTH_BY_HUE = {0: 1, 3.5: 1, 4: 0.8, 4.25: 0, 5.25: -1, 9: -1, 10: -0.6, 11: 0.7, 12: 1}


@dataclass(frozen=True)
class Samples:
    """A picture's colours, each field (n,)."""

    hue: Floats  # steps round the wheel from red, 0 to 12
    saturation: Floats  # 0 to 1
    luma: Floats  # 0 to 1
    chroma: Floats  # CIELAB
    coloured: Floats  # 0 for grey, 1 for a colour
    warmth: Floats  # of the hue alone, -1 to 1
    weight: Floats  # 0 to 1: black shadow, and a print's paper and ink, say little about its colour

    @classmethod
    def of(cls, rgb: Floats, on_paper: bool = False) -> Samples:
        """Measure (n, 3) colours."""
        angle, _, saturation = cv2.cvtColor(rgb.astype(np.float32)[None], cv2.COLOR_RGB2HLS)[0].T
        hue = np.interp(angle, RGB_ANGLES, WHEEL_ANGLES) * HUE_COUNT / 360
        chroma = chroma_of(to_lab(rgb))
        luma, coloured = rgb @ LUMA_WEIGHTS, ramp(chroma, *GREY_CHROMA)
        warmth = np.interp(hue, list(WARMTH_BY_HUE), list(WARMTH_BY_HUE.values()))
        visible = ramp(luma, *SHADOW_LUMA) * (coloured if on_paper else 1)
        return cls(hue, saturation, luma, chroma, coloured, warmth, np.maximum(visible, UNSEEN_WEIGHT))


def _nearest_two(position: Floats, count: int) -> list[tuple[Integers, Floats]]:
    lower = position.astype(np.intp)
    onward = position - lower
    return [(lower % count, 1 - onward), ((lower + 1) % count, onward)]


def _nearest_levels(values: Floats) -> list[tuple[Integers, Floats]]:
    return _nearest_two(np.clip(values * LEVELS - 0.5, 0, LEVELS - 1), LEVELS)


def fuzzy_histogram(samples: Samples) -> Floats:
    """Return the share of the picture in each bin, (13, 5, 5). Grey has the lowest saturation."""
    histogram = np.zeros(SHAPE)
    flat = histogram.reshape(-1)
    lightnesses = _nearest_levels(samples.luma)
    for (hue, in_hue), (saturation, in_saturation) in product(
        _nearest_two(samples.hue, HUE_COUNT), _nearest_levels(samples.saturation)
    ):
        row, in_row = (hue * LEVELS + saturation) * LEVELS, samples.coloured * in_hue * in_saturation
        for lightness, in_lightness in lightnesses:
            flat += np.bincount(row + lightness, in_row * in_lightness, flat.size)
    for lightness, in_lightness in lightnesses:
        histogram[-1, 0] += np.bincount(lightness, (1 - samples.coloured) * in_lightness, LEVELS)
    return np.asarray(histogram / histogram.sum(), np.float32)
