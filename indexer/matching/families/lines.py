"""Whether two pictures show the very same lines, as two impressions of one plate do and a recut copy does not.

One picture is laid over the other by following small windows from a rough alignment. Both are reduced to their line
work, which inking, paper and lighting change little, and the two are correlated.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from mappings.arrays import Floats

type Grey = NDArray[np.uint8]

SIDE = 128  # pixels; the geometric mean of width and height, at which pictures are compared
LINE_BLURS = (0.7, 2.0)  # pixels; line work is the difference of these two Gaussian blurs
RULE_LENGTH = 31  # pixels; level and upright lines this long are dropped: frames, staves and rows of type all have them
WINDOWS = 6  # along each side
WINDOW_SIDE = 17
SLACK = 1.5  # pixels by which a window may stray from the common transform, as paper shrinks unevenly
_FAINTEST = 2.0  # grey levels; contrast below this is noise, and is not amplified
MID_GREY = 128
_GAIN = 48  # grey levels that lines of ordinary contrast are given
_BLANK = _GAIN / 4  # line work weaker than this correlates with nothing
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.05)


class Overlay(NamedTuple):
    agreement: float = 0.0  # the correlation where both pictures lie, or in the middle if that is lower
    cover: float = 0.0  # the share of a picture's line work that the other lies over, whichever is less


def line_work(grey: Grey) -> Grey:
    """The lines of a (height, width) picture, at even contrast around mid-grey and about SIDE pixels square."""
    scale = SIDE / np.sqrt(grey.size)
    width, height = (int(np.clip(side * scale, SIDE / 4, SIDE * 4)) for side in grey.shape[::-1])
    small = cv2.resize(grey, (width, height), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    fine, coarse = (cv2.GaussianBlur(small.astype(np.float32), (0, 0), blur) for blur in LINE_BLURS)
    lines = fine - coarse
    for along in ((RULE_LENGTH, 1), (1, RULE_LENGTH)):
        np.subtract(lines, cv2.blur(lines, along), out=lines)
    contrast = np.sqrt(
        cv2.blur(lines * lines, (WINDOW_SIDE, WINDOW_SIDE)).clip(0) + np.mean(lines * lines) / 4 + _FAINTEST**2
    )
    return np.asarray((MID_GREY + _GAIN * lines / contrast).clip(0, 255), np.uint8)


def overlay(first: Grey, second: Grey, rough: Floats) -> Overlay:
    """How two pictures' line work agrees, once aligned. The middle counts apart, as a shared border proves nothing.

    `rough` is a (3, 3) map from the first to the second, in shares of each one's width and height.
    """
    height, width = first.shape
    to_second = np.diag([*second.shape[::-1], 1]) @ rough / [width, height, 1]
    steps = (np.arange(WINDOWS) + 0.75) / (WINDOWS + 0.5)
    starts = np.array([(across * width, down * height) for down in steps for across in steps], np.float32)
    laid = _laid_over(second, to_second, first)
    ends, followed, _ = cv2.calcOpticalFlowPyrLK(
        first, laid, starts, starts.copy(), winSize=(WINDOW_SIDE, WINDOW_SIDE), maxLevel=1, criteria=_STOP
    )
    kept = followed.ravel() > 0
    if kept.sum() < WINDOWS:
        return Overlay()
    correction, _ = cv2.findHomography(starts[kept], ends[kept], cv2.USAC_FAST, SLACK, maxIters=40)
    if correction is None:
        return Overlay()
    to_second = to_second @ correction
    ours, theirs = _signed(first), _signed(_laid_over(second, to_second, first))
    under, over = _inside(first, to_second, second), _inside(second, np.asarray(cv2.invert(to_second)[1]), first)
    middle = np.s_[height // 5 : -height // 5, width // 5 : -width // 5]
    shared = ours * under
    return Overlay(
        min(_correlation(shared, theirs), _correlation(shared[middle], theirs[middle])),
        min(_share(ours, under), _share(_signed(second), over)),
    )


def _signed(lines: Grey) -> Floats:
    return lines.astype(np.float32) - MID_GREY


def _correlation(one: Floats, other: Floats) -> float:
    one, other, least = one.ravel(), other.ravel(), one.size * _BLANK**2
    return float(one @ other / np.sqrt(max(float(one @ one), least) * max(float(other @ other), least)))


def _share(lines: Floats, inside: Grey) -> float:
    return float(np.vdot(lines, lines * inside) / max(np.vdot(lines, lines), 1))


def _inside(ground: Grey, to_picture: Floats, picture: Grey) -> Grey:
    """1 at those of the ground's pixels that the picture lies over, else 0."""
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpPerspective(np.ones_like(picture), to_picture, ground.shape[::-1], flags=flags))


def _laid_over(picture: Grey, to_picture: Floats, ground: Grey) -> Grey:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpPerspective(picture, to_picture, ground.shape[::-1], None, flags, borderValue=MID_GREY))
