"""The six descriptors side by side, each in three forms.

Its *values* are compared by its own distance. Its *embedding* can be averaged and compared by Euclidean distance,
which is what codebooks need. Its *direction* can be compared by cosine, which is what the back ends offer.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from indexer.features.mpeg7 import (
    colour_layout,
    colour_structure,
    dominant_colour,
    edge_histogram,
    homogeneous_texture,
    scalable_colour,
)
from indexer.features.mpeg7.stacks import cut
from mappings.arrays import Floats, Pixels

WHOLE_AREA = 192 * 192  # pixels, whatever the size of the file, so that all are measured at one scale
TILE_AREA = 64 * 64  # about four pixels to each block of the edge histogram


def city_block(one: Floats, others: Floats) -> Floats:
    return np.asarray(np.abs(others - one).sum(axis=1))


@dataclass(frozen=True)
class Descriptor:
    measure: Callable[[Pixels], Floats]  # (pictures, height, width, 3) → (pictures, values)
    distance: Callable[[Floats, Floats], Floats]  # (values,) and (others, values) → (others,)
    embed: Callable[[Floats], Floats]  # (pictures, values) → (pictures, dimensions)
    dimensions: int
    lift: float  # about the length of an embedding

    def direction(self, values: Floats) -> Floats:
        """(dimensions + 1,). With a constant beside it, an embedding's length shows in its direction too."""
        return np.append(self.embed(values[None])[0], [self.lift])


KINDS = {
    "scalable-colour": Descriptor(scalable_colour.measure, city_block, np.asarray, 64, 0.5),
    "colour-layout": Descriptor(colour_layout.measure, colour_layout.distance, colour_layout.embed, 12, 1),
    "colour-structure": Descriptor(colour_structure.measure, city_block, np.sqrt, 64, 1),
    "dominant-colour": Descriptor(dominant_colour.measure, dominant_colour.distance, dominant_colour.embed, 65, 0.5),
    "edge-histogram": Descriptor(edge_histogram.measure, edge_histogram.distance, np.sqrt, 80, 2),
    "homogeneous-texture": Descriptor(
        homogeneous_texture.measure, homogeneous_texture.distance, homogeneous_texture.embed, 62, 6
    ),
}


def describe_whole(pixels: Pixels) -> dict[str, Floats]:
    """By descriptor, its values."""
    stack = cut(pixels, 1, 1, WHOLE_AREA)
    return {name: kind.measure(stack)[0].astype(np.float32) for name, kind in KINDS.items()}


def describe_tiles(pixels: Pixels, rows: int, columns: int) -> dict[str, Floats]:
    """By descriptor, the tiles' embeddings row by row: (rows × columns, dimensions), in half precision."""
    stack = cut(pixels, rows, columns, TILE_AREA)
    return {name: kind.embed(kind.measure(stack)).astype(np.float16) for name, kind in KINDS.items()}
