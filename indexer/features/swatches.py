"""Which colours lie where in a picture, for searching by colour value and by place.

Colours are compared in Oklab (Ottosson 2020): L runs from 0 to 1, a and b within about ±0.3, and white is D65.
"""

import numpy as np

from mappings.arrays import Floats, Pixels

SIDE = 18  # samples along each side of a picture
ZONES = 3  # along each side, in the vector that shortlists
TOLERANCE = 0.055  # the distance at which a colour still counts three fifths as another
LIGHTNESS_WEIGHT = 0.5  # a pigment in light and in shade is still the same colour

_TO_CONES = np.array(
    [
        [0.4122214708, 0.5363325363, 0.0514459929],
        [0.2119034982, 0.6806995451, 0.1073969566],
        [0.0883024619, 0.2817188376, 0.6299787005],
    ]
)
_TO_OKLAB = np.array(
    [
        [0.2104542553, 0.7936177850, -0.0040720468],
        [1.9779984951, -2.4285922050, 0.4505937099],
        [0.0259040371, 0.7827717662, -0.8086757660],
    ]
)
_LEVELS = np.array([15, 75, 130, 185, 240], np.uint8)
_ANCHORS = np.stack(np.meshgrid(_LEVELS, _LEVELS, _LEVELS), axis=-1).reshape(-1, 3)
_LINEAR = np.where((_CODED := np.arange(256) / 255) <= 0.04045, _CODED / 12.92, ((_CODED + 0.055) / 1.055) ** 2.4)


def oklab(colours: Pixels) -> Floats:
    """(..., 3), from sRGB bytes."""
    if not colours.size:
        return np.zeros(colours.shape, np.float32)
    cones = _LINEAR.astype(np.float32).take(colours).reshape(len(colours), -1, 3) @ _TO_CONES.T.astype(np.float32)
    logarithms = np.log(cones.clip(1e-30))  # `cbrt` lacks vector instructions on most processors
    return np.asarray(np.exp(logarithms / 3) @ _TO_OKLAB.T.astype(np.float32)).reshape(colours.shape)


def likeness(colours: Pixels, others: Pixels) -> Floats:
    """(..., others) in 0..1, from (..., 3) and (others, 3).

    A vivid colour is given more room than a dull one, as the eye gives it and as old paint needs.
    """
    first, second = oklab(colours), oklab(others)
    room = TOLERANCE * (0.6 + 4 * np.hypot(second[:, 1], second[:, 2]))
    weights = (LIGHTNESS_WEIGHT, 1, 1)
    squared = sum(np.square(weight * (first[..., axis, None] - second[:, axis])) for axis, weight in enumerate(weights))
    return np.asarray(np.exp(-squared / (2 * room**2)))


def sample_colours(pixels: Pixels) -> Pixels:
    """(SIDE, SIDE, 3). Each sample averages a ninth of its cell: the whole would mix neighbouring colours into mud."""
    import cv2

    return np.asarray(cv2.resize(pixels, (3 * SIDE, 3 * SIDE), interpolation=cv2.INTER_AREA)[1::3, 1::3], np.uint8)


def zone_vector(samples: Pixels, counted: Floats | None = None) -> Floats:
    """(ZONES² × 125,): the roots of each zone's share of each anchor colour. `counted` (SIDE, SIDE) weighs samples."""
    near = likeness(samples, _ANCHORS) + 1e-9
    near *= (1 if counted is None else counted[..., None]) / near.sum(axis=-1, keepdims=True)
    return np.asarray(np.sqrt(near.reshape(ZONES, SIDE // ZONES, ZONES, SIDE // ZONES, -1).sum(axis=(1, 3))).ravel())
