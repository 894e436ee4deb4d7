"""Where the illustrations are on a page.

A linear probe on DINOv2's patches says what is picture, and not text, an initial, a stamp or bare paper. The ink then
gives the edges, which patches are too coarse for, and parts figures that stand side by side.
"""

import math
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from scipy.special import expit

from indexer.features.networks import DINO
from indexer.reading.pictures.frames import Box, Size
from mappings.arrays import Floats, Integers, Mask, Pixels

PROBE = Path(__file__).with_name("illustrations.npy")  # `benchmarks/pages.py` fits it: a weight each, then the bias
PAGE_SIDE = 1200  # pixels
PATCHES = 900
PAPER_SIDE, INK = 61, 0.78  # ink has under this share of the brightness of the paper within so many pixels
REACH = 0.3  # of the probe's probability: ink is followed as far as this
SURE = 0.5
GAP = 3  # pixels that part two figures
MIN_AREA, MIN_SIDE = 0.008, 0.05  # of the page
MIN_FIGURE = 0.2  # of the area of the largest piece, for another to be a figure of its own
MIN_HEIGHT, MAX_OVERLAP = 0.6, 0.1  # of figures in a row, as shares of its height
ONE_PICTURE = 0.65  # mean probability from which pieces that are not in a row are one picture
RULED = 0.9  # of its box: the area that a border encloses
MIN_MEAN = 0.5  # probability within a box


def page_patches(pixels: Pixels, folder: Path | None = None) -> Floats:
    """(rows, columns, width), in about the page's proportions."""
    height, width = pixels.shape[:2]
    rows = min(max(round(math.sqrt(PATCHES * height / width)), 8), PATCHES // 8)
    return DINO.embed_image(pixels, folder, (rows, round(PATCHES / rows))).patches


def find_boxes(pixels: Pixels, size: Size, folder: Path | None) -> list[Box]:
    """In pixels of the full-size page, from the top down."""
    boxes = boxes_from(pixels, expit(page_patches(pixels, folder) @ _probe()[:-1] + _probe()[-1]))
    corners = np.rint(boxes * np.tile(np.divide(size, pixels.shape[1::-1]), 2)).astype(int).tolist()
    found = [(left, top, right - left, bottom - top) for left, top, right, bottom in corners]
    return sorted(found, key=lambda box: box[1::-1])


def boxes_from(pixels: Pixels, likelihoods: Floats) -> Integers:
    """(boxes, 4) of left, top, right and bottom, from each patch's probability of being in an illustration."""
    height, width = pixels.shape[:2]
    likely = np.asarray(cv2.resize(likelihoods.astype(np.float32), (width, height)), np.float32)
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    paper = cv2.dilate(cv2.blur(grey, (5, 5)), np.ones((PAPER_SIDE, PAPER_SIDE), np.uint8))
    dark = grey < INK * np.maximum(paper, np.percentile(grey[::8, ::8], 50))
    ink = dark & (likely > REACH)
    _, areas = cv2.connectedComponents((likely > REACH).astype(np.uint8))
    count, pieces, stats, _ = cv2.connectedComponentsWithStats(
        cv2.morphologyEx(ink.astype(np.uint8), cv2.MORPH_CLOSE, np.ones((GAP, GAP), np.uint8))
    )
    means = np.bincount(pieces.ravel().astype(np.intp), likely.ravel(), count) / np.maximum(
        stats[:, cv2.CC_STAT_AREA], 1
    )
    homes = np.zeros(count, int)
    homes[pieces[ink]] = areas[ink]
    corners = np.hstack([stats[:, :2], stats[:, :2] + stats[:, 2:4]])
    figures = [
        box
        for home in np.unique(homes[(means > SURE) & (homes > 0)])
        for box in _figures(corners[(means > SURE) & (homes == home)], likely)
    ]
    found = [
        box
        for box in (*_frames(dark), *figures)
        if _area(box) >= MIN_AREA * grey.size and (box[2:] - box[:2]).min() >= MIN_SIDE * min(height, width)
        if _mean(likely, box) >= MIN_MEAN
    ]
    return np.array(_merged(found), int).reshape(-1, 4)


def _frames(dark: Mask) -> list[Integers]:
    """Closed, ruled borders, within which scattered figures are one picture."""
    outlines, _ = cv2.findContours(dark.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    boxes = ((one, np.append(one.min(axis=(0, 1)), one.max(axis=(0, 1)) + 1)) for one in outlines if len(one) >= 4)
    return [box for outline, box in boxes if cv2.contourArea(outline) >= RULED * _area(box)]


def _figures(pieces: Integers, likely: Floats) -> list[Integers]:
    """The large pieces of ink in one area, each with the small ones that lie nearest to it."""
    areas = np.prod(pieces[:, 2:] - pieces[:, :2], axis=1)
    figures = np.array(_merged(list(pieces[areas >= MIN_FIGURE * areas.max()])))
    whole, heights = _around(pieces, pieces[0]), figures[:, 3] - figures[:, 1]
    in_a_row = heights.min() >= MIN_HEIGHT * (whole[3] - whole[1])
    apart = np.sort(figures[:, 0])[1:] + GAP >= np.sort(figures[:, 2])[:-1] - MAX_OVERLAP * heights.min()
    if not (in_a_row and apart.all()) and _mean(likely, whole) >= ONE_PICTURE:
        return [whole]
    gaps = np.maximum(figures[:, :2] - pieces[:, None, 2:], pieces[:, None, :2] - figures[:, 2:]).max(axis=2)
    return [_around(pieces[gaps.argmin(axis=1) == at], figure) for at, figure in enumerate(figures)]


def _merged(boxes: list[Integers]) -> list[Integers]:
    """Boxes of which one lies largely within the other are one."""
    kept: list[Integers] = []
    for box in sorted(boxes, key=_area, reverse=True):
        for at, other in enumerate(kept):
            if _area(np.append(np.maximum(box[:2], other[:2]), np.minimum(box[2:], other[2:]))) > _area(box) / 3:
                kept[at] = _around(box[None], other)
                break
        else:
            kept.append(box)
    return kept


def _around(boxes: Integers, other: Integers) -> Integers:
    both = np.vstack([boxes, other])
    return np.append(both[:, :2].min(axis=0), both[:, 2:].max(axis=0))


def _mean(likely: Floats, box: Integers) -> float:
    return float(likely[box[1] : box[3], box[0] : box[2]].mean())


def _area(box: Integers) -> int:
    return int(np.prod(np.maximum(box[2:] - box[:2], 0)))


@cache
def _probe() -> Floats:
    return np.asarray(np.load(PROBE))
