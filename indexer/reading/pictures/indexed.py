"""Pictures known by their content: a file is read only while it is still what was indexed."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from indexer.errors import PictureError
from indexer.reading.pictures import WORKING_SIDE, Picture, read_picture
from indexer.reading.pictures.frames import Box

DIGEST_DIGITS = 32  # of SHA-256


def digest_of(source: str | Path | bytes) -> str | OSError:
    if isinstance(source, bytes):
        return hashlib.sha256(source).hexdigest()[:DIGEST_DIGITS]
    try:
        with open(source, "rb", buffering=0) as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:DIGEST_DIGITS]
    except OSError as error:
        return error


class IndexedPicture(NamedTuple):
    """All that is needed to read a work's picture without the collection."""

    path: str
    digest: str
    stat: tuple[int, int] | None  # the file's size and time when it was hashed
    thumbnail: bytes  # empty until it has been described
    facts: dict[str, Any]  # its `width`, `height` and `embedded` texts, from then on

    def is_unchanged(self) -> bool:
        with suppress(OSError):
            found = os.stat(self.path)
            return self.stat == (found.st_size, found.st_mtime_ns) or digest_of(self.path) == self.digest
        return False

    def read(self, longest: int = WORKING_SIDE, region: Box | None = None) -> Picture:
        """From the file if it can be, else from the thumbnail. Sizes are the file's."""
        try:
            if not self.is_unchanged():
                raise PictureError("it has changed or gone since it was listed; run `printroom index` again")
            return read_picture(Path(self.path), longest, region)
        except PictureError:
            if not (self.thumbnail and self.facts):
                raise
        pixels = read_picture(self.thumbnail, longest).pixels
        if region:
            x, y, width, height = (int(length * pixels.shape[1] / self.facts["width"]) for length in region)
            pixels = pixels[min(y, len(pixels) - 1) :, min(x, pixels.shape[1] - 1) :][: height or 1, : width or 1]
        return Picture(pixels.copy(), **self.facts)
