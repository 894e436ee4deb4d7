"""The query as the network sees it: whole or in part, mirrored or set straight, on a coarse grid or a fine one."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from indexer.errors import QueryError
from indexer.features.networks import DINO
from indexer.features.patches import OWN_MEAN, project
from indexer.features.pooling import structure_blocks
from indexer.matching.geometry import MIRROR, cut_out, onto
from indexer.matching.tiles import unglaze
from indexer.reading.pictures import Picture
from indexer.reading.pictures.frames import Box, plan_frame
from indexer.store import Snapshot
from mappings.arrays import Floats, Vectors
from mappings.vectors import to_bytes

Region = Box
Reader = Callable[[Region], Picture]
_MAX_GRID = 2.0  # the most by which a grid's side may differ from a square one's


class View(NamedTuple):
    frame: Floats  # (3, 3), from the view's unit square to the query's
    patches: Vectors  # (rows, columns, dimensions)
    aspect: float  # width / height
    unglazed: bool
    composition: Vectors


def with_reversed(view: View) -> list[View]:
    """Nearly what the network would make of its mirror image, at no cost."""
    return [view, view._replace(frame=view.frame @ MIRROR, patches=view.patches[:, ::-1])]


class Subject:
    """The picture, or the region of it, whose sources are wanted."""

    def __init__(self, snapshot: Snapshot, query: Picture | int, region: Region | None, read: Reader | None) -> None:
        if "motifs" not in snapshot.spaces:
            raise QueryError("Finding sources needs the networks' vectors. `printroom index --models` makes them.")
        self.row = None if isinstance(query, Picture) else query
        self.model = snapshot.derived.model("structure")
        self._model_folder = snapshot.settings.model_path
        picture = query if isinstance(query, Picture) else snapshot.picture(query).read()
        box = plan_frame((picture.width, picture.height), 1, 1, region).box
        self.to_pixels = onto(*box)  # from the unit square to the full-size picture
        if region and not isinstance(query, Picture):
            picture = snapshot.picture(query).read(region=box)
        elif region:
            picture = read(box) if read else _cropped(picture, box)
        self.pixels = picture.pixels

    def view(self, frame: Floats, side: int, unglazed: bool = False) -> View:
        """About `side` by `side` patches. Works are squashed to a square, so the grid goes halfway to one."""
        pixels = cut_out(self.pixels, frame)
        aspect = pixels.shape[1] / pixels.shape[0]
        stretch = np.clip(aspect**0.25, 1 / _MAX_GRID, _MAX_GRID)
        grid = round(side / stretch), round(side * stretch)
        embedding = DINO.embed_image(unglaze(pixels) if unglazed else pixels, self._model_folder, grid)
        patches = project(embedding.patches, self.model, 1 if unglazed else OWN_MEAN)
        return View(frame, patches, aspect, unglazed, to_bytes(structure_blocks(embedding)["composition"]))

    def both_ways(self, frame: Floats, side: int, unglazed: bool = False) -> list[View]:
        return [self.view(frame, side, unglazed), self.view(frame @ MIRROR, side, unglazed)]


def _cropped(picture: Picture, box: Region) -> Picture:
    frame = np.linalg.inv(onto(0, 0, picture.width, picture.height)) @ onto(*box)
    return Picture(cut_out(picture.pixels, frame), picture.width, picture.height)
