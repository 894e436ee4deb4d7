"""TIFF and PNG, streamed through libvips: memory follows a picture's width, not its area."""

import logging
import re
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyvips

from indexer.errors import PrintroomError
from indexer.reading.pictures import tiff_structure as tiff
from indexer.reading.pictures.embedded import embedded_text
from indexer.reading.pictures.frames import Box, Decoded, check_size, damaged, plan_frame
from indexer.reading.pictures.memory import turn_to_hold
from mappings.arrays import Pixels

MIN_LIBVIPS = (8, 17)  # for `unlimited` TIFFs and `output_profile`
MAX_PIXELS = 2_000_000_000
MAX_INTERLACED_PIXELS = 125_000_000  # an interlaced PNG cannot stream: a gigabyte, at up to eight bytes a pixel
# Rare compressions and layouts, which Pillow may read.
UNSUPPORTED_TIFF = re.compile("tiff2vips: .*(not supported|unsupported)|support is not configured")
LOAD_OPTIONS = "fail_on=error,unlimited=true"  # libvips' own limit refuses any strip of over 50 MB
# Lab in a TIFF is relative to D50, where libvips assumes D65. ICC's white, and the Bradford-adapted sRGB matrix.
D50_WHITE = [0.9642, 1.0, 0.8249]
D50_XYZ_TO_LINEAR_SRGB = [[3.1339, -1.6169, -0.4906], [-0.9788, 1.9161, 0.0335], [0.0719, -0.2290, 1.4052]]
# What libvips calls the samples of a TIFF, by its photometric interpretation and bits.
INTERPRETATIONS = {
    (tiff.GREY, 8): "b-w", (tiff.GREY, 16): "grey16", (tiff.RGB, 8): "srgb", (tiff.RGB, 16): "rgb16",
    (tiff.CMYK, 8): "cmyk", (tiff.CMYK, 16): "cmyk", (tiff.LAB, 8): "labs", (tiff.LAB, 16): "labs",
}  # fmt: skip
MAX_PLANES = 5  # four inks and transparency

pyvips.cache_set_max(0)  # each picture is read once, and a cached one would keep its file open
pyvips.concurrency_set(1)  # there is already a process to each core
logging.getLogger("pyvips").addHandler(logging.NullHandler())  # scanners' private tags each draw a warning


def decode_streaming(
    source: Path | bytes | None, file: BinaryIO, is_tiff: bool, longest: int, region: Box | None
) -> Decoded | None:
    """None for a sound TIFF of a kind that libvips does not read. Without a `source`, a TIFF is read from `file`."""
    if not pyvips.at_least_libvips(*MIN_LIBVIPS):  # no fault of the picture's, so not a PictureError
        raise PrintroomError(
            f"libvips {pyvips.version(0)}.{pyvips.version(1)} is too old for TIFF and PNG. Bring a newer one with "
            "`pip install --force-reinstall 'pyvips[binary]'`."
        )
    directory = tiff.read_directory(file) if is_tiff else None
    try:
        # A Source, because libvips would take "[1]" at the end of a file name for an option.
        stream = (
            directory.alone()
            if directory and source is None
            else pyvips.Source.new_from_memory(source)
            if isinstance(source, bytes)
            else pyvips.Source.new_from_file(str(source))
        )
        rearranged = _load_rearranged(directory) if directory else None
        image = _load(stream) if rearranged is None else rearranged
        size = image.width, image.height
        check_size(size, MAX_INTERLACED_PIXELS if image.get_typeof("interlaced") else MAX_PIXELS, "save it smaller")
        frame = plan_frame(size, _field(image, "orientation") or 1, longest, region)
        xmp, iptc, resources = (_field(image, name) for name in ("xmp-data", "iptc-data", "photoshop-data"))
        width, height = frame.target
        options = {"height": height, "size": "force", "no_rotate": True}
        if image.interpretation in ("lab", "labs"):
            image = _lab_to_srgb(image.crop(*frame.box).resize(width / frame.box[2], vscale=height / frame.box[3]))
        elif region is None and rearranged is None and _is_pyramid(image):
            image = pyvips.Image.thumbnail_source(
                stream, width, option_string=LOAD_OPTIONS, **options, **_colour_options(image)
            )
        else:
            image = image.crop(*frame.box).thumbnail_image(width, **options, **_colour_options(image))
        with turn_to_hold(directory.bytes_held() if directory else 0):
            pixels = _pixels_on_white(image)
            del image, rearranged  # free the strips within the turn
    except pyvips.Error as error:
        if UNSUPPORTED_TIFF.search(error.detail):
            return None
        raise damaged(error.detail or error.message) from error
    return frame.set_upright(pixels), frame.upright_size, embedded_text(xmp, iptc or resources)


