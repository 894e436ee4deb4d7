"""Colour Layout: the lowest frequencies of a picture that is reduced to 8 × 8 colours."""

import cv2
import numpy as np

from indexer.features.mpeg7.stacks import converted, resized
from mappings.arrays import Floats, Pixels

SIDE = 8
ZIGZAG = ((0, 0), (0, 1), (1, 0), (2, 0), (1, 1), (0, 2))  # (down, across)
CHANNELS = (slice(0, 6), slice(6, 9), slice(9, 12))  # Y, Cb and Cr
WEIGHTS = np.array([2, 2, 2, 1, 1, 1, 2, 1, 1, 4, 2, 2])  # the usual ones, which favour low frequencies
_DCT = cv2.dct(np.eye(SIDE), flags=cv2.DCT_ROWS).T  # a frequency to a row
_BASIS = np.stack([np.outer(_DCT[down], _DCT[across]).ravel() for down, across in ZIGZAG], axis=1)


def measure(stack: Pixels) -> Floats:
    """(pictures, 12): 6 coefficients of Y, 3 of Cb and 3 of Cr, taken about mid-grey."""
    cells = resized(converted(stack, cv2.COLOR_RGB2YCrCb), SIDE, SIDE).reshape(len(stack), -1, 3) - 128
    luma, red, blue = cells.transpose(2, 0, 1) @ _BASIS
    return np.hstack([luma, blue[:, :3], red[:, :3]])


def embed(values: Floats) -> Floats:
    """In units of the greatest mean that a channel can have."""
    return np.asarray(values * np.sqrt(WEIGHTS) / (128 * SIDE))


def distance(one: Floats, others: Floats) -> Floats:
    squares = WEIGHTS * np.square(others - one)
    return np.asarray(sum(np.sqrt(squares[:, channel].sum(axis=1)) for channel in CHANNELS))
