"""SIFT descriptors of 1,000 patches at random places and sizes (Carneiro 2011, section 4.2).

A descriptor is a 4 × 4 grid of cells, each a histogram of 8 gradient orientations. With one integral image per
orientation a cell costs four look-ups, whatever its size. The patches are drawn once, as fractions of the picture, and
every picture is read at one size, so a resized or re-saved copy is described at the same places and scales.
"""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from mappings.arrays import Floats, Integers, Pixels

type Descriptors = NDArray[np.uint8]  # (patches, DIMENSIONS)

PATCHES = 1000  # Carneiro 2011, section 4.2
CELLS = 4  # along each side of a patch (Lowe 2004)
ORIENTATIONS = 8  # Lowe 2004
DIMENSIONS = CELLS * CELLS * ORIENTATIONS
LARGEST_ENTRY = 0.2  # of a unit descriptor, so that no single edge rules it (Lowe 2004)
BYTE_SCALE = 512  # unit descriptors to bytes, as in OpenCV

# The paper gives no sizes.
WORKING_SIDE = 128  # pixels along the longer side
SHORTEST_SIDE = 16  # pixels; thinner strips are stretched, so that no cell is empty
PATCH_SIDES = (0.5, 1.0)  # fractions of the shorter side, drawn log-uniformly; smaller ones mostly see hatching
BLUR = 0.6  # sigma in working pixels: evens out resampling and compression
FAINTEST_GRADIENT = 0.25  # grey levels per pixel; fainter patches fade out, where normalising would amplify noise


def describe_patches(pixels: Pixels) -> Descriptors:
    """The (1000, 128) descriptors of a picture of any size: rows of cells, then cells, then orientations."""
    grey = _working_picture(pixels)
    rows, columns = cell_edges(*grey.shape)
    integral = cv2.integral(_orientation_channels(grey), sdepth=cv2.CV_32F)
    corner_numbers = rows[:, :, None] * integral.shape[1] + columns[:, None, :]
    corners = integral.reshape(-1, ORIENTATIONS).take(corner_numbers, axis=0)
    cells = np.diff(np.diff(corners, axis=1), axis=2).reshape(PATCHES, DIMENSIONS)
    areas = (rows[:, -1] - rows[:, 0]) * (columns[:, -1] - columns[:, 0])
    return _normalised(
        np.asarray(cells, np.float32), least_length=(FAINTEST_GRADIENT / CELLS * areas).astype(np.float32)
    )


def cell_edges(height: int, width: int) -> tuple[Integers, Integers]:
    """The pixel rows and columns, each (1000, 5), that bound the cells of every patch in a picture of this size."""
    sides, downs, acrosses = _patch_layout()
    sides = sides * min(height, width)
    offsets = sides * np.linspace(0, 1, CELLS + 1)
    rows, columns = downs * (height - sides) + offsets, acrosses * (width - sides) + offsets
    return np.rint(rows).astype(np.intp), np.rint(columns).astype(np.intp)


@cache
def _patch_layout() -> tuple[Floats, Floats, Floats]:
    """Each patch's side, and how far down and across it lies in the room left to it: fractions, each (1000, 1)."""
    # Stored words depend on these numbers, and NumPy keeps only RandomState's stream the same in every release.
    sizes, downs, acrosses = np.random.RandomState(0).random_sample((3, PATCHES, 1))
    smallest, largest = PATCH_SIDES
    return smallest * (largest / smallest) ** sizes, downs, acrosses


def _working_picture(pixels: Pixels) -> Floats:
    """The picture in grey levels, smoothed, at the working size."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    height, width = (max(round(side * WORKING_SIDE / max(grey.shape)), SHORTEST_SIDE) for side in grey.shape)
    resized = cv2.resize(grey, (width, height), interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.GaussianBlur(resized.astype(np.float32), (0, 0), BLUR), np.float32)


def _orientation_channels(grey: Floats) -> Floats:
    """(height, width, 8): each gradient, shared between the two orientations on either side of it."""
    across, down = (cv2.Sobel(grey, cv2.CV_32F, dx, 1 - dx, ksize=1, scale=0.5) for dx in (1, 0))
    # Not cv2.magnitude, whose last bit depends on where the arrays lie in memory; the vocabulary would magnify that.
    gradients = np.stack([across, down, np.sqrt(across * across + down * down)]).reshape(3, -1)
    # A channel's share falls with the cosine, from all at its own angle to none at its neighbours': no arctangent.
    angles = np.arange(ORIENTATIONS) * 2 * np.pi / ORIENTATIONS
    cut_off = np.cos(angles[1])
    shares = np.stack([np.cos(angles), np.sin(angles), np.full(ORIENTATIONS, -cut_off)]) / (1 - cut_off)
    channels: Floats = gradients.T @ shares.astype(np.float32)
    return np.maximum(channels, 0, out=channels).reshape(*grey.shape, ORIENTATIONS)


def _normalised(cells: Floats, least_length: Floats) -> Descriptors:
    """Lowe's normalisation (unit length, capped entries, unit length again) of (patches, 128) sums, as bytes."""
    lengths = np.sqrt(np.einsum("ij,ij->i", cells, cells))
    capped = np.clip(cells, 0, LARGEST_ENTRY * lengths[:, None])
    lengths = np.sqrt(np.einsum("ij,ij->i", capped, capped))
    capped *= (BYTE_SCALE / np.maximum(lengths, least_length))[:, None]
    return np.asarray(cv2.convertScaleAbs(capped), np.uint8)
