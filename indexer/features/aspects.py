"""Hue, saturation, lightness and harmony, each on its own, for comparing pictures by one and not by the others.

The first three are the margins of the joint histogram. They are compared by how far colour must be moved to turn one
into the other (the earth mover's distance), so that red is nearer to orange than to green.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from mappings.arrays import Floats
from mappings.colour import HUES, VALUES

GREY_STEPS = 3  # grey is as far from any hue as a quarter turn of the wheel
_AXES_SUMMED = {"hue": (-2, -1), "saturation": (-3, -1), "lightness": (-3, -2)}


def margin(aspect: str, histograms: Floats) -> Floats:
    """(..., bins) from (..., 13, 5, 5)."""
    return np.asarray(histograms.sum(axis=_AXES_SUMMED[aspect], dtype=np.float32))


def aspect_distance(aspect: str, one: Floats, others: Floats) -> Floats:
    """(others,), in bins moved, from the margins (bins,) and (others, bins)."""
    surplus = others - one
    if aspect != "hue":
        return np.asarray(np.abs(surplus.cumsum(axis=1)).sum(axis=1))
    # What is not grey in both is spread evenly round the wheel, where the cheapest flow is that about the median.
    grey = surplus[:, -1:]
    flow = (surplus[:, :-1] + grey / len(HUES)).cumsum(axis=1)
    moved = np.abs(flow - np.median(flow, axis=1, keepdims=True)).sum(axis=1)
    return np.asarray(np.maximum(moved, GREY_STEPS * np.abs(grey[:, 0])))


def aspect_directions(histogram: Floats, attributes: Mapping[str, Any]) -> dict[str, Floats]:
    """By aspect, a vector whose cosine with another's is high where the distance is small."""
    hues = margin("hue", histogram)
    blurred = sum(weight * np.roll(hues[:-1], step) for step, weight in enumerate((1, 2, 3, 2, 1), -2)) / 9
    directions = {"hue": np.sqrt(np.append(blurred, hues[-1])), "harmony": _scheme(attributes)}
    for aspect in ("saturation", "lightness"):
        below = margin(aspect, histogram).cumsum()[:-1].clip(0, 1)
        directions[aspect] = np.concatenate([np.cos(below * np.pi / 2), np.sin(below * np.pi / 2)])
    return directions


def _scheme(attributes: Mapping[str, Any]) -> Floats:
    """The harmony's name, beside the sizes of the hue shares' harmonics, which turning the wheel leaves alone.

    Each half has length one, so works whose harmony has the same name always come first.
    """
    harmonics = np.abs(np.fft.rfft([attributes["hue_shares"].get(hue, 0) for hue in HUES]))
    named = [name == attributes["harmony"] for name in VALUES["harmony"]]
    return np.concatenate([named, harmonics / (np.linalg.norm(harmonics) or 1)])
