"""Homogeneous Texture: how a picture's power spectrum falls into Gabor channels of 5 scales and 6 directions."""

from functools import lru_cache

import cv2
import numpy as np

from indexer.features.mpeg7.stacks import converted
from mappings.arrays import Floats, Pixels

SCALES, DIRECTIONS = 5, 6
FINEST = 0.375  # cycles to a pixel; each further scale is an octave lower
TAPER = 0.15  # this much of each side fades out, or the picture's own border would count as an edge
# For the mean, the deviation, the energies and their deviations. The standard divides by the spread in
# a database, which would make the distance between two works depend on all the others.
WEIGHTS = np.repeat([1 / 32, 1 / 16, 1, 1], [1, 1, SCALES * DIRECTIONS, SCALES * DIRECTIONS])
_TYPICAL = np.repeat([128, 32, 1, 1], [1, 1, SCALES * DIRECTIONS, SCALES * DIRECTIONS])


def measure(stack: Pixels) -> Floats:
    """(pictures, 62): the mean and deviation of grey, then 30 log energies, then 30 log deviations.

    Channels go from fine to coarse, and within a scale anticlockwise in steps of 30° from upright stripes.
    """
    grey = converted(stack, cv2.COLOR_RGB2GRAY)
    mean, (height, width) = grey.mean(axis=(1, 2)), grey.shape[1:]
    window = np.outer(_fading(height), _fading(width))
    spectrum = np.fft.rfft2((grey - mean[:, None, None]) * window)
    power = np.square(np.abs(spectrum)) / (window.size * np.square(window).sum())
    power[..., 1 : (width + 1) // 2] *= 2  # for the mirror images that are left out: it now sums to grey's variance
    power = power.reshape(len(grey), -1)
    gains = _gains(height, width)
    energy, squares = power @ gains, np.square(power) @ np.square(gains)
    deviation = np.sqrt(np.maximum(squares - np.square(energy) / len(gains), 0))
    return np.column_stack([mean, grey.std(axis=(1, 2)), np.log10(1 + energy), np.log10(1 + deviation)])


def _fading(length: int) -> Floats:
    inward = 0.5 - np.abs((np.arange(length, dtype=np.float32) + 0.5) / length - 0.5)
    rise: Floats = np.sin(np.pi / 2 * (inward / TAPER).clip(max=1))
    return rise * rise


@lru_cache(maxsize=4)
def _gains(height: int, width: int) -> Floats:
    """(frequencies, 30): each channel's squared response. Neighbours cross at half their height."""
    up, across = -np.fft.fftfreq(height).astype(np.float32)[:, None], np.fft.rfftfreq(width).astype(np.float32)
    centres = (FINEST / 2 ** np.arange(SCALES, dtype=np.float32))[:, None]
    turns = np.arctan2(up, across).ravel() * (DIRECTIONS / np.pi) - np.arange(DIRECTIONS, dtype=np.float32)[:, None]
    radial = _squared_bell(3 * (np.hypot(up, across).ravel() / centres - 1))
    angular = _squared_bell(2 * (turns - DIRECTIONS * np.rint(turns / DIRECTIONS)))
    return np.asarray((radial[:, None] * angular).reshape(SCALES * DIRECTIONS, -1).T)


def _squared_bell(half_widths: Floats) -> Floats:
    # Cut off far out, as subnormal numbers are slow.
    return np.where(np.abs(half_widths) < 3.5, np.exp2(-2 * np.minimum(np.square(half_widths), 16)), 0)


def embed(values: Floats) -> Floats:
    return np.asarray((values - _TYPICAL) * WEIGHTS)


def distance(one: Floats, others: Floats) -> Floats:
    return np.asarray(np.abs(others - one) @ WEIGHTS)
