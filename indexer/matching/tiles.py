"""Finding a panel in a photograph, and making tiles look more like a print, as the network sees blue and a grid."""

import numpy as np

from indexer.matching.geometry import onto
from mappings.arrays import Floats, Pixels

# For pictures of up to 512 pixels a side.
_JOINT_WIDTH = 5  # dark lines narrower than this,
_JOINT_RUN = 9  # that run level or upright for this long,
_JOINT_DEPTH = 8  # and are this many grey levels deep, are taken for joints
_SIDE, _PANEL_AREAS, _MIN_FILL = 128, (0.015, 0.4), 0.6


def unglaze(pixels: Pixels) -> Pixels:
    """Grey, at full contrast, with thin straight dark lines filled in from either side."""
    import cv2

    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    darkest, lightest = np.percentile(grey, (1, 99))
    grey = np.clip((grey - darkest) * (255 / max(lightest - darkest, 1)), 0, 255).round().astype(np.uint8)
    across, along = np.ones((_JOINT_WIDTH, 1), np.uint8), np.ones((1, _JOINT_RUN), np.uint8)
    mended = grey
    for narrow, long in ((across, along), (across.T, along.T)):
        filled = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, narrow)
        joints = cv2.morphologyEx((filled - grey > _JOINT_DEPTH).astype(np.uint8), cv2.MORPH_OPEN, long)
        mended = np.where(cv2.dilate(joints, np.ones((2, 2), np.uint8)), np.maximum(mended, filled), mended)
    return np.dstack([mended] * 3).astype(np.uint8)


def panel_frames(pixels: Pixels) -> list[Floats]:
    """Solid blocks that are busier than their surroundings, or of another hue, as maps from the unit square."""
    import cv2

    lab = cv2.cvtColor(cv2.resize(pixels, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2LAB)
    busy = cv2.morphologyEx(lab[..., 0], cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    foreign = np.linalg.norm(lab[..., 1:] - np.median(lab[..., 1:], axis=(0, 1)), axis=2).astype(np.uint8)
    found = []
    for levels in (busy, foreign):
        mask = cv2.threshold(levels, 0, 1, cv2.THRESH_OTSU)[1]
        solid = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
        blocks = [
            (area, box)
            for *box, area in cv2.connectedComponentsWithStats(solid)[2][1:].tolist()
            if _PANEL_AREAS[0] < area / _SIDE**2 < _PANEL_AREAS[1] and area >= _MIN_FILL * box[2] * box[3]
            if min(box[2:]) > _SIDE / 10
        ]
        found += [box for _, box in sorted(blocks)[-1:]]
    return [onto(*np.divide(box, _SIDE)) for box in found]
