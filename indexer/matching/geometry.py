"""Plane maps as 3 x 3 matrices. Coordinates measure from a picture's top left corner, not from a pixel's centre."""

from functools import cache

import numpy as np

from mappings.arrays import Floats, Pixels

CORNERS = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)
MIRROR = np.array([[-1.0, 0, 1], [0, 1, 0], [0, 0, 1]])  # of the unit square
_SURE = 0.1  # the support of a cell that may help to fix a perspective
_MIN_SURE = 16
_OUTLYING = 0.06  # in sides: about a cell
_NEGLIGIBLE = 1e-4  # an area
_STEEPEST = 3.0  # the nearest corner's scale over the farthest's


@cache
def centres(rows: int, columns: int) -> Floats:
    """(rows * columns, 2): the unit (x, y) of each cell."""
    down, across = np.mgrid[:rows, :columns].reshape(2, -1)
    return np.stack([(across + 0.5) / columns, (down + 0.5) / rows], axis=1).astype(np.float32)


def onto(x: float, y: float, width: float, height: float) -> Floats:
    """The map from the unit square onto a box."""
    return np.array([[width, 0, x], [0, height, y], [0, 0, 1]], float)


def send(transform: Floats, points: Floats) -> Floats:
    """Where (points, 2) go."""
    sent = points @ transform[:, :2].T + transform[:, 2]
    divided: Floats = sent[:, :2] / sent[:, 2:]
    return divided


def shared_outline(transform: Floats) -> Floats:
    """(corners, 2): the part of the unit square that a map keeps inside it; all of it, if none stays."""
    import cv2

    area, outline = cv2.intersectConvexConvex(CORNERS, send(transform, CORNERS).astype(np.float32))
    if area < _NEGLIGIBLE:
        return CORNERS
    return np.clip(send(np.linalg.inv(transform), np.asarray(outline, float).reshape(-1, 2)), 0, 1)


def shares(transform: Floats) -> tuple[float, float]:
    """How much of each unit square lies over the other."""
    import cv2

    inside, _ = cv2.intersectConvexConvex(CORNERS, send(transform, CORNERS).astype(np.float32))
    return min(inside / abs(float(np.linalg.det(transform))), 1), min(inside, 1)


def bounds(points: Floats) -> Floats:
    """The (x, y, width, height) around (points, 2)."""
    return np.concatenate([points.min(axis=0), np.ptp(points, axis=0)])


def is_sound(transform: Floats) -> bool:
    """Whether a map keeps the unit square unmirrored, in one piece and well short of the horizon."""
    depths = CORNERS @ transform[2, :2] + transform[2, 2]
    return bool(depths.min() > depths.max() / _STEEPEST and np.linalg.det(transform) > _NEGLIGIBLE)


def with_perspective(affine: Floats, places: Floats, targets: Floats, support: Floats) -> Floats:
    """The homography that sends well supported (cells, 2) places to their targets, or else `affine`."""
    import cv2

    sure = support > _SURE
    if sure.sum() < _MIN_SURE:
        return affine
    found, _ = cv2.findHomography(places[sure], targets[sure], cv2.RANSAC, _OUTLYING)
    homography = affine if found is None else np.asarray(found, float)
    return homography if is_sound(homography) else affine


def cut_out(pixels: Pixels, frame: Floats, size: tuple[int, int] | None = None) -> Pixels:
    """What `frame` maps the unit square onto, in a picture's unit coordinates; by default at its own scale."""
    import cv2

    to_pixels = onto(-0.5, -0.5, *pixels.shape[1::-1]) @ frame
    if size is None:
        corners = send(to_pixels, CORNERS)
        edges = np.linalg.norm(corners - np.roll(corners, -1, axis=0), axis=1)
        size = tuple(np.clip(np.rint(edges.reshape(2, 2).max(axis=0)), 1, max(pixels.shape)).astype(int).tolist())
    sampling = to_pixels @ np.linalg.inv(onto(-0.5, -0.5, *size))
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpPerspective(pixels, sampling, size, flags=flags, borderMode=cv2.BORDER_REPLICATE))
