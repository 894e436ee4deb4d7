"""TIFF and PNG, streamed through libvips: memory follows a picture's width, not its area."""

import os
from pathlib import Path

import pyvips

from indexer.reading.framing import Box, Size, check_size, damaged, plan_frame
from mappings.arrays import Pixels

MOST_PIXELS = 2_000_000_000

pyvips.cache_set_max(0)  # each picture is read once, and a cached one would keep its file open
pyvips.concurrency_set(1)  # there is already a process to each core


def decode_streaming(source: Path | bytes, signature: bytes, longest: int, region: Box | None) -> tuple[Pixels, Size]:
    """Upright sRGB pixels, and the upright full size."""
    try:
        stream = (
            pyvips.Source.new_from_memory(source)
            if isinstance(source, bytes)
            else pyvips.Source.new_from_file(os.fspath(source))
        )
        image = pyvips.Image.new_from_source(stream, "", access="sequential", fail_on="error")
        check_size((image.width, image.height), MOST_PIXELS, "save a smaller copy")
        orientation = image.get("orientation") if image.get_typeof("orientation") else 1
        frame = plan_frame((image.width, image.height), orientation, longest, region)
        image = (
            image.crop(*frame.box)
            .thumbnail_image(
                frame.target[0], height=frame.target[1], size="force", no_rotate=True, output_profile="srgb"
            )
            .colourspace("srgb")
        )
        if image.hasalpha():
            image = image.flatten(background=255)
        pixels = image[:3].cast("uchar").numpy().reshape(image.height, image.width, 3)
    except pyvips.Error as error:
        raise damaged(error.detail or error.message) from error
    return frame.set_upright(pixels), frame.upright_size
