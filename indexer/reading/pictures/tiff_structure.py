"""Show libvips a TIFF under a changed directory, so that layouts it would refuse or hold whole stream like any other.

One plane of a planar file is shown as a grey picture, and 8-bit Lab as RGB. No pixel is copied and the file is not
written to. Tags are those of TIFF 6.0, and the wider entries those of BigTIFF.
"""

import os
import struct
import threading
from dataclasses import dataclass
from typing import BinaryIO, Literal

import numpy as np
import pyvips

BITS, PHOTOMETRIC, SAMPLES, PLANAR, SUB_DIRECTORIES, EXTRA_SAMPLES = 258, 262, 277, 284, 330, 338
COMPRESSION, UNCOMPRESSED = 259, 1
STRIP_OFFSETS, STRIP_BYTES, TILE_OFFSETS, TILE_BYTES = 273, 279, 324, 325
GREY, RGB, CMYK, LAB = 1, 2, 5, 8  # values of PHOTOMETRIC
SEPARATE_PLANES = 2  # value of PLANAR
PREMULTIPLIED = 1  # value of EXTRA_SAMPLES
SHORT = 3
INTEGER_BYTES = {1: 1, SHORT: 2, 4: 4, 16: 8}  # by an entry's type
MAX_ENTRIES = 4096  # libtiff's own limit
MAX_BLOCKS = 4_000_000  # strips or tiles: more than a picture within the limit has, in five planes of 64-pixel tiles
# libvips calls back from its own threads, and the planes of a picture share one file.
_READING = threading.RLock()

Entry = tuple[int, int, bytes]  # type, count, and the values themselves if they fit, else their offset


@dataclass(frozen=True)
class Directory:
    """One of a TIFF's directories. `word` is the bytes in an offset: four, or eight in a BigTIFF."""

    file: BinaryIO
    order: Literal["little", "big"]
    word: int
    start: int
    entries: dict[int, Entry]
    next: int  # where the following directory starts, or 0

    def values(self, tag: int, most: int = MAX_BLOCKS) -> list[int]:
        """A tag's integers; none if it is absent or of another type."""
        kind, count, field = self.entries.get(tag, (0, 0, b""))
        if kind not in INTEGER_BYTES:
            return []
        size = INTEGER_BYTES[kind]
        if count * size > self.word:
            field = read_at(self.file, int.from_bytes(field, self.order), min(count, most) * size)
        integers = np.dtype(f"u{size}").newbyteorder(self.order)
        return list(np.frombuffer(field, integers, min(count, len(field) // size)).tolist())

    def value(self, tag: int) -> int:
        """A tag's first integer, or 0."""
        return next(iter(self.values(tag, 1)), 0)

    def bytes_held(self) -> int:
        """What libtiff holds at once: it reads a compressed strip whole, one for each plane."""
        if self.value(COMPRESSION) <= UNCOMPRESSED:
            return 0
        planes = self.value(SAMPLES) if self.value(PLANAR) == SEPARATE_PLANES else 1
        return planes * max(self.values(STRIP_BYTES), default=0)

    def alone(self) -> pyvips.Source:
        return self._source(self.entries)

    def as_rgb(self) -> pyvips.Source:
        """The same samples, called red, green and blue."""
        return self._source(self.entries | {PHOTOMETRIC: self._short(RGB)})

    def as_interleaved(self) -> pyvips.Source:
        return self._source(self.entries | {PLANAR: self._short(1)})

    def plane(self, index: int) -> pyvips.Source:
        """One plane of a planar file, as a grey picture."""
        entries = self.entries | {PHOTOMETRIC: self._short(GREY), SAMPLES: self._short(1), PLANAR: self._short(1)}
        entries.pop(EXTRA_SAMPLES, None)
        for tag in (STRIP_OFFSETS, STRIP_BYTES, TILE_OFFSETS, TILE_BYTES):
            if values := self.values(tag):
                kind, count, field = entries[tag]
                count, size = len(values) // self.value(SAMPLES), INTEGER_BYTES[kind]
                if count * size <= self.word:
                    field = b"".join(value.to_bytes(size, self.order) for value in values[index * count :][:count])
                else:
                    field = self._word(int.from_bytes(field, self.order) + index * count * size)
                entries[tag] = kind, count, field
        return self._source(entries)

    def _short(self, value: int) -> Entry:
        return SHORT, 1, value.to_bytes(2, self.order)

    def _word(self, value: int) -> bytes:
        return value.to_bytes(self.word, self.order)

    def _source(self, entries: dict[int, Entry]) -> pyvips.Source:
        """The file with `entries` in place of its directory's, and no further page."""
        kept = {tag: entry for tag, entry in entries.items() if tag in self.entries and tag != SUB_DIRECTORIES}
        packed = b"".join(_entry_format(self.order, self.word).pack(tag, *entry) for tag, entry in kept.items())
        count = len(kept).to_bytes(_count_bytes(self.word), self.order)
        return _Overlay(self.file, self.start, count + packed + self._word(0)).source()


def read_directory(file: BinaryIO, start: int = 0) -> Directory:
    """By default the first, or as much of it as is there: it is for libvips to say what is wrong with a file."""
    header = read_at(file, 0, 16)
    order: Literal["little", "big"] = "little" if header.startswith(b"II") else "big"
    word = 8 if b"+" in header[2:4] else 4
    start = start or int.from_bytes(header[word : 2 * word], order)
    count = min(int.from_bytes(read_at(file, start, _count_bytes(word)), order), MAX_ENTRIES)
    entry = _entry_format(order, word)
    packed = read_at(file, start + _count_bytes(word), count * entry.size)
    rows = entry.iter_unpack(packed[: len(packed) - len(packed) % entry.size])
    following = int.from_bytes(read_at(file, start + _count_bytes(word) + len(packed), word), order)
    entries = {tag: (kind, number, field) for tag, kind, number, field in rows}
    return Directory(file, order, word, start, entries, following)


@dataclass
class _Overlay:
    """A reader with its own position, which finds `patch` at `start`."""

    file: BinaryIO
    start: int
    patch: bytes
    position: int = 0

    def source(self) -> pyvips.Source:
        source = pyvips.SourceCustom()
        source.on_read(self._read)
        source.on_seek(self._seek)
        return source

    def _read(self, size: int) -> bytes:
        ahead = self.start - self.position
        if -len(self.patch) < ahead <= 0:
            chunk = self.patch[-ahead:][:size]
        else:
            chunk = read_at(self.file, self.position, min(size, ahead) if ahead > 0 else size)
        self.position += len(chunk)
        return chunk

    def _seek(self, offset: int, whence: int) -> int:
        with _READING:
            origins = {os.SEEK_SET: 0, os.SEEK_CUR: self.position, os.SEEK_END: self.file.seek(0, os.SEEK_END)}
        self.position = origins[whence] + offset
        return self.position


def read_at(file: BinaryIO, start: int, size: int) -> bytes:
    """Never asks for more than the file holds, whatever a damaged directory claims."""
    with _READING:
        left = file.seek(0, os.SEEK_END) - start
        if start < 0 or left <= 0:
            return b""
        file.seek(start)
        return file.read(min(size, left))


def _count_bytes(word: int) -> int:
    return 8 if word == 8 else 2


def _entry_format(order: str, word: int) -> struct.Struct:
    return struct.Struct(("<" if order == "little" else ">") + ("HHQ8s" if word == 8 else "HHI4s"))