def press_colours(inks: Pixels) -> Pixels:
    """Convert (height, width, 4) CMYK without a profile as a usual press prints it; plain arithmetic is too garish."""
    return _pixels_on_white(pyvips.Image.new_from_array(inks, interpretation="cmyk"))


def _load(stream: pyvips.Source) -> pyvips.Image:
    return pyvips.Image.new_from_source(stream, LOAD_OPTIONS, access="sequential")


def _load_rearranged(directory: tiff.Directory) -> pyvips.Image | None:
    """A TIFF in separate planes, which libvips may hold whole or refuse, or in 8-bit Lab, on which 8.18 fails."""
    interpretation = INTERPRETATIONS.get((directory.value(tiff.PHOTOMETRIC), directory.value(tiff.BITS)))
    samples = directory.value(tiff.SAMPLES) or 1
    if samples == 1 and directory.value(tiff.PLANAR) == tiff.SEPARATE_PLANES:  # one plane is the same either way
        return _load(directory.as_interleaved())
    if interpretation and directory.value(tiff.PLANAR) == tiff.SEPARATE_PLANES:
        first, *others = (_load(directory.plane(index)) for index in range(min(samples, MAX_PLANES)))
        image = first.bandjoin(others)
    elif interpretation == "labs" and directory.value(tiff.BITS) == 8:
        image = _load(directory.as_rgb())
    else:
        return None
    if interpretation == "labs":  # in the file, L fills its range and a and b are signed; libvips' L runs to 32,767
        levels = 2 ** directory.value(tiff.BITS)
        unsigned = image[:3] ^ [0, levels // 2, levels // 2]
        scales = [32_767 / (levels - 1), 65_536 / levels, 65_536 / levels]
        image = unsigned.linear(scales, [0, -32_768, -32_768]).cast("short")
    elif (
        directory.value(tiff.PLANAR) == tiff.SEPARATE_PLANES
        and directory.value(tiff.EXTRA_SAMPLES) == tiff.PREMULTIPLIED
    ):
        image = image.unpremultiply(max_alpha=2 ** directory.value(tiff.BITS) - 1).cast(image.format)
    return image.copy(interpretation=interpretation)


def _field(image: pyvips.Image, name: str) -> Any:
    return image.get(name) if image.get_typeof(name) else None


def _is_pyramid(image: pyvips.Image) -> bool:
    """Pyramids are tiled. In a TIFF of strips, a second page of half the size is another picture."""
    return bool(image.get_typeof("tile-width"))


def _lab_to_srgb(image: pyvips.Image) -> pyvips.Image:
    linear = image.colourspace("lab")[:3].Lab2XYZ(temp=D50_WHITE).recomb(D50_XYZ_TO_LINEAR_SRGB)
    srgb = linear.scRGB2sRGB().copy()
    srgb.remove("icc-profile-data")
    return srgb


def _colour_options(image: pyvips.Image) -> dict[str, str]:
    has_profile = image.get_typeof("icc-profile-data")
    return {"output_profile": "srgb", "intent": "perceptual"} if has_profile else {}


def _pixels_on_white(image: pyvips.Image) -> Pixels:
    image = image.colourspace("srgb")
    if image.bands > 3:
        image = image[:4].flatten(background=255)
    return np.asarray(image.cast("uchar").numpy()).reshape(image.height, image.width, 3)
