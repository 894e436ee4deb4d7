"""Pictures known by their content: a file is read only while it is still what was indexed."""

import hashlib
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from indexer.errors import PictureError
from indexer.reading.pictures import PDF_SIGNATURE, TIFF_SIGNATURES, WORKING_SIDE, Picture, read_picture
from indexer.reading.pictures.frames import Box, plan_frame
from indexer.reading.pictures.parts import Part, region_digest

DIGEST_DIGITS = 32  # of SHA-256


def digest_of(source: str | Path | bytes) -> str | OSError:
    if isinstance(source, bytes):
        return hashlib.sha256(source).hexdigest()[:DIGEST_DIGITS]
    try:
        with open(source, "rb", buffering=0) as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:DIGEST_DIGITS]
    except OSError as error:
        return error


class Content(NamedTuple):
    """Of a file, or of one of its pages."""

    digest: str
    text: str = ""


def contents_of(path: str) -> dict[str, Content] | str:
    """By the path of each page, or of a file that has only one; else the cause of the failure."""
    try:
        with open(path, "rb") as file:
            signature, pages = file.read(len(PDF_SIGNATURE)), []
            if signature == PDF_SIGNATURE:
                from indexer.reading.pictures.pdf import list_pages

                pages = list(list_pages(file))
            elif signature in TIFF_SIGNATURES:
                from indexer.reading.pictures.tiff_pages import page_digest, pages_of

                if len(directories := list(pages_of(file))) > 1:
                    pages = [(page_digest(one), "") for one in directories]
        if not pages and isinstance(digest := digest_of(path), str):
            return {path: Content(digest)}
    except (OSError, PictureError) as error:
        return f"{getattr(error, 'strerror', error)}"
    found = {Part(path, at).path: Content(digest[:DIGEST_DIGITS], text) for at, (digest, text) in enumerate(pages, 1)}
    return found or "cannot be read"


class IndexedPicture(NamedTuple):
    """All that is needed to read a work's picture without the collection."""

    path: str
    digest: str
    stat: tuple[int, int] | None  # the file's size and time when it was hashed
    thumbnail: bytes  # empty until it has been described
    facts: dict[str, Any]  # its `width`, `height` and `embedded` texts, from then on

    def is_unchanged(self) -> bool:
        with suppress(OSError):
            found = os.stat((part := Part.of(self.path)).file)
            if self.stat == (found.st_size, found.st_mtime_ns):
                return True
            return part.page is None and region_digest(str(digest_of(part.file)), part.region) == self.digest
        return False

    def read(self, longest: int = WORKING_SIDE, region: Box | None = None) -> Picture:
        """From the file if it can be, else from the thumbnail. Sizes are the file's."""
        try:
            if not self.is_unchanged():
                raise PictureError("it has changed or gone since it was listed; run `printroom index` again")
            return self._from_file(longest, region)
        except PictureError:
            if not (self.thumbnail and self.facts):
                raise
        pixels = read_picture(self.thumbnail, longest).pixels
        if region:
            x, y, width, height = (int(length * pixels.shape[1] / self.facts["width"]) for length in region)
            pixels = pixels[min(y, len(pixels) - 1) :, min(x, pixels.shape[1] - 1) :][: height or 1, : width or 1]
        return Picture(pixels.copy(), self.facts["width"], self.facts["height"], self.facts["embedded"])

    def _from_file(self, longest: int, region: Box | None) -> Picture:
        file, page, cut = Part.of(self.path)
        if cut is None:
            return read_picture(Path(file), longest, region, page)
        x, y, width, height = plan_frame(cut[2:], 1, longest, region).box
        picture = read_picture(Path(file), longest, (cut[0] + x, cut[1] + y, width, height), page)
        return replace(picture, width=cut[2], height=cut[3])
