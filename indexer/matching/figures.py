"""A figure that two otherwise different works share.

The network's patches are too coarse for a small figure, and too much coloured by its surroundings. So coarse, upright
SIFT keypoints propose a place, and the lines there confirm it.
"""

from typing import NamedTuple

import cv2
import numpy as np

from indexer.matching.families.lines import Grey, line_work, overlay
from indexer.matching.geometry import CORNERS, MIRROR, bounds, cut_out, onto, send
from mappings.arrays import Floats
from mappings.vectors import to_unit

SIDE = 144  # pixels; the geometric mean of width and height, at which hatching has merged into tone
POINTS, SUPPORT = 240, 1.4  # the strongest; and how much wider than usual their descriptors look
KEYPOINT = np.dtype([("place", "f2", 2), ("size", "f2"), ("descriptor", "u1", 128)])  # places in the unit square
MATCHES, MIN_INLIERS, TOLERANCE = 40, 4, 2.5  # the last in pixels
MAX_ZOOM, MAX_TURN = 3, 0.35  # the last in radians
MIN_AREA = 0.03  # of the picture in which it is smaller
FIGURE_LINES = 0.42
_REVERSED = np.arange(128).reshape(4, 4, 8)[:, ::-1, (4 - np.arange(8)) % 8].ravel()


class Figure(NamedTuple):
    strength: float  # 1 is just convincing
    box: Floats  # x, y, width and height in the first one's unit square
    fit: Floats  # (3, 3), from there to the second's


NO_FIGURE = Figure(0.0, np.array([0.0, 0, 1, 1]), np.eye(3))


def keypoints_of(grey: Grey) -> np.ndarray:
    """At even contrast, so that a faint figure gets its share."""
    size = _size_of(grey)
    levels = cv2.resize(grey, size, interpolation=cv2.INTER_AREA).astype(np.float32)
    levels -= cv2.GaussianBlur(levels, (0, 0), SIDE / 16).astype(np.float32)
    even = (
        (128 + 45 * levels / np.sqrt(cv2.GaussianBlur(levels * levels, (0, 0), SIDE / 16) + 16))
        .clip(0, 255)
        .astype(np.uint8)
    )
    sift = cv2.SIFT.create(contrastThreshold=0.005, edgeThreshold=15)
    points = sorted({one.pt: one for one in sift.detect(even)}.values(), key=lambda one: -one.response)[:POINTS]
    for point in points:
        point.angle, point.size = 0, point.size * SUPPORT
    described = zip(points, sift.compute(even, points)[1], strict=True) if points else ()
    return np.array([(np.divide(one.pt, size), one.size, descriptor) for one, descriptor in described], KEYPOINT)


def directions(keypoints: np.ndarray) -> Floats:
    """(keypoints, 128) unit vectors."""
    roots = np.sqrt(keypoints["descriptor"], dtype=np.float32)
    return to_unit(roots - roots.mean(axis=1, keepdims=True))


def either_way(keypoints: np.ndarray) -> Floats:
    """The same for a reversed figure, as each is turned so that most of its gradients point one way."""
    vectors = directions(keypoints)
    is_turned = vectors[:, 0::8].sum(axis=1) < vectors[:, 4::8].sum(axis=1)
    return np.where(is_turned[:, None], vectors[:, _REVERSED], vectors)


def shared_figure(first: Grey, second: Grey, ours: np.ndarray, theirs: np.ndarray) -> Figure:
    if min(len(ours), len(theirs)) < MIN_INLIERS:
        return NO_FIGURE
    return max(
        (_figure(first, second, ours, theirs, mirrored) for mirrored in (False, True)), key=lambda one: one.strength
    )


def box_in(fit: Floats, box: Floats) -> Floats:
    """Where a box goes, within the unit square."""
    return bounds(np.clip(send(fit @ onto(*box), CORNERS), 0, 1))


def _figure(first: Grey, second: Grey, ours: np.ndarray, theirs: np.ndarray, mirrored: bool) -> Figure:
    likeness = directions(ours) @ directions(theirs)[:, _REVERSED if mirrored else slice(None)].T
    best = likeness.argmax(axis=1)
    mutual = np.flatnonzero(likeness.argmax(axis=0)[best] == np.arange(len(ours)))
    kept = mutual[np.argsort(-likeness[mutual, best[mutual]], kind="stable")[:MATCHES]]
    if len(kept) < MIN_INLIERS:
        return NO_FIGURE
    to_ours, to_theirs = (
        onto(0, 0, *_size_of(first)),
        onto(0, 0, *_size_of(second)) @ (MIRROR if mirrored else np.eye(3)),
    )
    starts, ends = send(to_ours, ours["place"][kept]), send(to_theirs, theirs["place"][best[kept]])
    similarity, fits = cv2.estimateAffinePartial2D(starts, ends, ransacReprojThreshold=TOLERANCE, maxIters=300)
    if similarity is None or fits.sum() < MIN_INLIERS:
        return NO_FIGURE
    turn = complex(*similarity[:, 0])
    if not 1 / MAX_ZOOM < abs(turn) < MAX_ZOOM or abs(np.angle(turn)) > MAX_TURN:
        return NO_FIGURE
    inliers = ours[kept[fits.ravel() > 0]]
    reach = np.median(inliers["size"]) * 2 / np.array(_size_of(first))
    box = bounds(np.vstack([inliers["place"] - reach, inliers["place"] + reach]).clip(0, 1))
    fit = np.linalg.inv(to_theirs) @ np.vstack([similarity, [0, 0, 1]]) @ to_ours
    if min(box[2:].prod(), box_in(fit, box)[2:].prod()) < MIN_AREA:
        return NO_FIGURE
    part = cut_out(first, onto(*box))
    other = cut_out(second, fit @ onto(*box), (part.shape[1], part.shape[0]))
    return Figure(max(overlay(line_work(part), line_work(other), np.eye(3)).agreement, 0) / FIGURE_LINES, box, fit)


def _size_of(grey: Grey) -> tuple[int, int]:
    width, height = (int(np.clip(side * SIDE / np.sqrt(grey.size), SIDE / 4, SIDE * 4)) for side in grey.shape[::-1])
    return width, height
