"""A codebook's labels are bare numbers. Each is given words from the usual tone, colour and edges of its tiles."""

import cv2
import numpy as np

from indexer.features.colour.wheel import Samples
from indexer.features.mpeg7.colour_layout import CHANNELS, WEIGHTS
from indexer.features.mpeg7.edge_histogram import EDGES
from mappings.arrays import Floats
from mappings.colour import HUES

_TONES = ("very dark", "dark", "mid-toned", "light", "very light")
_BUSY = {"smooth": 0.2, "lightly marked": 0.5, "busy": np.inf}  # up to this share of blocks has an edge
_LEADING = 1.5  # a direction is named when it has this many times the edges of the next


def looks_of(layouts: Floats, edges: Floats) -> Floats:
    """(..., 8) from stored colour layouts and edge histograms: mean Y, Cb and Cr, then the share of each edge."""
    means = [channel.start for channel in CHANNELS]
    colours = 128 * (1 + layouts[..., means] / np.sqrt(WEIGHTS[means]))
    by_region = np.square(edges).reshape(*edges.shape[:-1], -1, len(EDGES))  # stored as square roots
    return np.concatenate([colours, by_region.mean(axis=-2)], axis=-1)


def look_words(descriptor: str, look: Floats) -> str:
    """Only what the descriptor can see is said."""
    (luma, blue, red), edges = look[:3].round().clip(0, 255), look[3:]
    tone = _TONES[int(luma * len(_TONES) / 256)]
    if "colour" in descriptor:
        rgb = cv2.cvtColor(np.array([[[luma, red, blue]]], np.uint8), cv2.COLOR_YCrCb2RGB)[0] / np.float32(255)
        colour = Samples.of(rgb)
        return f"{tone} " + (HUES[round(colour.hue[0]) % len(HUES)] if colour.coloured[0] > 0.5 else "grey")
    words = next(name for name, most in _BUSY.items() if edges.sum() < most)
    second, first = np.argsort(edges)[-2:]
    if words != "smooth" and edges[first] > _LEADING * edges[second]:
        words += f" with {EDGES[first]} edges"
    return words if descriptor == "edge-histogram" else f"{tone}, {words}"
