"""The pages of a TIFF. Its thumbnails, masks and the layers of a pyramid are not among them."""

import hashlib
import io
from collections.abc import Buffer, Iterator
from itertools import islice
from typing import BinaryIO

from indexer.errors import PictureError
from indexer.reading.pictures import tiff_structure as tiff
from indexer.reading.pictures.frames import MAX_PAGES, too_many_pages

KIND, WIDTH, HEIGHT, ORIENTATION, TILE_WIDTH = 254, 256, 257, 274, 322
REDUCED_OR_MASK = 0b101  # bits of KIND
MAX_THUMBNAIL_SIDE = 512
_CHUNK = 1 << 24


def pages_of(file: BinaryIO) -> Iterator[tiff.Directory]:
    page = directory = tiff.read_directory(file)
    seen = {directory.start}
    yield page
    while directory.next and directory.next not in seen:
        if len(seen) >= MAX_PAGES:
            raise too_many_pages()
        seen.add(directory.next)
        directory = tiff.read_directory(file, directory.next)
        if not directory.value(KIND) & REDUCED_OR_MASK and not _is_copy(directory, page):
            yield (page := directory)


def page_digest(page: tiff.Directory) -> str:
    """Of its pixels as they are stored, wherever in the file they lie."""
    facts = [page.values(tag) for tag in (WIDTH, HEIGHT, ORIENTATION, tiff.BITS, tiff.PHOTOMETRIC)]
    content = hashlib.sha256(repr(facts).encode())
    for offsets, sizes in ((tiff.STRIP_OFFSETS, tiff.STRIP_BYTES), (tiff.TILE_OFFSETS, tiff.TILE_BYTES)):
        for start, size in zip(page.values(offsets), page.values(sizes), strict=False):
            while size > 0 and (chunk := tiff.read_at(page.file, start, min(size, _CHUNK))):
                content.update(chunk)
                start, size = start + len(chunk), size - len(chunk)
    return content.hexdigest()


def from_page(file: BinaryIO, number: int) -> BinaryIO:
    """The file as it would be if that page came first."""
    page = next(islice(pages_of(file), number - 1, None), None)
    if page is None:
        raise PictureError(f"has no page {number}; run `printroom index` again")
    header = tiff.read_at(file, 0, page.word) + page.start.to_bytes(page.word, page.order)
    return io.BufferedReader(_WithHeader(file, header))


def _is_copy(directory: tiff.Directory, page: tiff.Directory) -> bool:
    """Smaller and of the same shape, and either tiled or tiny. Many programs do not mark these."""
    (width, height), (full_width, full_height) = ((one.value(WIDTH), one.value(HEIGHT)) for one in (directory, page))
    same_shape = abs(width * full_height - height * full_width) <= 2 * (full_width + full_height)
    is_tiny = max(width, height) <= MAX_THUMBNAIL_SIDE and 4 * width <= full_width
    return same_shape and (is_tiny or (bool(page.value(TILE_WIDTH)) and 1.5 * width < full_width))


class _WithHeader(io.RawIOBase):
    def __init__(self, file: BinaryIO, header: bytes) -> None:
        self._file, self._header = file, header

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._file.seek(offset, whence)

    def readinto(self, buffer: Buffer) -> int:
        view, start = memoryview(buffer), self._file.tell()
        chunk = self._file.read(len(view))
        patch = self._header[start : start + len(chunk)]
        view[: len(chunk)] = patch + chunk[len(patch) :]
        return len(chunk)
