"""What the networks see in a picture: one vector for the whole, and one for each patch of a grid laid over it.

The whole picture is squashed to the grid, never cropped. Filters, means and deviations are each publisher's own.
"""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from indexer.features.networks.folder import Converted
from indexer.features.networks.sessions import run
from mappings.arrays import Floats, Pixels

SUBJECT_GRID = (14, 14)


class Seen(NamedTuple):
    vector: Floats  # (dimensions,) float32, not of unit length
    patches: Floats  # (rows, columns, dimensions) float32, after the last norm


class _Preparation(NamedTuple):
    patch_side: int
    resampling: str
    mean: tuple[float, float, float]
    deviation: tuple[float, float, float]

    def cut(self, pixels: Pixels, grid: tuple[int, int]) -> Floats:
        """Normalised patches, row by row: (1, rows * columns, side * side * 3)."""
        from PIL import Image

        (rows, columns), side = grid, self.patch_side
        image = Image.fromarray(pixels).resize((columns * side, rows * side), Image.Resampling[self.resampling])
        patches = np.asarray(image).reshape(rows, side, columns, side, 3).swapaxes(1, 2).reshape(1, rows * columns, -1)
        mean, deviation = np.tile(np.array([self.mean, self.deviation], np.float32) * 255, side * side)
        normalised: Floats = (patches - mean) / deviation
        return normalised


_SIGLIP = _Preparation(16, "BILINEAR", (0.5, 0.5, 0.5), (0.5, 0.5, 0.5))
_DINO = _Preparation(14, "BICUBIC", (0.485, 0.456, 0.406), (0.229, 0.224, 0.225))


def see_subject(pixels: Pixels, folder: Path | None = None) -> Seen:
    """SigLIP 2: the pooled vector (768,), which is comparable with `read_texts`, and patches (14, 14, 768)."""
    pooled, tokens = run(Converted.SUBJECT, folder, patches=_SIGLIP.cut(pixels, SUBJECT_GRID))
    return Seen(pooled[0, 0], tokens.reshape(*SUBJECT_GRID, -1))


def see_structure(pixels: Pixels, folder: Path | None = None, grid: tuple[int, int] = (16, 16)) -> Seen:
    """DINOv2: the class token (384,) and patches (rows, columns, 384), for a grid of (rows, columns)."""
    (tokens,) = run(Converted.STRUCTURE, folder, patches=_DINO.cut(pixels, grid), positions=_positions(folder, *grid))
    return Seen(tokens[0, 0].copy(), tokens[0, 1:].reshape(*grid, -1))


@lru_cache(maxsize=32)
def _positions(folder: Path | None, rows: int, columns: int) -> Floats:
    return run(Converted.POSITIONS, folder, grid=np.array([rows, columns], np.int64))[0]
