"""Describing a picture that is not in the collection, with the collection's own models."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from indexer.errors import PictureError
from indexer.pipeline.files import digest_of
from indexer.pipeline.steps import STEPS
from indexer.reading.pictures import Picture, read_picture
from indexer.store import derived
from indexer.store.database import Arrays
from indexer.store.snapshot import Snapshot
from indexer.store.verdicts import Region

WORKING_SIDE = 512


def read_named(source: Path | bytes, longest: int = WORKING_SIDE, region: Region | None = None) -> Picture:
    """A picture that the user gave, with an error that says which."""
    try:
        return read_picture(source, longest, region)
    except PictureError as error:
        raise PictureError(f"{source if isinstance(source, Path) else 'The picture'}: {error}") from error


def read_work(snapshot: Snapshot, row: int, longest: int = WORKING_SIDE, region: Region | None = None) -> Picture:
    """From the work's file if that is still what was indexed, else from its thumbnail. Sizes are the file's."""
    work = snapshot.work(row)
    digest = snapshot.db.value("SELECT digest FROM works WHERE row = ?", row)
    indexed = snapshot.db.run("SELECT size, modified FROM files WHERE path = ? AND digest = ?", work.file, digest)
    with suppress(OSError, PictureError):
        found = os.stat(work.file)
        if indexed.fetchone() == (found.st_size, found.st_mtime_ns) or digest_of(work.file) == digest:
            return read_picture(Path(work.file), longest, region)
    pixels = read_picture(derived.thumbnail(snapshot.db, digest), longest).pixels
    if region:
        x, y, width, height = (int(length * pixels.shape[1] / work.width) for length in region)
        pixels = pixels[min(y, len(pixels) - 1) :, min(x, pixels.shape[1] - 1) :][: height or 1, : width or 1].copy()
    return Picture(pixels, work.width, work.height)


def describe_example(snapshot: Snapshot, source: Path | bytes, steps: Iterable[str]) -> Arrays:
    picture = read_named(source)
    found: Arrays = {}
    for name in steps:
        measured = STEPS[name].measure(picture, snapshot.settings)
        found |= STEPS[name].encode(measured, derived.model_of(snapshot.db, name)).arrays
    return found
