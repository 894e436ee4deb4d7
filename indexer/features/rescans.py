"""Is a new scan the same picture as the old one? It may be cropped, turned, rescaled or toned differently."""

import cv2
import numpy as np

from mappings.arrays import Floats, Pixels

_SIDE = 64
_CORE = 0.6  # of each side: the part of one scan that is looked for in the other
_SCALES = 1.06 ** np.arange(-6, 7)
_MIN_CORRELATION = 0.6


def same_picture(first: Pixels, second: Pixels) -> bool:
    return likeness(first, second) >= _MIN_CORRELATION


def likeness(first: Pixels, second: Pixels) -> float:
    """The best correlation, over quarter turns, scales and places, of one picture's middle with the other."""
    field, margin, best = _detail(second, 1), (1 - _CORE) / 2, 0.0
    for scale in _SCALES:
        detail = _detail(first, scale)
        top, left = (round(side * margin) for side in detail.shape)
        core = detail[top : len(detail) - top, left : detail.shape[1] - left]
        for turned in (np.ascontiguousarray(np.rot90(core, turns)) for turns in range(4)):
            if turned.std() > 0.5 and np.less_equal(turned.shape, field.shape).all():
                best = max(best, float(cv2.matchTemplate(field, turned, cv2.TM_CCOEFF_NORMED).max()))
    return best


def _detail(pixels: Pixels, scale: float) -> Floats:
    """Grey, of a set area, and without the broad light and shade that unrelated pictures share."""
    height, width = pixels.shape[:2]
    zoom = scale * _SIDE / np.sqrt(height * width)
    size = max(1, round(width * zoom)), max(1, round(height * zoom))
    grey = cv2.resize(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), size, interpolation=cv2.INTER_AREA).astype(np.float32)
    return np.asarray(cv2.GaussianBlur(grey, (0, 0), 0.8) - cv2.GaussianBlur(grey, (0, 0), 2.5), np.float32)
