"""Tell a print or drawing from a painting, and take the paper's tone out of it.

A print is dark lines on a light ground: close the lines over, and much of the sheet is one colour. Ink and washes
filter the light that the paper reflects, so dividing by the paper's colour leaves their own. The thresholds are ours.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from indexer.features.colour.spaces import LUMA_WEIGHTS, angle_of, chroma_of, ramp, shrink, to_lab, to_rgb
from mappings.arrays import Floats, Pixels

SURVEY_SIDE = 160  # pixels: lines must still show
LINE_WIDTH = 7  # pixels of the survey
LINE_DEPTH = 0.25  # a line is this much darker than the ground beside it
PAPER_ANGLES = (45, 115)  # CIELAB hues of rag paper, from browned to yellowed
GREY_CHROMA = 6  # below this a paper's hue says nothing
BLACK_INK_CHROMA = 14  # of black ink that has browned, or has been photographed in warm light
STAIN_DIRECTION = np.array([0.3, 0.954], np.float32)  # (a*, b*): foxing and water stains are yellow-brown
STAIN_CHROMA = 14  # beyond the paper's own
WASH_CHROMA = (5, 9)  # where a tint starts to count as colour, and where it counts in full
INK_CHROMA = (2, 5)  # the same for coloured ink, whose fine lines blend with the paper


@dataclass(frozen=True)
class Survey:
    """What a picture would be made of, if it were a print."""

    ground: Floats  # (3,) RGB
    ink: Floats  # (3,) RGB
    bare: float  # share of the sheet that is ground, once lines are closed over
    lines: float  # share of the sheet that is line on ground
    exposed: float  # share of the sheet that is ground as it stands
    scatter: float  # how far colours stray from mixtures of ink and ground, in CIELAB


def survey(pixels: Pixels) -> Survey:
    small = shrink(pixels, SURVEY_SIDE)
    closed = np.asarray(cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((LINE_WIDTH, LINE_WIDTH), np.uint8)))
    rgb, between = to_rgb(small[::3, ::3]), to_rgb(closed[::3, ::3])
    luma, luma_between = rgb @ LUMA_WEIGHTS, between @ LUMA_WEIGHTS
    order = np.argsort(luma, kind="stable")
    ground = np.median(rgb[order[int(0.75 * len(order)) :]], axis=0)
    ink = rgb[order[: 1 + len(order) // 50]].mean(axis=0)

    def is_ground(colours: Floats, lumas: Floats) -> np.ndarray:
        exposure = np.maximum(lumas, 0.01) / max(ground @ LUMA_WEIGHTS, 0.01)
        cast = np.abs(colours / exposure[:, None] - ground) @ np.ones(3, np.float32)
        return (exposure > 0.82) & (cast < 0.1)

    bare = is_ground(between, luma_between)
    lab = to_lab(rgb)
    design = np.column_stack([np.ones(len(lab)), lab[:, 0]])
    residual = lab[:, 1:] - design @ np.linalg.lstsq(design, lab[:, 1:])[0]
    return Survey(
        ground,
        ink,
        float(bare.mean()),
        float((bare & (luma < (1 - LINE_DEPTH) * luma_between)).mean()),
        float(is_ground(rgb, luma).mean()),
        float(np.percentile(np.hypot(*residual.T), 90)),
    )


def find_paper(pixels: Pixels) -> Survey | None:
    found = survey(pixels)
    lab = to_lab(found.ground)
    return found if lab[0] > 45 and found.bare > 0.5 and found.lines > 0.05 else None


def tone_of(paper: Survey) -> str:
    lab = to_lab(paper.ground)
    lightness, chroma = lab[0], chroma_of(lab)
    if chroma < GREY_CHROMA:
        return "white" if lightness > 85 else "grey"
    if not PAPER_ANGLES[0] < angle_of(lab) < PAPER_ANGLES[1]:
        return "tinted"
    return "cream" if lightness > 74 and chroma < 26 else "brown"


def without_paper(rgb: Floats, paper: Survey) -> Floats:
    """Return (n, 3) colours as they would be on white paper, with bare paper, stains and black ink exactly grey."""
    filtered = np.minimum(rgb / np.maximum(paper.ground, 0.01), 1)
    lab = to_lab(filtered)
    ink = to_lab(np.minimum(paper.ink / np.maximum(paper.ground, 0.01), 1))
    if min(chroma_of(ink), chroma_of(to_lab(paper.ink))) > BLACK_INK_CHROMA:
        coloured = ramp(chroma_of(lab), *INK_CHROMA)
    else:
        inked = np.minimum((100 - lab[:, 0]) / max(100 - ink[0], 1), 1)
        tint = lab[:, 1:] - inked[:, None] * ink[1:]
        tint -= np.clip(tint @ STAIN_DIRECTION, 0, STAIN_CHROMA)[:, None] * STAIN_DIRECTION
        coloured = ramp(np.minimum(np.hypot(*tint.T), chroma_of(lab)), *WASH_CHROMA)
    grey = (filtered @ LUMA_WEIGHTS)[:, None]
    return np.asarray(grey + coloured[:, None] * (filtered - grey))
