"""The last pixels of an alignment, from light and shade: enhanced correlation (Evangelidis and Psarakis 2008)."""

import numpy as np

from indexer.matching.geometry import CORNERS, cut_out, is_sound, onto, send
from mappings.arrays import Floats, Pixels

_SIDES = (64, 128, 256, 512)  # coarse to fine
_MIN_CORRELATION = 0.3  # below this, the shading of the two has too little in common to be trusted
_FARTHEST_MOVE = 0.08  # in sides, at each level
_ROUNDS, _MIN_GAIN = 30, 1e-4


def polish(query: Pixels, source: Pixels, query_frame: Floats, source_frame: Floats) -> Floats:
    """A better `query_frame`. The frames map the unit square onto parts of the pictures that nearly match."""
    import cv2

    criteria = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, _ROUNDS, _MIN_GAIN)
    for side in _SIDES:
        fixed, moving = _shading(cut_out(source, source_frame), side), _shading(cut_out(query, query_frame), side)
        try:
            correlation, step = cv2.findTransformECC(
                fixed, moving, np.eye(3, dtype=np.float32), cv2.MOTION_HOMOGRAPHY, criteria
            )
        except cv2.error:  # how it says that it did not converge
            continue
        to_pixels = onto(-0.5, -0.5, side, side)
        step = np.linalg.inv(to_pixels) @ step @ to_pixels
        small = is_sound(step) and np.abs(send(step, CORNERS) - CORNERS).max() < _FARTHEST_MOVE
        if small and correlation > _MIN_CORRELATION:
            query_frame = query_frame @ step
    return query_frame


def _shading(pixels: Pixels, side: int) -> Floats:
    """(side, side) grey, less its broad changes, which come from lighting and paper."""
    import cv2

    grey = cv2.resize(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), (side, side), interpolation=cv2.INTER_AREA)
    levels = grey.astype(np.float32)
    return levels - cv2.blur(levels, (17, 17)).astype(np.float32)
