"""Describing a picture that is not in the collection, with the collection's own models."""

from collections.abc import Iterable
from pathlib import Path

from indexer.errors import PictureError
from indexer.pipeline.steps import STEPS
from indexer.reading.pictures import Picture, read_picture
from indexer.store import derived
from indexer.store.database import Arrays
from indexer.store.published import Published


def read_named(source: Path | bytes) -> Picture:
    """A picture that the user gave, with an error that says which."""
    try:
        return read_picture(source)
    except PictureError as error:
        raise PictureError(f"{source if isinstance(source, Path) else 'The picture'}: {error}") from error


def describe_example(published: Published, source: Path | bytes, steps: Iterable[str]) -> Arrays:
    picture = read_named(source)
    found: Arrays = {}
    for name in steps:
        measured = STEPS[name].measure(picture, published.settings)
        found |= STEPS[name].encode(measured, derived.model_of(published.db, name)).arrays
    return found
