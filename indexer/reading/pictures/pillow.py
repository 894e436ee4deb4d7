"""JPEG, JPEG 2000, WebP, AVIF, HEIC, GIF and BMP, through Pillow. Shrink first, and convert the few colours left."""

import io
import math
import struct
import warnings
from contextlib import closing
from functools import lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
from PIL import Image, ImageFile

from indexer.errors import PictureError
from indexer.reading.pictures import gamuts, jpeg2000
from indexer.reading.pictures.embedded import MAX_BYTES, embedded_text, jpeg2000_text
from indexer.reading.pictures.frames import Box, Decoded, Frame, check_size, damaged, plan_frame, too_large
from indexer.reading.pictures.memory import turn_to_hold
from mappings.arrays import Pixels

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform

BYTES_A_PIXEL = 4  # as Pillow holds them
MAX_PIXELS = 250_000_000  # a gigabyte
REMEDY = "save it as a tiled TIFF, or smaller"
ORIENTATION_TAG = 0x0112
IPTC_RESOURCE, IPTC_TAG = 0x0404, 33723  # among Photoshop's resources, and in a TIFF
# Shrinking on load is a crude filter. Stop this far short of the target, so that a good one removes hatching's moiré.
HEADROOM = 1.4
DECODING_ERRORS = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, IndexError, TypeError, struct.error)
OPENERS = {
    b"\xff\xd8\xff": ("PIL.JpegImagePlugin", "JpegImageFile"),
    b"\0\0\0\x0cjP": ("PIL.Jpeg2KImagePlugin", "Jpeg2KImageFile"),
    b"\xff\x4f\xff\x51": ("PIL.Jpeg2KImagePlugin", "Jpeg2KImageFile"),
    b"II": ("PIL.TiffImagePlugin", "TiffImageFile"),
    b"MM": ("PIL.TiffImagePlugin", "TiffImageFile"),
    b"RIFF": ("PIL.WebPImagePlugin", "WebPImageFile"),
    b"GIF8": ("PIL.GifImagePlugin", "GifImageFile"),
    b"BM": ("PIL.BmpImagePlugin", "BmpImageFile"),
}

# Pillow's own limit, at which it warns, would refuse large masters at twice the figure.
Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS and max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


def decode_in_memory(file: BinaryIO, signature: bytes, longest: int, region: Box | None) -> Decoded:
    """Decode a picture that is held whole, at the smallest size that its format offers."""
    try:
        with warnings.catch_warnings(action="ignore"):  # of faulty metadata, which spoils no pixel
            file.seek(0)
            head = file.read(gamuts.HEAD_BYTES) if signature[4:8] == b"ftyp" else b""
            image = open_image(file, signature)
            # Pillow sets a TIFF upright by itself.
            orientation = 1 if image.format == "TIFF" else image.getexif().get(ORIENTATION_TAG, 1)
            frame = plan_frame(image.size, orientation, longest, region)
            embedded = _embedded(image, file)
            step = _shrink_on_load(image, file, frame.shrink / HEADROOM)
            with turn_to_hold(BYTES_A_PIXEL * image.width * image.height), closing(image):
                pixels = _to_srgb(_resample(image, frame, step), image.info.get("icc_profile"))
            if head and not image.info.get("icc_profile"):
                pixels = gamuts.in_srgb(pixels, head)
    except Image.DecompressionBombError as error:
        raise too_large(MAX_PIXELS, REMEDY) from error
    except DECODING_ERRORS as error:
        raise damaged(str(error)) from error
    return frame.set_upright(pixels), frame.upright_size, embedded


