"""DINOv2's patches, reduced to what two hands' versions of one composition share, and summarised for shortlists.

A picture's mean patch holds its medium and tone, so it is taken away. So are the directions that tell only where in
the frame a patch lies: they would make any two pictures correspond. What remains is reduced by PCA.
"""

from collections.abc import Sequence

import numpy as np

from mappings.arrays import Floats, Vectors
from mappings.vectors import to_bytes, to_unit

Arrays = dict[str, np.ndarray]

GRID = 16  # patches along each side of an indexed picture
DIMENSIONS = 96
LAYOUT_GRID = 4
POSITIONAL = 8  # directions that are dropped
WHITENING = 0.25  # axes are divided by this power of their variance


def fit_projection(samples: Sequence[Floats]) -> Arrays:
    """The model for `project`, from some pictures' patches, each (GRID, GRID, 384)."""
    width = samples[0].shape[-1]
    scatter = np.zeros((width, width))
    for patches in samples:
        centred = _centred(patches).reshape(-1, width)
        scatter += centred.T @ centred
    variances, axes = np.linalg.eigh(scatter)
    variances, axes = variances[::-1][:DIMENSIONS], axes[:, ::-1][:, :DIMENSIONS]
    return {"axes": (axes / np.maximum(variances, 1e-3 * variances[0] + 1e-9) ** WHITENING).astype(np.float32)}


def project(patches: Floats, model: Arrays) -> Vectors:
    """(rows, columns, DIMENSIONS), from DINOv2's (rows, columns, 384)."""
    return to_bytes(_centred(patches) @ model["axes"])


def layout_of(patches: Vectors) -> Vectors:
    """What lies where: projected (GRID, GRID, DIMENSIONS) patches, pooled on a coarse grid."""
    side = GRID // LAYOUT_GRID
    cells = to_unit(patches).reshape(LAYOUT_GRID, side, LAYOUT_GRID, side, -1).mean(axis=(1, 3))
    return to_bytes(to_unit(cells).ravel())


def _centred(patches: Floats) -> Floats:
    single = patches.astype(np.float32)
    centred: Floats = single - single.mean(axis=(0, 1))
    return centred
