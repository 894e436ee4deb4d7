"""DINOv2, whose patches tell how a picture is laid out."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from indexer.features.networks.network import Embedding, Grid, Network
from indexer.features.networks.sessions import graph_files, run
from mappings.arrays import Floats, Pixels


class Dino(Network):
    PATCH_SIDE, RESAMPLING, MEAN, DEVIATION = 14, "BICUBIC", (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)

    @property
    def files(self) -> list[str]:
        return graph_files(f"{self.name}-1", f"{self.name}-positions-1")

    def embed_image(self, pixels: Pixels, folder: Path | None = None, grid: Grid | None = None) -> Embedding:
        """The vector is the class token. Any grid will do."""
        grid = grid or self.grid
        positions = _positions(self, folder, grid)
        (tokens,) = run(f"{self.name}-1", folder, self.device, patches=self._patches(pixels, grid), positions=positions)
        return Embedding(tokens[0, 0].copy(), tokens[0, 1:].reshape(*grid, -1))


@lru_cache(maxsize=32)
def _positions(network: Dino, folder: Path | None, grid: Grid) -> Floats:
    return run(f"{network.name}-positions-1", folder, network.device, grid=np.array(grid, np.int64))[0]
