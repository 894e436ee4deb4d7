"""Describing the colour of pictures that belong to no collection."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from indexer.errors import PictureError
from indexer.pipeline.workers import Workers
from indexer.reading.pictures import read_named
from indexer.reading.pictures.folders import find_pictures

_WORTH_PROCESSES = 60  # fewer pictures are done before workers could start


def colours_of(pictures: Iterable[str | os.PathLike[str]]) -> Iterator[tuple[Path, dict[str, Any] | PictureError]]:
    """Each picture, or each one in a folder, with its colour attributes or the reason that it has none."""
    paths = []
    for given in (Path(os.path.abspath(picture)) for picture in pictures):
        paths += sorted(map(Path, find_pictures(given).files)) if given.is_dir() else [given]
    if len(paths) < _WORTH_PROCESSES:
        yield from zip(paths, map(_describe, paths), strict=True)
        return
    with Workers() as workers:
        for path, outcome in workers.map(_describe, paths):
            yield path, outcome or PictureError(f"{path}: it crashed the decoder. Save the picture again.")


def _describe(path: Path) -> dict[str, Any] | PictureError:
    from indexer.features.colour import describe_colour

    try:
        return dict(describe_colour(read_named(path).pixels).attributes)
    except PictureError as error:
        return error
