"""What both decoders share: which stored pixels to read, how small to make them, and how to turn them upright."""

from dataclasses import dataclass

import numpy as np

from indexer.errors import PictureError, TooLargeError
from mappings.arrays import Pixels

Box = tuple[int, int, int, int]  # x, y, width, height
Size = tuple[int, int]  # width, height
Decoded = tuple[Pixels, Size, dict[str, str]]  # upright sRGB pixels, the upright full size, the embedded text

MAX_PAGES = 20_000

# EXIF orientation -> the steps that set a stored picture upright: swap the axes, then mirror x, then mirror y.
TURNS = {
    1: (False, False, False),
    2: (False, True, False),
    3: (False, True, True),
    4: (False, False, True),
    5: (True, False, False),
    6: (True, True, False),
    7: (True, True, True),
    8: (True, False, True),
}


@dataclass(frozen=True)
class Frame:
    """A plan for decoding. `box` and `target` lie along the stored picture's axes."""

    upright_size: Size
    box: Box
    target: Size
    turn: tuple[bool, bool, bool]

    @property
    def shrink(self) -> float:
        """Stored pixels per decoded pixel, along one side."""
        return max(self.box[2:]) / max(self.target)

    def set_upright(self, pixels: Pixels) -> Pixels:
        """Turn (height, width, 3) pixels from the stored orientation into a contiguous, upright array."""
        swap, mirror_x, mirror_y = self.turn
        if swap:
            pixels = pixels.swapaxes(0, 1)
        return np.ascontiguousarray(pixels[:: -1 if mirror_y else 1, :: -1 if mirror_x else 1])


def plan_frame(stored: Size, orientation: int, longest: int, region: Box | None) -> Frame:
    """Locate an upright region among the stored pixels, and fit it within `longest` pixels a side."""
    swap, mirror_x, mirror_y = turn = TURNS.get(orientation, TURNS[1])
    width, height = stored[::-1] if swap else stored
    x, y, w, h = region or (0, 0, width, height)
    left, top, right, bottom = max(x, 0), max(y, 0), min(x + w, width), min(y + h, height)
    w, h = right - left, bottom - top
    if w <= 0 or h <= 0:
        raise PictureError(f"the region holds none of the picture's {width} × {height} pixels; choose one inside it")
    x, y = width - right if mirror_x else left, height - bottom if mirror_y else top
    box = (y, x, h, w) if swap else (x, y, w, h)
    scale = min(1.0, longest / max(w, h))
    return Frame((width, height), box, (max(1, round(box[2] * scale)), max(1, round(box[3] * scale))), turn)


def check_size(size: Size, most_pixels: int, remedy: str) -> None:
    """Refuse, from the header alone, a picture that would take too much time or memory."""
    if size[0] * size[1] > most_pixels:
        raise too_large(most_pixels, remedy)


def too_large(most_pixels: int, remedy: str) -> PictureError:
    """The error for a picture past its format's limit."""
    return TooLargeError(f"over the limit of {most_pixels // 10**6:,} megapixels for its format; {remedy}")


def too_many_pages() -> PictureError:
    return TooLargeError(f"has over {MAX_PAGES:,} pages; save it in parts")


def damaged(cause: str) -> PictureError:
    """The error for a file that a decoder gave up on, with the first line of its complaint."""
    first_line = cause.strip().partition("\n")[0]
    return PictureError(f"damaged, cut short or of an unusual kind ({first_line}); copy or export it again")
