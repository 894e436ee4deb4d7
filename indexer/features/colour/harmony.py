"""Name the figure that a picture's dominant hues make on the wheel.

Ivanova's rules name exact figures, which few paintings make. Where one holds it gives the name; otherwise the
nearest figure does, with a fit below 1.
"""

import numpy as np

from indexer.features.colour.hues import dominant_hues
from indexer.features.colour.wheel import HUE_COUNT
from mappings.arrays import Floats

MIN_FIT = 0.5  # below this no figure describes the picture
OPPOSED_STEPS = 5  # dominant hues so far apart are not analogous, whatever lies between them
# Steps round the wheel from any hue. Simpler figures come first, and win ties.
FIGURES = (
    ("monochromatic", (0,)),
    ("analogous", (0, 1)),
    ("analogous", (0, 1, 2)),
    ("analogous", (0, 1, 2, 3)),
    ("complementary", (0, 6)),
    ("partial-triad", (0, 4)),
    ("split-complementary", (0, 5, 7)),
    ("triad", (0, 4, 8)),
    ("split-complementary", (0, 5, 6, 7)),
    ("double-complementary", (0, 1, 6, 7)),
    ("tetrad", (0, 3, 6, 9)),
)

_WHEEL = np.arange(HUE_COUNT)
STEPS = np.minimum((_WHEEL[:, None] - _WHEEL) % HUE_COUNT, (_WHEEL - _WHEEL[:, None]) % HUE_COUNT)  # (12, 12)
# (figures x 12 turns, 12): how many steps each hue lies from each figure.
_STEPS_FROM_FIGURE = np.array(
    [STEPS[(np.array(figure) + turn) % HUE_COUNT].min(axis=0) for _, figure in FIGURES for turn in _WHEEL]
)
_IS_ONE_SIDED = np.repeat([name in ("monochromatic", "analogous") for name, _ in FIGURES], HUE_COUNT)


def name_harmony(shares: Floats) -> tuple[str, float]:
    """Return the harmony of (12,) hue shares, and its fit from 0 to 1."""
    hues = dominant_hues(shares)
    corners = _STEPS_FROM_FIGURE == 0
    exact = (corners == np.isin(_WHEEL, hues)).all(axis=1)
    if exact.any():
        return FIGURES[exact.argmax() // HUE_COUNT][0], 1.0

    # A figure loses by the colour that lies off it, and by each of its corners that no dominant hue fills.
    astray = np.minimum(_STEPS_FROM_FIGURE**2 / 3, 2) @ shares
    unfilled = corners @ STEPS[hues].min(axis=0) ** 2 / corners.sum(axis=1)
    fits = (1 - astray - unfilled).round(6)
    if STEPS[np.ix_(hues, hues)].max() >= OPPOSED_STEPS:
        fits[_IS_ONE_SIDED] = 0
    fit = float(np.clip(fits.max(), 0, 0.99))
    return FIGURES[fits.argmax() // HUE_COUNT][0] if fit >= MIN_FIT else "polychrome", fit
