"""Stacks of equally sized pictures, (pictures, height, width, 3), and what all descriptors do with them."""

import cv2
import numpy as np

from mappings.arrays import Floats, Integers, Pixels

MIN_SIDE = 16  # pixels: room for a structuring window, and for the colour layout's cells


def cut(pixels: Pixels, rows: int, columns: int, area: int) -> Pixels:
    """(rows × columns, height, width, 3): the tiles row by row, each scaled to about `area` pixels."""
    height, width = sides(pixels.shape[0] / rows, pixels.shape[1] / columns, area, MIN_SIDE)
    scaled = cv2.resize(pixels, (columns * width, rows * height), interpolation=cv2.INTER_AREA)
    tiles = scaled.reshape(rows, height, columns, width, 3).swapaxes(1, 2)
    return np.ascontiguousarray(tiles, np.uint8).reshape(-1, height, width, 3)


def sides(height: float, width: float, area: float, least: int) -> tuple[int, int]:
    """The height and width that keep this shape at about this area, unless one would fall below `least`."""
    scaled = np.rint(np.sqrt(area / (height * width)) * np.array([height, width])).clip(least, area // least)
    return int(scaled[0]), int(scaled[1])


def converted(stack: Pixels | Floats, code: int) -> Floats:
    """In another of OpenCV's colour spaces; bytes stay bytes until they are converted."""
    flat = cv2.cvtColor(stack.reshape(-1, *stack.shape[2:]), code)
    return np.asarray(flat, np.float32).reshape(*stack.shape[:3], *flat.shape[2:])


def resized(stack: Floats, height: int, width: int) -> Floats:
    """Each picture as the means of height × width cells."""
    return np.stack([cv2.resize(one, (width, height), interpolation=cv2.INTER_AREA) for one in stack])


def shares(bins: Integers, count: int) -> Floats:
    """(pictures, count): the share of each picture's entries, (pictures, ...), that fall in each bin."""
    flat = bins.reshape(len(bins), -1)
    counted = np.bincount((flat + count * np.arange(len(flat))[:, None]).ravel(), minlength=count * len(flat))
    return counted.reshape(-1, count) / flat.shape[1]
