"""Making a photograph of tiles look more like a print. Left alone, the network sees mostly blue, and a grid."""

import numpy as np

from mappings.arrays import Pixels

# For pictures of up to 512 pixels a side.
_JOINT_WIDTH = 5  # dark lines narrower than this,
_JOINT_RUN = 9  # that run level or upright for this long,
_JOINT_DEPTH = 8  # and are this many grey levels deep, are taken for joints


def unglaze(pixels: Pixels) -> Pixels:
    """Grey, at full contrast, with thin straight dark lines filled in from either side."""
    import cv2

    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    darkest, lightest = np.percentile(grey, (1, 99))
    grey = np.clip((grey - darkest) * (255 / max(lightest - darkest, 1)), 0, 255).round().astype(np.uint8)
    across, along = np.ones((_JOINT_WIDTH, 1), np.uint8), np.ones((1, _JOINT_RUN), np.uint8)
    mended = grey
    for narrow, long in ((across, along), (across.T, along.T)):
        filled = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, narrow)
        joints = cv2.morphologyEx((filled - grey > _JOINT_DEPTH).astype(np.uint8), cv2.MORPH_OPEN, long)
        mended = np.where(cv2.dilate(joints, np.ones((2, 2), np.uint8)), np.maximum(mended, filled), mended)
    return np.dstack([mended] * 3).astype(np.uint8)
