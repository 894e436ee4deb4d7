"""What every network offers: one vector for a whole picture, and one for each patch of a grid laid over it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np

from indexer.features.networks.originals import Original
from mappings.arrays import Floats, Pixels

_NO_REGIONS = np.zeros((0, 0), np.float32)
Grid = tuple[int, int]  # rows and columns of patches


class Embedding(NamedTuple):
    vector: Floats  # (width,), not of unit length
    patches: Floats  # (rows, columns, width), after the last norm
    regions: Floats = _NO_REGIONS  # (regions, width): one for each of `mappings.regions`, if the network has them


@dataclass(frozen=True, kw_only=True)
class Network(ABC):
    # How the publisher prepares a picture.
    PATCH_SIDE: ClassVar[int]
    RESAMPLING: ClassVar[str]
    MEAN: ClassVar[tuple[float, float, float]]
    DEVIATION: ClassVar[tuple[float, float, float]]

    name: str  # begins the names of its converted files
    weights: Original
    depth: int
    width: int
    grid: Grid
    device: str = "CPUExecutionProvider"  # as ONNX Runtime names it

    @property
    def originals(self) -> list[Original]:
        return [self.weights]

    @property
    @abstractmethod
    def files(self) -> list[str]:
        """What `prepare` leaves in the model folder. A change in how one is made needs a new number in its name."""

    @abstractmethod
    def embed_image(self, pixels: Pixels, folder: Path | None = None) -> Embedding:
        """The whole picture is squashed to the grid, never cropped. `folder` is the model folder."""

    def _patches(self, pixels: Pixels, grid: Grid) -> Floats:
        """Normalised, row by row: (1, rows * columns, side * side * 3)."""
        from PIL import Image

        (rows, columns), side = grid, self.PATCH_SIDE
        image = Image.fromarray(pixels).resize((columns * side, rows * side), Image.Resampling[self.RESAMPLING])
        patches = np.asarray(image).reshape(rows, side, columns, side, 3).swapaxes(1, 2).reshape(1, rows * columns, -1)
        mean, deviation = np.tile(np.array([self.MEAN, self.DEVIATION], np.float32) * 255, side * side)
        normalised: Floats = (patches - mean) / deviation
        return normalised
