"""HEIC and AVIF may name their colour space by the codes of ITU-T H.273, in place of an ICC profile."""

import re
import struct

import numpy as np

from mappings.arrays import Floats, Pixels

HEAD_BYTES = 1_000_000  # the boxes that describe a picture come before its pixels
_D65 = (0.3127, 0.329)
# By code: x and y of red, green and blue. Other gamuts are sRGB's, or as good as.
_SRGB = ((0.64, 0.33), (0.3, 0.6), (0.15, 0.06))
_P3 = ((0.68, 0.32), (0.265, 0.69), (0.15, 0.06))
_PRIMARIES = {9: ((0.708, 0.292), (0.17, 0.797), (0.131, 0.046)), 11: _P3, 12: _P3}
_LINEAR, _PQ, _HLG = 8, 16, 18  # any other curve is shown as sRGB's, as viewers do


def in_srgb(pixels: Pixels, head: bytes) -> Pixels:
    """`head` is the start of the file. Colours beyond sRGB, and light beyond paper white, are clipped."""
    box = re.search(b"colrnclx(....)", head, re.DOTALL)
    primaries, curve = struct.unpack(">HH", box[1]) if box else (1, 13)
    if primaries not in _PRIMARIES and curve not in (_LINEAR, _PQ, _HLG):
        return pixels
    matrix = np.linalg.solve(_to_xyz(_SRGB), _to_xyz(_PRIMARIES.get(primaries, _SRGB)))
    light = (_light(np.linspace(0, 1, 256), curve)[pixels] @ matrix.T).clip(0, 1)
    encoded = np.where(light > 0.0031308, 1.055 * light ** (1 / 2.4) - 0.055, 12.92 * light)
    return np.asarray(np.rint(255 * encoded), np.uint8)


def _to_xyz(primaries: tuple[tuple[float, float], ...]) -> Floats:
    *colours, white = np.array([(x / y, 1, (1 - x - y) / y) for x, y in (*primaries, _D65)])
    return np.asarray(np.transpose(colours) * np.linalg.solve(np.transpose(colours), white))


def _light(signal: Floats, curve: int) -> Floats:
    """Linear, with diffuse white at one: 203 cd/m² in PQ, and three quarters of the signal in HLG."""
    if curve == _PQ:
        root = signal ** (32 / 2523)
        return np.asarray(
            ((root - 107 / 128).clip(0) / (2413 / 128 - 2392 / 128 * root)) ** (8192 / 1305) * 10_000 / 203
        )
    if curve == _HLG:
        return np.asarray(
            np.where(signal > 0.5, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12, signal**2 / 3)
            / 0.265
        )
    return signal if curve == _LINEAR else np.where(signal > 0.04045, ((signal + 0.055) / 1.055) ** 2.4, signal / 12.92)
