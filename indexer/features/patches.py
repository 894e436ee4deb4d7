"""DINOv2's patches, reduced to what two hands' versions of one composition share, and summarised for shortlists.

A picture's mean patch holds its medium and tone as well as its subject, so part of it is taken away. So are the
directions that tell only where in the frame a patch lies: they would make any two pictures correspond. What remains
is whitened by PCA. The constants are ours; docs/methods/sources.md says how they were chosen.
"""

from collections.abc import Sequence

import numpy as np

from mappings.arrays import Arrays, Floats, Vectors
from mappings.vectors import to_bytes, to_unit

Window = tuple[float, float, float, float]  # left, top, right, bottom, as shares of a picture's sides
WHOLE: Window = (0, 0, 1, 1)

DIMENSIONS = 96
LAYOUT_GRID = 4
LAYOUT_DIMENSIONS = 64  # the leading ones
MOTIFS = 32
OWN_MEAN = 0.5  # the share of a picture's own mean in what is taken away; the rest is the collection's
_POSITIONAL = 16  # directions dropped, once there are enough pictures to tell place from content
_MIN_VARIANCE = 1e-3  # of the largest: whitening must not blow up noise
_LAYOUT_BLUR = 0.45  # in cells of the layout, so that a shifted copy still looks alike
_MOTIF_SHARPNESS = 15
_MOTIF_ROUNDS = 12
_TINY = 1e-6


def fit_projection(samples: Sequence[Floats]) -> Arrays:
    """The model for `project` and `motifs_of`, from some pictures' patches, each (rows, columns, 384)."""
    mean = np.mean([patches.mean(axis=(0, 1), dtype=np.float32) for patches in samples], axis=0)
    scatter, by_place = np.zeros((len(mean), len(mean))), np.zeros(samples[0].shape).reshape(-1, len(mean))
    for patches in samples:
        centred = _centred(patches, mean, OWN_MEAN).reshape(by_place.shape)
        scatter += centred.T @ centred
        by_place += centred
    positional = np.linalg.svd(by_place, full_matrices=False)[2][: min(_POSITIONAL, len(samples) // 2)]
    placeless = np.eye(len(mean)) - positional.T @ positional
    variances, axes = (part[..., : -DIMENSIONS - 1 : -1] for part in np.linalg.eigh(placeless @ scatter @ placeless))
    axes /= np.sqrt(np.maximum(variances / max(variances[0], _TINY), _MIN_VARIANCE))
    model = {"mean": mean, "axes": axes.astype(np.float32)}
    points = to_unit(np.stack([project(patches[::2, ::2], model) for patches in samples])).reshape(-1, DIMENSIONS)
    return {**model, "motifs": _cluster(points)}


def project(patches: Floats, model: Arrays, own_mean: float = OWN_MEAN) -> Vectors:
    """(rows, columns, DIMENSIONS), from DINOv2's (rows, columns, 384). An `own_mean` of 1 suits a foreign medium."""
    return to_bytes(_centred(patches, model["mean"], own_mean) @ model["axes"])


def grid_vector(patches: Vectors, window: Window = WHOLE) -> Vectors:
    """What lies where: projected patches pooled on a coarse grid, as if they filled `window` of an empty picture.

    A window that reaches beyond the picture leaves out the patches that fall outside.
    """
    left, top, right, bottom = window
    down, across = _pooling(patches.shape[0], top, bottom), _pooling(patches.shape[1], left, right)
    cells = across @ np.tensordot(down, to_unit(patches[..., :LAYOUT_DIMENSIONS]), 1)
    filled = np.outer(down.sum(axis=1), across.sum(axis=1))
    return to_bytes((to_unit(cells) * filled[..., None]).ravel())


def motifs_of(patches: Vectors, model: Arrays) -> Vectors:
    """What is there, wherever it lies: for each of the collection's motifs, how these patches differ from it (VLAD)."""
    points, centres = to_unit(patches).reshape(-1, DIMENSIONS), model["motifs"]
    shares = np.exp(_MOTIF_SHARPNESS * (points @ to_unit(centres).T))
    shares /= shares.sum(axis=1, keepdims=True)
    residuals = shares.T @ points - shares.sum(axis=0)[:, None] * centres
    return to_bytes((residuals / np.sqrt(np.linalg.norm(residuals, axis=1, keepdims=True) + _TINY)).ravel())


def _centred(patches: Floats, mean: Floats, own_mean: float) -> Floats:
    single = patches.astype(np.float32)
    centred: Floats = single - (own_mean * single.mean(axis=(0, 1)) + (1 - own_mean) * mean)
    return centred


def _pooling(count: int, start: float, end: float) -> Floats:
    """(LAYOUT_GRID, count): the weight of each of a line of patches in each cell."""
    places = start + (end - start) * (np.arange(count) + 0.5) / count
    distances = places * LAYOUT_GRID - (np.arange(LAYOUT_GRID)[:, None] + 0.5)
    weights: Floats = np.exp(-0.5 * (distances / _LAYOUT_BLUR) ** 2) * ((places > 0) & (places < 1))
    return weights


def _cluster(points: Floats) -> Floats:
    """(MOTIFS, DIMENSIONS) means, by spherical k-means. A blank page's patches may leave some empty."""
    centres = points[np.random.default_rng(0).choice(len(points), MOTIFS, replace=False)]
    for _ in range(_MOTIF_ROUNDS):
        members = np.eye(MOTIFS, dtype=np.float32)[(points @ to_unit(centres).T).argmax(axis=1)]
        centres = members.T @ points / np.maximum(members.sum(axis=0), 1)[:, None]
    return centres
