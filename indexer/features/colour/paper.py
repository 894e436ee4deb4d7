"""Tell a print or drawing from a painting, and find the colour of its paper.

A work on paper has a light ground, and shows itself in one of two ways. Either it is dark lines with bare paper
between them, coloured or not; or, where the lines are too fine to see, all its colours are mixtures of one ink and
the paper. The thresholds are ours.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from indexer.features.colour.spaces import LUMA_WEIGHTS, angle_of, chroma_of, shrink, to_lab, to_rgb
from mappings.arrays import Floats, Pixels

SURVEY_SIDE = 192  # pixels: lines must still show
TONE_SIDE = 40  # pixels: coarse enough that a small copy has the same tones
GLANCE_SIDE = 24  # pixels: lines and noise must not
# Pixels of the survey, and how much darker a line is than the ground beside it. In a sober picture, fainter and
# broader ones count, as a small copy blurs them; in a colourful one those are brushwork.
LINES, SOBER_LINES = (7, 0.35), (11, 0.25)
SOBER_SCATTER = 6
PAPER_ANGLES = (40, 118)  # CIELAB hues of plain paper, from browned to yellowed
DARKEST_PAPER = 38  # L*
STRONGEST_PAPER = 45  # chroma
ONE_INK_SCATTER = 4
GREY_CHROMA = 6  # below this a paper's hue says nothing


@dataclass(frozen=True)
class Sheet:
    """What a picture would be made of, if it were a work on paper. Colours are RGB, (3,)."""

    paper: Floats
    ink: Floats
    tones: Floats  # (n,) luma as it would be on white paper, with the lines blended
    bare: float  # share with the paper's colour, in the upper or lower half, whichever has less: a sky fills only one
    lines: float  # share that is dark line
    scatter: float  # how far its colours stray from mixtures of two, in CIELAB


def find_sheet(pixels: Pixels) -> Sheet | None:
    """Return the paper and ink of a print or drawing, or None for a painting."""
    sheet = _survey(pixels)
    lab = to_lab(sheet.paper)
    lightness, chroma = lab[0], chroma_of(lab)
    if lightness < DARKEST_PAPER or chroma > STRONGEST_PAPER:
        return None
    one_ink = sheet.scatter < ONE_INK_SCATTER
    if paper_tone(sheet) == "tinted":  # as likely a painted ground, so it must show both signs
        return sheet if one_ink and sheet.lines > 0.1 and sheet.bare > 0.3 else None
    # The more lines there are, the less paper need show between them.
    drawn = sheet.lines > 0.02 and sheet.bare > max(0.6 - 2 * sheet.lines, 0.12 if sheet.scatter < 8 else 0.22)
    # Without lines, only a pale ground and a sober ink set an etching apart from a painting in two colours.
    toned = one_ink and chroma < lightness / 2 - 12 and (sheet.lines > 0.02 or chroma_of(to_lab(sheet.ink)) < 30)
    mostly_blank = sheet.bare > 0.55 and lightness > 85 and chroma < 18
    return sheet if drawn or toned or mostly_blank else None


def paper_tone(sheet: Sheet) -> str:
    lab = to_lab(sheet.paper)
    lightness, chroma = lab[0], chroma_of(lab)
    if chroma < GREY_CHROMA:
        return "white" if lightness > 85 else "grey"
    if not PAPER_ANGLES[0] < angle_of(lab) < PAPER_ANGLES[1]:
        return "tinted"
    return "cream" if lightness - 0.4 * chroma > 71 else "brown"


def _survey(pixels: Pixels) -> Sheet:
    small = np.asarray(cv2.resize(pixels, (SURVEY_SIDE, SURVEY_SIDE), interpolation=cv2.INTER_AREA), np.uint8)
    scatter = _scatter(small)
    width, depth = SOBER_LINES if scatter < SOBER_SCATTER else LINES
    closed = cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((width, width), np.uint8)).astype(np.uint8)
    rgb = to_rgb(small[::3, ::3])
    luma, luma_between_lines = rgb @ LUMA_WEIGHTS, to_rgb(closed[::3, ::3]) @ LUMA_WEIGHTS
    order = np.argsort(luma)
    ink = rgb[order[: 1 + len(order) // 50]].mean(axis=0)
    paper = np.median(rgb[order[int(0.75 * len(order)) :]], axis=0)
    tones = to_rgb(shrink(pixels, TONE_SIDE)) @ LUMA_WEIGHTS
    tones = np.minimum(tones / max(np.percentile(tones, 98), 0.01), 1)

    # Uneven light makes paper darker, and leaves the proportions of its colour alone.
    exposure = np.maximum(luma, 0.01) / max(paper @ LUMA_WEIGHTS, 0.01)
    cast = np.abs(rgb / exposure[:, None] - paper) @ np.ones(3, np.float32)
    bare = (exposure > 0.82) & (cast < 0.1)
    lines = (luma < (1 - depth) * luma_between_lines) & (luma_between_lines > 0.5 * (paper @ LUMA_WEIGHTS))
    least_bare = min(bare[: len(bare) // 2 + 1].mean(), bare[len(bare) // 2 :].mean())
    return Sheet(paper, ink, tones, float(least_bare), float(lines.mean()), scatter)


def _scatter(pixels: Pixels) -> float:
    lab = to_lab(to_rgb(shrink(pixels, GLANCE_SIDE)))
    design = np.column_stack([np.ones(len(lab)), lab[:, 0]])
    residual = lab[:, 1:] - design @ np.linalg.lstsq(design, lab[:, 1:])[0]
    return float(np.percentile(np.hypot(*residual.T), 95))
