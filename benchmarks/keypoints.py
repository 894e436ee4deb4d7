"""The recipe of today's print-matching tools: RootSIFT, Lowe's ratio test, and a homography by RANSAC."""

from typing import NamedTuple

import cv2
import numpy as np

from mappings.arrays import Floats, Pixels

KEYPOINTS = 800
RATIO = 0.8  # Lowe 2004
TOLERANCE = 6.0  # pixels


class Keypoints(NamedTuple):
    places: Floats  # (keypoints, 2)
    roots: Floats  # (keypoints, 128), of unit length


def keypoints_of(pixels: Pixels) -> Keypoints:
    points, sift = cv2.SIFT.create(KEYPOINTS).detectAndCompute(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), None)
    if not points:
        return Keypoints(np.zeros((0, 2)), np.zeros((0, 128)))
    return Keypoints(np.array([point.pt for point in points]), np.sqrt(sift / sift.sum(axis=1, keepdims=True)))


def inliers(query: Keypoints, other: Keypoints) -> int:
    """The number of distinct matches that obey one homography."""
    if len(other.places) < 2:
        return 0
    cosines, each = query.roots @ other.roots.T, np.arange(len(query.roots))
    nearest = cosines.argmax(axis=1)
    best = cosines[each, nearest]
    cosines[each, nearest] = -1
    clear = np.flatnonzero(1 - best < RATIO**2 * (1 - cosines.max(axis=1)))
    clear = clear[np.unique(nearest[clear], return_index=True)[1]]
    if len(clear) < 5:
        return 0
    _, fits = cv2.findHomography(
        query.places[clear], other.places[nearest[clear]], cv2.USAC_DEFAULT, TOLERANCE, None, 500
    )
    return 0 if fits is None else int(fits.sum())
