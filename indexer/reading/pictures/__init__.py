"""The one decoder: any picture file in, upright sRGB pixels out, decoded once and no larger than needed.

Pillow decodes the formats that can shrink as they load, and those that libvips' wheels lack. TIFF and PNG, the formats
of archival masters, stream through libvips, so that a huge one is never held whole.
"""

import io
import stat
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from indexer.errors import PictureError, TooLargeError
from indexer.reading.pictures.frames import Box
from mappings.arrays import Pixels

WORKING_SIDE = 512
SIGNATURE_BYTES = 32  # enough to reach the brands that tell AVIF from HEIC
PNG_SIGNATURE = b"\x89PNG"
PDF_SIGNATURE = b"%PDF"
TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")  # BigTIFF too


@dataclass(frozen=True)
class Picture:
    """Decoded pixels, with the width and height of the upright, full-size picture that they come from.

    `embedded` holds whichever of "title", "creator" and "keywords" the file carries, the last two joined with `|`.
    """

    pixels: Pixels
    width: int
    height: int
    embedded: dict[str, str] = field(default_factory=dict)


def read_picture(
    source: Path | bytes, longest: int = WORKING_SIDE, region: Box | None = None, page: int | None = None
) -> Picture:
    """Decode a page, by default the first, to at most `longest` pixels a side, never enlarging it.

    `region` is (x, y, w, h) in upright, full-size pixels, and is clipped to the picture. A PictureError gives the
    cause and the remedy; the caller, who knows what the user calls the picture, names it.
    """
    try:
        with _open(source) as opened:
            file, signature = opened, opened.read(SIGNATURE_BYTES)
            if not signature:
                raise PictureError("the file is empty; copy it again")
            decoded = None
            if signature.startswith(PDF_SIGNATURE):
                from indexer.reading.pictures.pdf import decode_page

                decoded = decode_page(file, page or 1, longest, region)
            elif page and signature.startswith(TIFF_SIGNATURES):
                from indexer.reading.pictures.tiff_pages import from_page
                from indexer.reading.pictures.vips import decode_streaming

                decoded = decode_streaming(None, file := from_page(file, page), True, longest, region)
            elif signature.startswith((*TIFF_SIGNATURES, PNG_SIGNATURE)):
                from indexer.reading.pictures.vips import decode_streaming

                decoded = decode_streaming(source, file, not signature.startswith(PNG_SIGNATURE), longest, region)
            if decoded is None:
                from indexer.reading.pictures.pillow import decode_in_memory

                decoded = decode_in_memory(file, signature, longest, region)
            pixels, size, embedded = decoded
            if signature.startswith(PNG_SIGNATURE):
                from indexer.reading.pictures.embedded import png_text

                embedded = png_text(file)
    except OSError as error:
        raise PictureError(f"cannot be opened ({error.strerror}); check its path and permissions") from error
    return Picture(pixels, *size, embedded)


def read_named(source: Path | bytes, longest: int = WORKING_SIDE, region: Box | None = None) -> Picture:
    """A picture that the user gave, with an error that says which."""
    try:
        return read_picture(source, longest, region)
    except PictureError as error:
        raise PictureError(f"{source if isinstance(source, Path) else 'The picture'}: {error}") from error


def size_refusal(path: Path) -> str | None:
    """Why a picture is too large, from its header alone: the size is checked before an empty region is refused."""
    try:
        read_picture(path, region=(0, 0, 0, 0))
    except PictureError as error:
        return str(error) if isinstance(error, TooLargeError) else None
    return None


def jpeg_of(pixels: Pixels, longest: int, quality: int = 82) -> bytes:
    """Encode (height, width, 3) sRGB pixels as a JPEG of at most `longest` pixels a side."""
    from PIL import Image

    image = Image.fromarray(pixels)
    image.thumbnail((longest, longest), Image.Resampling.BICUBIC, reducing_gap=None)
    encoded = io.BytesIO()
    image.save(encoded, "JPEG", quality=quality, optimize=True)
    return encoded.getvalue()


def _open(source: Path | bytes) -> BinaryIO:
    if isinstance(source, bytes):
        return io.BytesIO(source)
    if not stat.S_ISREG(source.stat().st_mode):  # opening a pipe would wait for ever
        raise PictureError("not a file; name a picture")
    return source.open("rb")
