"""Finding a panel in a photograph, and making tiles look more like a print, as the network sees blue and a grid."""

import numpy as np

from indexer.matching.geometry import onto
from mappings.arrays import Floats, Pixels
from mappings.vectors import to_unit

# For pictures of up to 512 pixels a side.
_JOINT_WIDTH = 5  # dark lines narrower than this,
_JOINT_RUN = 9  # that run level or upright for this long,
_JOINT_DEPTH = 8  # and are this many grey levels deep, are taken for joints
_PANELS, _PANEL_AREAS, _MIN_FILL = 3, (0.02, 0.4), 0.7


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


def panel_frames(patches: Floats) -> list[Floats]:
    """Blocks of alike (rows, columns, width) patches, the squarest first, as maps from the unit square."""
    import cv2

    points = to_unit(patches - patches.mean(axis=(0, 1))).reshape(-1, patches.shape[2])
    axes = np.linalg.eigh(points.T @ points)[1][:, -4:]
    found: dict[tuple[int, ...], float] = {}
    for values in (side * (points @ axis) for axis in axes.T for side in (1, -1)):
        mask = (values > values.max() / 3).reshape(patches.shape[:2]).astype(np.uint8)
        for *box, area in cv2.connectedComponentsWithStats(mask, connectivity=4)[2][1:].tolist():
            fill = area / (box[2] * box[3])
            if _PANEL_AREAS[0] < area / mask.size < _PANEL_AREAS[1] and fill >= _MIN_FILL and min(box[2:]) > 2:
                found[tuple(box)] = fill * values.max()
    best = sorted(found, key=found.__getitem__, reverse=True)[:_PANELS]
    return [onto(*np.divide(box, patches.shape[1::-1] * 2)) for box in best]
