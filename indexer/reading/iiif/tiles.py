"""Some level 0 services hold nothing but tiles. The picture is then pieced together from one layer of their pyramid."""

import math
from collections.abc import Callable
from itertools import product

import numpy as np

from indexer.errors import PictureError
from indexer.reading.iiif import FetchError
from indexer.reading.iiif.values import Node, count_of, listed, nodes
from indexer.reading.pictures import jpeg_of, read_picture

MAX_TILES = 200
MAX_PIXELS = 50_000_000
_QUALITY = 92  # of JPEG: these pixels have been compressed once already


def stitched(info: Node, side: int, fetch: Callable[[str, int, int], bytes]) -> bytes:
    """A JPEG from the smallest layer that reaches `side`. `fetch(region, width, height)` gives a tile."""
    width, height = count_of(info.get("width")), count_of(info.get("height"))
    tiling = next(iter(nodes(info.get("tiles"))), {})
    across, factors = count_of(tiling.get("width")), [*filter(None, map(count_of, listed(tiling.get("scaleFactors"))))]
    down = count_of(tiling.get("height")) or across
    if not (width and height and across and factors):
        raise FetchError("its image service offers no tiles")
    factor = max((one for one in factors if max(width, height) >= side * one), default=min(factors))
    columns, rows = math.ceil(width / factor), math.ceil(height / factor)
    if columns * rows > MAX_PIXELS or math.ceil(columns / across) * math.ceil(rows / down) > MAX_TILES:
        raise FetchError("its image service offers only a layer of too many tiles")
    pixels = np.zeros((rows, columns, 3), np.uint8)
    for top, left in product(range(0, rows, down), range(0, columns, across)):
        place, x, y = pixels[top : top + down, left : left + across], left * factor, top * factor
        region = f"{x},{y},{min(across * factor, width - x)},{min(down * factor, height - y)}"
        content = fetch("full" if place.shape == pixels.shape else region, place.shape[1], place.shape[0])
        try:
            tile = read_picture(content, max(place.shape[:2])).pixels[: place.shape[0], : place.shape[1]]
        except PictureError as error:
            raise FetchError(f"a tile cannot be read: {error}") from error
        # Servers round the size of an edge tile either way.
        place[:] = np.pad(tile, [(0, want - has) for want, has in zip(place.shape, tile.shape, strict=True)], "edge")
    return jpeg_of(pixels, side, _QUALITY)
