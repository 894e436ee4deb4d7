"""What every network offers: one vector for a whole picture, and one for each patch of a grid laid over it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, NamedTuple, Self

import numpy as np

from indexer.features.networks.originals import Original
from indexer.features.networks.sessions import CPU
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
    device: str = CPU  # that sees the pictures, as ONNX Runtime names it
    half: bool = False  # in half precision and batches, instead of 8 bits

    @property
    def graph(self) -> str:
        """The name of the one that sees pictures."""
        return f"{self.name}-pictures-{'half-' * self.half}3"

    @property
    def forms(self) -> list[Self]:
        """In 8 bits first: that serves searches, and checks the other."""
        return [replace(self, device=CPU, half=False), *[self] * self.half]

    @property
    def originals(self) -> list[Original]:
        return [self.weights]

    @property
    @abstractmethod
    def files(self) -> list[str]:
        """What `prepare` leaves in the model folder. A change in how one is made needs a new number in its name."""

    @abstractmethod
    def _embed_batch(self, patches: Floats, folder: Path | None, grid: Grid) -> list[Embedding]: ...

    def embed_image(self, pixels: Pixels, folder: Path | None = None, grid: Grid | None = None) -> Embedding:
        """The whole picture is squashed to the grid, never cropped. `folder` is the model folder."""
        return self.embed_images([pixels], folder, grid)[0]

    def embed_images(
        self, pictures: Sequence[Pixels], folder: Path | None = None, grid: Grid | None = None
    ) -> list[Embedding]:
        grid = grid or self.grid
        batches = [self._patches(pixels, grid) for pixels in pictures]
        if self.half and batches:
            batches = [np.concatenate(batches)]
        return [one for batch in batches for one in self._embed_batch(batch, folder, grid)]

    def _patches(self, pixels: Pixels, grid: Grid) -> Floats:
        """Normalised, row by row: (1, rows * columns, side * side * 3)."""
        from PIL import Image

        (rows, columns), side = grid, self.PATCH_SIDE
        image = Image.fromarray(pixels).resize((columns * side, rows * side), Image.Resampling[self.RESAMPLING])
        patches = np.asarray(image).reshape(rows, side, columns, side, 3).swapaxes(1, 2).reshape(1, rows * columns, -1)
        mean, deviation = np.tile(np.array([self.MEAN, self.DEVIATION], np.float32) * 255, side * side)
        normalised: Floats = (patches - mean) / deviation
        return normalised