def open_image(file: BinaryIO, signature: bytes) -> ImageFile.ImageFile:
    """Load only the plugin that is needed. `Image.open` would try dozens, some of which run other programs."""
    if signature[4:8] == b"ftyp" and b"avif" in signature:
        opener = "PIL.AvifImagePlugin", "AvifImageFile"
    elif signature[4:8] == b"ftyp":
        opener = "pi_heif", "HeifImageFile"
    elif known := [opener for start, opener in OPENERS.items() if signature.startswith(start)]:
        opener = known[0]
    else:
        raise PictureError("not a picture in a format that printroom reads; save it as JPEG, PNG or TIFF")
    file.seek(0)
    image: ImageFile.ImageFile = getattr(import_module(opener[0]), opener[1])(file)
    return image


def _embedded(image: ImageFile.ImageFile, file: BinaryIO) -> dict[str, str]:
    if image.format == "JPEG2000":
        return jpeg2000_text(file)
    if image.format == "GIF":  # XMP lies in it as plain text, which Pillow passes over
        file.seek(0)
        return embedded_text(file.read(MAX_BYTES))
    if image.format == "TIFF":  # as bytes, whatever type the tag claims
        return embedded_text(image.info.get("xmp"), image.tag_v2._tagdata.get(IPTC_TAG))  # type: ignore[attr-defined]
    return embedded_text(image.info.get("xmp"), image.info.get("photoshop", {}).get(IPTC_RESOURCE))


def _shrink_on_load(image: ImageFile.ImageFile, file: BinaryIO, most_shrink: float) -> float:
    """Have the decoder skip detail that is not needed. Returns stored pixels per loaded pixel, along one side."""
    step = jpeg2000.prepare(image, file, most_shrink) if image.format == "JPEG2000" else 1
    check_size(image.size, MAX_PIXELS, REMEDY)
    width, height = image.size
    if most_shrink >= 2 and (
        draft := image.draft(None, (math.ceil(width / most_shrink), math.ceil(height / most_shrink)))
    ):
        return width / draft[1][2]
    return step


def _resample(image: Image.Image, frame: Frame, step: float) -> Image.Image:
    """Cut out the frame's box at its target size, with eight bits a channel."""
    x, y, w, h = frame.box
    if image.mode.startswith("I"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    elif image.has_transparency_data and image.mode not in ("LA", "RGBA"):
        image = image.convert("RGBA")
    elif image.mode not in ("L", "LA", "RGB", "RGBA", "CMYK"):
        image = image.convert("RGB")
    box = (x / step, y / step, (x + w) / step, (y + h) / step)
    if frame.target == image.size and box == (0, 0, *image.size):
        image.load()
        return image
    # Pillow's faster Hamming filter lets through six times as much moiré from lines 2.5 pixels apart.
    return image.resize(frame.target, Image.Resampling.BICUBIC, box, reducing_gap=3)


def _to_srgb(image: Image.Image, profile: bytes | None) -> Pixels:
    alpha = image.getchannel("A") if image.mode.endswith("A") else None
    if alpha:
        image = image.convert(image.mode[:-1])
    if profile and (transform := _transform_to_srgb(profile, image.mode)):
        image = transform.apply(image)
    elif image.mode == "CMYK":
        from indexer.reading.pictures.vips import press_colours

        return press_colours(np.asarray(image))
    elif image.mode != "RGB":
        image = image.convert("RGB")
    if alpha:
        image = Image.composite(image, Image.new("RGB", image.size, "white"), alpha)
    return np.array(image)


@lru_cache(maxsize=16)
def _transform_to_srgb(profile: bytes, mode: str) -> ImageCmsTransform | None:
    """None if the profile is sRGB already, or is broken or made for another colour model: viewers ignore those too."""
    from PIL import ImageCms

    try:
        transform = ImageCms.buildTransform(io.BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB")
    except ImageCms.PyCMSError:
        return None
    if mode == "RGB":
        colours = np.mgrid[:256:15, :256:15, :256:15].reshape(3, 1, -1).T
        converted = np.asarray(transform.apply(Image.fromarray(colours.astype(np.uint8))))
        if np.abs(converted - colours).max() <= 1:
            return None
    return transform
