"""Tiles as labels, from a codebook fitted here: the collection's own has seen works that are held out."""

import numpy as np

from indexer.features.mpeg7 import DESCRIPTORS, fit_codebook, quantise
from indexer.store import Snapshot
from mappings.arrays import Floats, Integers, Mask

_DOWN = {1: [""], 2: ["top", "bottom"], 3: ["top", "middle", "bottom"], 4: ["top", "upper", "lower", "bottom"]}
_ACROSS = {
    1: [""],
    2: ["left", "right"],
    3: ["left", "centre", "right"],
    4: ["far left", "centre left", "centre right", "far right"],
}


def descriptors_of(snapshot: Snapshot) -> list[str]:
    """The descriptors whose tiles the collection has."""
    return [name for name in DESCRIPTORS if snapshot.settings.tiles and f"tiles-{name}" in snapshot.steps_by_array]


def tile_grid(snapshot: Snapshot) -> tuple[int, int]:
    """Rows and columns."""
    assert snapshot.settings.tiles is not None
    rows, columns = snapshot.settings.tiles
    return rows, columns


def tiles_of(snapshot: Snapshot, name: str, rows: Integers) -> Floats:
    """(works, tiles, dimensions), the tiles in reading order."""
    return snapshot.vectors(f"tiles-{name}", rows).astype(np.float32)


def label_tiles(name: str, vectors: Floats, learning: Mask) -> Integers:
    """(works, tiles) labels for (works, tiles, dimensions) vectors."""
    codebook = fit_codebook(name, vectors[learning].reshape(-1, vectors.shape[-1]))
    return quantise(name, vectors, codebook)


def tile_names(rows: int, columns: int) -> list[str]:
    if rows in _DOWN and columns in _ACROSS:
        return [" ".join(filter(None, (down, across, "tile"))) for down in _DOWN[rows] for across in _ACROSS[columns]]
    return [f"tile in row {row + 1}, column {column + 1}" for row, column in np.ndindex(rows, columns)]
