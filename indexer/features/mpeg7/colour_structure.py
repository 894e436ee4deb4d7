"""Colour Structure: in how many positions of a sliding window each colour occurs.

Unlike a histogram, it tells a colour that is scattered from as much of it in one patch.
"""

import cv2
import numpy as np

from indexer.features.mpeg7.stacks import converted, shares
from mappings.arrays import Floats, Integers, Pixels

WINDOW = 8
CUTS = (6, 20, 60, 110)  # of max − min, between the five rings of the HMMD space
HUES = np.array([1, 4, 4, 8, 8])  # by ring: together with SUMS, 64 cells
SUMS = np.array([8, 4, 4, 2, 1])
_FIRST_CELL = np.cumsum(HUES * SUMS) - HUES * SUMS
_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")
_RING = np.digitize(np.arange(256), CUTS)
_MIN_DIFFERENCE = np.array([0, *CUTS])


def cells_of(stack: Pixels) -> Integers:
    """(pictures, height, width): each pixel's HMMD cell."""
    red, green, blue = np.moveaxis(stack, -1, 0)
    most, least = np.maximum(np.maximum(red, green), blue), np.minimum(np.minimum(red, green), blue)
    ring = _RING[most - least]
    hue = converted(stack, cv2.COLOR_RGB2HSV_FULL)[..., 0].astype(np.intp) * HUES[ring] >> 8
    # A ring's colours have max + min between its least difference and 510 less that.
    floor, levels = _MIN_DIFFERENCE[ring], SUMS[ring]
    level = (most.astype(np.intp) + least - floor) * levels // (511 - 2 * floor)
    return np.asarray(_FIRST_CELL[ring] + hue * levels + level)


def measure(stack: Pixels) -> Floats:
    """(pictures, 64): the share of the window's positions that hold each cell."""
    present = np.uint64(1) << cells_of(stack).astype(np.uint64)  # a bit for each cell
    reach = 1
    while reach < WINDOW:
        present = present[:, reach:] | present[:, :-reach]
        present = present[:, :, reach:] | present[:, :, :-reach]
        reach *= 2
    octets = present.astype("<u8")[..., None].view(np.uint8)
    return np.hstack([shares(octets[..., octet], 256) @ _BITS for octet in range(8)])
