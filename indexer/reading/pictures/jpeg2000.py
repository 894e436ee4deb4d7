"""Two things that Pillow leaves undone for JPEG 2000: reading the colour profile, and decoding at a lower resolution.

The layout of boxes and markers is that of ISO/IEC 15444-1, annexes I and A.
"""

import math
import re
from typing import BinaryIO

from PIL import ImageFile

HEAD_BYTES = 4_000_000  # room for the boxes of metadata that come before the pixels
PROFILE_BOX = re.compile(rb"(.{4})colr[\x02\x03]..", re.DOTALL)  # length, type, method, precedence, approximation
CODESTREAM_START = b"\xff\x4f\xff\x51"
CODING_STYLE_MARKER = b"\xff\x52"
LEVELS_OFFSET = 9


def prepare(image: ImageFile.ImageFile, file: BinaryIO, most_shrink: float) -> int:
    """Give an unloaded image its profile, and have it load shrunk by a power of two, which is returned."""
    file.seek(0)
    boxes, _, codestream = file.read(HEAD_BYTES).partition(CODESTREAM_START)
    if box := PROFILE_BOX.search(boxes):
        image.info["icc_profile"] = boxes[box.end() : box.start() + int.from_bytes(box[1])]
    halvings = min(_levels(codestream), int(math.log2(max(most_shrink, 1))))
    step = 1 << halvings
    # Pillow's own `reduce` rounds the size to the nearest pixel, and then fails because the decoder rounds it up.
    width, height = image._size = math.ceil(image.width / step), math.ceil(image.height / step)
    tile = image.tile[0]
    assert isinstance(tile.args, tuple)
    image.tile = [tile._replace(extents=(0, 0, width, height), args=(tile.args[0], halvings, *tile.args[2:]))]
    return step


def _levels(codestream: bytes) -> int:
    """How many times the picture can be halved. `codestream` starts at the length of its first segment."""
    at = int.from_bytes(codestream[:2])
    while codestream.startswith(b"\xff", at):
        if codestream.startswith(CODING_STYLE_MARKER, at):
            return codestream[at + LEVELS_OFFSET]
        at += 2 + int.from_bytes(codestream[at + 2 : at + 4])
    return 0
