"""Simulated photographs of tile panels: a print repainted in blue on white, tiled, framed, and seen from one side."""

import cv2
import numpy as np

from indexer.matching.geometry import CORNERS, cut_out, onto
from mappings.arrays import Floats, Pixels

COBALT, GLAZE, GROUT, OCHRE = np.array([[25, 50, 140], [238, 238, 228], [120, 112, 100], [215, 165, 50]], np.float32)
HEIGHT = 600


def repaint(pixels: Pixels, chance: np.random.Generator, washes: bool = False) -> Floats:
    """(HEIGHT, width, 3): a little cropped, bent as if drawn freehand, its hatching blurred, and mirrored by half.

    With `washes`, the drawing is lost too, and five flat tones remain.
    """
    left, top, right, bottom = chance.uniform(0, 0.08, 4)
    size = (round(HEIGHT * pixels.shape[1] / pixels.shape[0] * chance.uniform(0.9, 1.1)), HEIGHT)
    grey = cv2.cvtColor(cut_out(pixels, onto(left, top, 1 - left - right, 1 - top - bottom)), cv2.COLOR_RGB2GRAY)
    grey = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
    grey = cv2.equalizeHist(cv2.medianBlur(grey, 5) if washes else cv2.GaussianBlur(grey, (0, 0), 0.8))
    down, across = np.indices(grey.shape, np.float32)
    grey = cv2.remap(grey, across + 6 * _waves(size, 7, chance), down + 6 * _waves(size, 7, chance), 1, None, 1)
    ink = (1 - grey[:, :: chance.choice([1, -1]), None] / 255) ** 1.4
    return GLAZE + (np.rint(ink * 4) / 4 if washes else ink) * (COBALT - GLAZE)


def photograph(painting: Floats, chance: np.random.Generator) -> Pixels:
    """The painting on tiles, within a border, on a wall, in uneven light; it takes a quarter to a half of the frame."""
    tile = HEIGHT // int(chance.integers(7, 14))
    height, width = painting.shape[0] + 2 * tile, painting.shape[1] + 2 * tile
    down, across = np.indices((height, width))
    rosettes = np.cos(np.hypot(down % tile - tile / 2, across % tile - tile / 2) * 18 / tile)[..., None]
    panel = np.where(rosettes > 0.3, COBALT, np.where(rosettes < -0.6, OCHRE, GLAZE))
    panel[tile:-tile, tile:-tile] = painting
    panel *= chance.uniform(0.9, 1.03, (height // tile + 1, width // tile + 1, 1))[down // tile, across // tile]
    panel[(down % tile < 2) | (across % tile < 2)] = GROUT

    size = (round(width * 1.2), round(height * 1.2))
    outline = (CORNERS - 0.5) * chance.uniform(0.68, 0.88)
    outline[:, 1] *= 1 + chance.uniform(-0.45, 0.45) * outline[:, 0]  # one side is nearer
    outline += 0.5 + chance.uniform(-0.05, 0.05, 2) + chance.uniform(-0.03, 0.03, (4, 2))
    oblique = cv2.getPerspectiveTransform(CORNERS * np.float32([width, height]), (outline * size).astype(np.float32))
    stains = 1 + 0.05 * _waves(size, 12, chance) + 0.04 * _waves(size, 150, chance)
    wall = (stains[..., None] * chance.uniform(130, 220) * [1, 0.93, 0.82]).astype(np.float32)
    scene = cv2.warpPerspective(panel, oblique, size, wall, borderMode=cv2.BORDER_TRANSPARENT)
    lit = scene * (0.92 + 0.08 * _waves(size, 3, chance))[..., None] + chance.normal(0, 4, scene.shape)
    return np.clip(lit, 0, 255).astype(np.uint8)


def _waves(size: tuple[int, int], count: int, chance: np.random.Generator) -> Floats:
    """Smooth noise of about unit deviation, with `count` crests along a side."""
    return cv2.resize(chance.standard_normal((count, count), np.float32), size, interpolation=cv2.INTER_CUBIC)
