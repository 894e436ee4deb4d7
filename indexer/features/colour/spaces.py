"""The colour spaces that the other modules measure in.

RGB is sRGB from 0 to 1. CIELAB is relative to D65, with L* from 0 to 100.
"""

import cv2
import numpy as np

from mappings.arrays import Floats, Pixels

LUMA_WEIGHTS = np.array([0.299, 0.587, 0.114], np.float32)  # ITU-R BT.601, as in the thesis
# IEC 61966-2-1, each row divided by the white point.
RGB_TO_XYZ = np.array([[0.43395, 0.37621, 0.18984], [0.21267, 0.71516, 0.07217], [0.01776, 0.10948, 0.87276]], "f4")
XYZ_TO_LAB = np.array([[0, 116, 0], [500, -500, 0], [0, 200, -200]], np.float32)


def shrink(pixels: Pixels, side: int) -> Pixels:
    """Average the picture down until neither its height nor its width exceeds `side`, whatever its proportions."""
    height, width = pixels.shape[:2]
    return np.asarray(cv2.resize(pixels, (min(width, side), min(height, side)), interpolation=cv2.INTER_AREA))


def to_rgb(pixels: Pixels) -> Floats:
    """Return the pixels as a list of colours, (n, 3)."""
    return pixels.reshape(-1, 3).astype(np.float32) / 255


def to_lab(rgb: Floats) -> Floats:
    """Convert (..., 3) colours. OpenCV's own conversion first spends a tenth of a second on building tables."""
    linear = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    xyz = linear @ RGB_TO_XYZ.T
    compressed = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116) - 16 / 116
    return np.asarray(compressed @ XYZ_TO_LAB.T)


def chroma_of(lab: Floats) -> Floats:
    """Return the distance from grey of (..., 3) CIELAB colours."""
    return np.asarray(np.sqrt(lab[..., 1] ** 2 + lab[..., 2] ** 2))


def angle_of(lab: Floats) -> Floats:
    """Return the CIELAB hue angle, from -180 to 180 degrees: red is near 35, yellow near 100."""
    radians: Floats = np.arctan2(lab[..., 2], lab[..., 1])  # nested, these calls take mypy minutes
    degrees: Floats = np.degrees(radians)
    return degrees


def largest_channel(values: Pixels) -> Pixels:
    """Reduce (..., 3) to (...), many times faster than `max` over so short an axis."""
    larger: Pixels = np.maximum(values[..., 0], values[..., 1])
    largest: Pixels = np.maximum(larger, values[..., 2])
    return largest


def ramp(values: Floats, start: float, end: float) -> Floats:
    """Return a fuzzy membership: 0 at `start`, rising evenly to 1 at `end`."""
    return np.clip((values - start) / (end - start), 0, 1)
