"""Whether a picture is bare paper, give or take stains, a stamp, or what shows through from the other side."""

import cv2
import numpy as np

from mappings.arrays import Pixels

SIDE = 256
MARGIN = 0.08  # of each side, where the sheet's edge and the scanner's bed may lie
INK = 0.8  # of the paper's brightness nearby
MAX_INK = 0.004  # of the area
FAINT, MAX_FAINT = 0.95, 0.02  # the same for pencil and silverpoint
MIN_BRIGHTNESS, MAX_CHROMA, MAX_SPREAD = 130, 80, 45  # in levels: a plain painting is darker, stronger or more varied


def is_blank(pixels: Pixels) -> bool:
    edge = round(MARGIN * SIDE)
    small = cv2.resize(pixels, (SIDE, SIDE), interpolation=cv2.INTER_AREA)[edge:-edge, edge:-edge]
    low, usual, high = np.percentile(small[::4, ::4].reshape(-1, 3), (2, 50, 98), axis=0)
    is_paper = usual.mean() > MIN_BRIGHTNESS and np.ptp(usual) < MAX_CHROMA and usual[2] < usual[0] + 20
    if not is_paper or (high - low).max() > MAX_SPREAD:
        return False
    grey = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)
    relative = grey / np.maximum(cv2.medianBlur(grey, 21), 1)
    return bool((relative < INK).mean() < MAX_INK and (relative < FAINT).mean() < MAX_FAINT)
