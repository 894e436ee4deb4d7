"""JPEG, JPEG 2000, WebP, AVIF, HEIC, GIF and BMP, through Pillow. Shrink first, and convert the few colours left."""

import io
import math
import struct
import warnings
from functools import lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
from PIL import Image, ImageFile

from indexer.errors import PictureError
from indexer.reading.framing import Box, Frame, Size, check_size, damaged, plan_frame
from mappings.arrays import Pixels

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform

MOST_PIXELS = 250_000_000  # a gigabyte, at Pillow's four bytes a pixel
ORIENTATION_TAG = 0x0112
# Shrinking on load is a crude filter. Stop this far short of the target, so that a good one removes hatching's moiré.
HEADROOM = 1.4
DECODING_ERRORS = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, IndexError, TypeError, struct.error)
OPENERS = {
    b"\xff\xd8\xff": ("PIL.JpegImagePlugin", "JpegImageFile"),
    b"\0\0\0\x0cjP": ("PIL.Jpeg2KImagePlugin", "Jpeg2KImageFile"),
    b"\xff\x4f\xff\x51": ("PIL.Jpeg2KImagePlugin", "Jpeg2KImageFile"),
    b"RIFF": ("PIL.WebPImagePlugin", "WebPImageFile"),
    b"GIF8": ("PIL.GifImagePlugin", "GifImageFile"),
    b"BM": ("PIL.BmpImagePlugin", "BmpImageFile"),
}


def decode_in_memory(file: BinaryIO, signature: bytes, longest: int, region: Box | None) -> tuple[Pixels, Size]:
    """Upright sRGB pixels, and the upright full size."""
    try:
        with warnings.catch_warnings(action="ignore"):  # of faulty metadata, which spoils no pixel
            image = _open(file, signature)
            check_size(image.size, MOST_PIXELS, "save it as a TIFF, or smaller")
            frame = plan_frame(image.size, image.getexif().get(ORIENTATION_TAG, 1), longest, region)
            profile = image.info.get("icc_profile")
            pixels = _to_srgb(_shrink(image, frame), profile)
    except (*DECODING_ERRORS, Image.DecompressionBombError) as error:
        raise damaged(str(error)) from error
    return frame.set_upright(pixels), frame.upright_size


def _open(file: BinaryIO, signature: bytes) -> ImageFile.ImageFile:
    """Load only the plugin that is needed. `Image.open` would try dozens, and apply a size limit of its own."""
    if signature[4:] in (b"ftypavif", b"ftypavis"):
        opener = "PIL.AvifImagePlugin", "AvifImageFile"
    elif signature[4:8] == b"ftyp":
        opener = "pillow_heif", "HeifImageFile"
    elif known := [opener for start, opener in OPENERS.items() if signature.startswith(start)]:
        opener = known[0]
    else:
        raise PictureError("not a picture in a format that printroom reads; save it as JPEG, PNG or TIFF")
    file.seek(0)
    image: ImageFile.ImageFile = getattr(import_module(opener[0]), opener[1])(file)
    return image


def _shrink(image: Image.Image, frame: Frame) -> Image.Image:
    x, y, w, h = frame.box
    step = 1.0
    if image.format == "JPEG" and frame.shrink >= 2 * HEADROOM:
        full_width = image.width
        width, height = (math.ceil(side * HEADROOM / frame.shrink) for side in image.size)
        if drafted := image.draft(None, (width, height)):
            step = full_width / drafted[1][2]
    if image.mode.startswith("I"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    elif image.has_transparency_data and image.mode not in ("LA", "RGBA"):
        image = image.convert("RGBA")
    elif image.mode not in ("L", "LA", "RGB", "RGBA", "CMYK"):
        image = image.convert("RGB")
    box = (x / step, y / step, (x + w) / step, (y + h) / step)
    return image.resize(frame.target, Image.Resampling.BICUBIC, box, reducing_gap=3)


def _to_srgb(image: Image.Image, profile: bytes | None) -> Pixels:
    alpha = image.getchannel("A") if image.mode.endswith("A") else None
    if alpha:
        image = image.convert(image.mode[:-1])
    if profile and (transform := _transform_to_srgb(profile, image.mode)):
        image = transform.apply(image)
    elif image.mode != "RGB":
        image = image.convert("RGB")
    if alpha:
        image = Image.composite(image, Image.new("RGB", image.size, "white"), alpha)
    return np.array(image)


@lru_cache(maxsize=16)
def _transform_to_srgb(profile: bytes, mode: str) -> "ImageCmsTransform | None":
    """None if the profile is broken or made for another colour model: viewers ignore those too."""
    from PIL import ImageCms

    try:
        return ImageCms.buildTransform(io.BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB")
    except ImageCms.PyCMSError:
        return None
