"""Dense correspondence between two grids of patches: mutual nearest neighbours, and the affine map that most obey."""

from functools import cache
from typing import NamedTuple

import numpy as np

from mappings.arrays import Floats, Integers, Vectors
from mappings.vectors import to_unit

TOLERANCE = 1.0  # in cells of the second picture


class Correspondence(NamedTuple):
    """Unit coordinates run from (0, 0), a picture's top left corner, to (1, 1); cells are numbered row by row."""

    score: float  # 0 to 1
    transform: Floats  # (3, 3), from the query's unit (x, y, 1) to the other picture's
    query_cells: Integers  # (inliers,)
    cells: Integers  # (inliers,)


@cache
def centres(rows: int, columns: int) -> Floats:
    """(rows * columns, 2): the unit (x, y) of each cell."""
    down, across = np.mgrid[:rows, :columns].reshape(2, -1)
    return np.stack([(across + 0.5) / columns, (down + 0.5) / rows], axis=1).astype(np.float32)


def correspond(query_patches: Vectors, patches: Vectors) -> Correspondence:
    """Both are (rows, columns, dimensions), and their grids may differ. Reflections are not looked for."""
    import cv2

    ours, theirs = (to_unit(one).reshape(-1, one.shape[-1]) for one in (query_patches, patches))
    likeness = ours @ theirs.T
    best = likeness.argmax(axis=1)
    mutual = np.flatnonzero(likeness[np.arange(len(ours)), best] >= likeness.max(axis=0)[best])
    nothing = Correspondence(0.0, np.eye(3), mutual[:0], mutual[:0])
    if len(mutual) < 4 or not likeness.any():
        return nothing
    start, end = centres(*query_patches.shape[:2])[mutual], centres(*patches.shape[:2])[best[mutual]]
    affine, fits = cv2.estimateAffine2D(start, end, ransacReprojThreshold=TOLERANCE / len(patches), maxIters=100)
    if affine is None or not np.linalg.det(affine[:, :2]) > 0:
        return nothing
    kept = mutual[fits.ravel() > 0]
    score = likeness[kept, best[kept]].sum() / min(likeness.shape)
    return Correspondence(float(np.clip(score, 0, 1)), np.vstack([affine, [0, 0, 1]]), kept, best[kept])
