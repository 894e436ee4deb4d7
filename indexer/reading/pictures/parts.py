"""A work is a file, a page of one, or a region of either. One text names any of them, as a path does a file."""

import hashlib
import re
from typing import NamedTuple

from indexer.reading.pictures.frames import Box

_PAGE, _REGION = "//page=", "//xywh="  # no path that has been made absolute holds two slashes in a row


class Part(NamedTuple):
    file: str
    page: int | None = None  # counted from 1
    region: Box | None = None  # in pixels of the upright, full-size page

    @classmethod
    def of(cls, path: str) -> Part:
        rest, _, region = path.partition(_REGION)
        file, _, page = rest.partition(_PAGE)
        x, y, width, height = map(int, region.split(",")) if region else (0, 0, 0, 0)
        return cls(file, int(page) if page else None, (x, y, width, height) if region else None)

    @property
    def path(self) -> str:
        region = f"{_REGION}{','.join(map(str, self.region))}" if self.region else ""
        return f"{self.file}{f'{_PAGE}{self.page}' if self.page else ''}{region}"

    @property
    def whole(self) -> str:
        """The path of the page that it is, or lies on."""
        return Part(self.file, self.page).path

    def __str__(self) -> str:
        return f"{self.file}, page {self.page}" if self.page else self.file


def file_of(path: str) -> str:
    return path.partition(_REGION)[0].partition(_PAGE)[0]


def reading_order(path: str) -> tuple[object, ...]:
    """f2r, f2v, f10r; and on one page, from the top."""
    file, page, region = Part.of(path)
    name = [int(run) if at % 2 else run for at, run in enumerate(re.split(r"(\d{1,18})", file.casefold()))]
    return name, page or 0, (region or (0, 0))[1::-1]


def region_digest(page_digest: str, region: Box | None) -> str:
    if region is None:
        return page_digest
    return hashlib.sha256(f"{page_digest} {tuple(region)}".encode()).hexdigest()[: len(page_digest)]


def overlap(one: Box, other: Box) -> float:
    """The area that they share, as a part of the area that they cover."""
    across, down = (
        max(min(one[at] + one[at + 2], other[at] + other[at + 2]) - max(one[at], other[at]), 0) for at in (0, 1)
    )
    return across * down / (one[2] * one[3] + other[2] * other[3] - across * down)
