"""DINOv2, whose patches tell how a picture is laid out."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from indexer.features.networks.network import Embedding, Grid, Network
from indexer.features.networks.sessions import CPU, graph_files, run
from mappings.arrays import Floats


class Dino(Network):
    PATCH_SIDE, RESAMPLING, MEAN, DEVIATION = 14, "BICUBIC", (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)

    @property
    def files(self) -> list[str]:
        return graph_files(*(one.graph for one in self.forms), f"{self.name}-positions-1")

    def _embed_batch(self, patches: Floats, folder: Path | None, grid: Grid) -> list[Embedding]:
        """The vector is the class token. Any grid will do."""
        (batch,) = run(self.graph, folder, self.device, patches=patches, positions=_positions(self, folder, grid))
        return [Embedding(tokens[0].copy(), tokens[1:].reshape(*grid, -1)) for tokens in batch]


@lru_cache(maxsize=32)
def _positions(network: Dino, folder: Path | None, grid: Grid) -> Floats:
    return run(f"{network.name}-positions-1", folder, CPU, grid=np.array(grid, np.int64))[0]
