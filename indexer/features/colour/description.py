"""From pixels to everything that is recorded about a work's colour."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from indexer.features.colour import qualities
from indexer.features.colour.contrasts import find_contrasts
from indexer.features.colour.harmony import name_harmony
from indexer.features.colour.hues import dominant_hues, hue_shares
from indexer.features.colour.palette import find_palette
from indexer.features.colour.paper import find_sheet, paper_tone
from indexer.features.colour.spaces import shrink, to_rgb
from indexer.features.colour.surround import without_surround
from indexer.features.colour.washes import without_paper
from indexer.features.colour.wheel import HUE_COUNT, Samples, fuzzy_histogram
from mappings.arrays import Floats, Pixels
from mappings.colour import HUES

SAMPLE_SIDE = 80  # pixels: brushstrokes blend as they do across a room, and small accents survive
MIN_COLOURED_AREA = 0.015  # with less, a work is achromatic


@dataclass(frozen=True)
class Colour:
    histogram: Floats  # (13, 5, 5) float32 by hue, saturation and lightness; sums to 1; grey is the last hue
    attributes: dict[str, Any]  # ready for JSON: the facets of mappings.colour, `fit`, `hue_shares` and `palette`


def describe_colour(pixels: Pixels) -> Colour:
    """Describe the work in a picture, leaving out whatever surrounds it and the tone of its paper."""
    work = without_surround(pixels)
    sheet = find_sheet(work)
    small = shrink(work, SAMPLE_SIDE)
    rgb = without_paper(small, sheet) if sheet else to_rgb(small)
    samples = Samples.of(rgb, on_paper=sheet is not None)
    tones = sheet.tones if sheet else samples.luma

    temperatures = qualities.temperature_shares(samples)
    shares: Floats
    if samples.coloured.mean() < MIN_COLOURED_AREA:
        shares, hues, harmony, fit = np.zeros(HUE_COUNT), [], "achromatic", 1.0
        temperatures = np.array([0.0, 0.0, 1.0])
    else:
        shares = hue_shares(samples)
        hues, (harmony, fit) = dominant_hues(shares), name_harmony(shares)
    attributes = {
        "harmony": harmony,
        "fit": round(fit, 2),
        "hues": [HUES[hue] for hue in hues],
        "temperature": qualities.name_temperature(temperatures),
        "saturation": qualities.name_saturation(qualities.saturation_shares(samples)),
        "lightness": qualities.name_lightness(tones),
        "clarity": qualities.name_clarity(samples, tones),
        "contrasts": find_contrasts(samples, shares, temperatures, sheet),
        "paper": paper_tone(sheet) if sheet else None,
        "hue_shares": {hue: share for hue, share in zip(HUES, shares.round(3).tolist(), strict=True) if share},
        "palette": find_palette(rgb),
    }
    return Colour(fuzzy_histogram(samples), attributes)
