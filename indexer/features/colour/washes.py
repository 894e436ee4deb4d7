"""Take the paper's tone out of a print, and keep the colour that was put on it.

Ink and washes filter the light that the paper reflects, so dividing by the paper's colour leaves their own. That
alone would show every stain as orange, so first each place is asked whether paper, stain and black ink could explain
it. The thresholds are ours, in CIELAB units.
"""

import cv2
import numpy as np

from indexer.features.colour.paper import Sheet
from indexer.features.colour.spaces import LUMA_WEIGHTS, chroma_of, ramp, to_lab, to_rgb
from mappings.arrays import Floats, Pixels

STAIN = np.array([4, 12], np.float32)  # (a*, b*) that foxing and damp can add to the paper's own
# By lightness relative to the paper, the least part of its tone that shows. Anything lighter is a hole or a repair.
MIN_TONE = ((0.25, 0.9, 1.02, 1.1), (0, 0.85, 0.85, 0))
NOISE_WIDTH = 3  # pixels over which a scanner's colour noise cancels
COLOURED_INK = 6.5  # unexplained chroma of an ink that is not black
BROWNING = 0.25  # of the paper's chroma is allowed on top: what browned the paper browned the ink
WASH_CHROMA = (5, 8)  # unexplained chroma at which a tint starts to count as colour, and counts in full
INK_CHROMA = (1, 4)  # the same under coloured ink, whose fine lines blend with the paper


def without_paper(pixels: Pixels, sheet: Sheet) -> Floats:
    """Return the colours, (n, 3), as they would be on white paper, with paper, stains and black ink exactly grey."""
    paper = to_lab(sheet.paper)
    smooth = to_lab(to_rgb(np.asarray(cv2.blur(pixels, (NOISE_WIDTH, NOISE_WIDTH)))))
    filtered = np.minimum(to_rgb(pixels) / sheet.paper.clip(0.01), 1)
    if _unexplained(to_lab(sheet.ink[None]), paper)[0] > COLOURED_INK + BROWNING * chroma_of(paper):
        coloured = ramp(_unexplained(smooth, paper), *INK_CHROMA)
    else:
        coloured = ramp(_unexplained(smooth, paper), *WASH_CHROMA)
    grey = (filtered @ LUMA_WEIGHTS)[:, None]
    return np.asarray(grey + coloured[:, None] * (filtered - grey))


def _unexplained(lab: Floats, paper: Floats) -> Floats:
    """Return how far (n, 3) colours lie from anything that this paper, its stains and black ink can make."""
    # Ink may hide the paper's tone, or keep it all: JPEG stores colour more coarsely than lines.
    exposure = lab[:, 0] / paper[0]
    faintest = np.interp(exposure, *MIN_TONE).astype(np.float32)[:, None] * paper[1:]
    # White paper has not aged, so a pale yellow on it is a wash.
    stain = STAIN * np.clip(chroma_of(paper) / 10, 0.5, 1)
    inked = _from_segment(lab[:, 1:], faintest, paper[1:])
    stained = _from_segment(lab[:, 1:], paper[1:], paper[1:] + stain)
    nearer: Floats = np.minimum(inked, stained)
    return nearer


def _from_segment(points: Floats, start: Floats, end: Floats) -> Floats:
    """Return the distance of (n, 2) points from a line segment, or each from its own."""
    (x, y), (across, up) = (points - start).T, (end - start).T
    along = np.clip((x * across + y * up) / (across**2 + up**2 + 1e-6), 0, 1)
    return np.asarray(np.sqrt((x - along * across) ** 2 + (y - along * up) ** 2))
