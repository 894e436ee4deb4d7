"""TIFF and PNG, streamed through libvips: memory follows a picture's width, not its area."""

import logging
import re
from pathlib import Path
from typing import Any

import numpy as np
import pyvips

from indexer.reading.embedded import embedded_text
from indexer.reading.framing import Box, Decoded, check_size, damaged, plan_frame
from mappings.arrays import Pixels

MOST_PIXELS = 2_000_000_000
MOST_INTERLACED_PIXELS = 125_000_000  # an interlaced PNG cannot stream: a gigabyte, at up to eight bytes a pixel
# Tiles in separate planes, rare compressions, and 8-bit Lab, which libvips 8.18 fails to load.
UNSUPPORTED_TIFF = re.compile("tiff2vips: .*(not supported|unsupported)|support is not configured|bad labq format")
LOAD_OPTIONS = "fail_on=error,unlimited=true"  # libvips' own limit refuses any strip of over 50 MB
# Lab in a TIFF is relative to D50, where libvips assumes D65. ICC's white, and the Bradford-adapted sRGB matrix.
D50_WHITE = [0.9642, 1.0, 0.8249]
D50_XYZ_TO_LINEAR_SRGB = [[3.1339, -1.6169, -0.4906], [-0.9788, 1.9161, 0.0335], [0.0719, -0.2290, 1.4052]]

pyvips.cache_set_max(0)  # each picture is read once, and a cached one would keep its file open
pyvips.concurrency_set(1)  # there is already a process to each core
logging.getLogger("pyvips").addHandler(logging.NullHandler())  # scanners' private tags each draw a warning


def decode_streaming(source: Path | bytes, longest: int, region: Box | None) -> Decoded | None:
    """None for a sound TIFF of a kind that libvips does not read."""
    try:
        # A Source, because libvips would take "[1]" at the end of a file name for an option.
        stream = (
            pyvips.Source.new_from_memory(source)
            if isinstance(source, bytes)
            else pyvips.Source.new_from_file(str(source))
        )
        image = pyvips.Image.new_from_source(stream, LOAD_OPTIONS, access="sequential")
        size = image.width, image.height
        check_size(size, MOST_INTERLACED_PIXELS if image.get_typeof("interlaced") else MOST_PIXELS, "save it smaller")
        frame = plan_frame(size, _field(image, "orientation") or 1, longest, region)
        xmp, iptc, resources = (_field(image, name) for name in ("xmp-data", "iptc-data", "photoshop-data"))
        width, height = frame.target
        options = {"height": height, "size": "force", "no_rotate": True}
        if image.interpretation in ("lab", "labs"):
            image = _lab_to_srgb(image.crop(*frame.box)).thumbnail_image(width, **options)
        elif region is None and _is_pyramid(image):
            image = pyvips.Image.thumbnail_source(
                stream, width, option_string=LOAD_OPTIONS, **options, **_colour_options(image)
            )
        else:
            image = image.crop(*frame.box).thumbnail_image(width, **options, **_colour_options(image))
        pixels = _pixels_on_white(image)
    except pyvips.Error as error:
        if UNSUPPORTED_TIFF.search(error.detail):
            return None
        raise damaged(error.detail or error.message) from error
    return frame.set_upright(pixels), frame.upright_size, embedded_text(xmp, iptc or resources)


def press_colours(inks: Pixels) -> Pixels:
    """Convert (height, width, 4) CMYK without a profile as a usual press prints it; plain arithmetic is too garish."""
    return _pixels_on_white(pyvips.Image.new_from_array(inks, interpretation="cmyk"))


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
