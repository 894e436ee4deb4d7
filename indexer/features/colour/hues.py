"""How much of a picture's colour each hue holds, and which hues dominate.

A hue counts by area and by strength, so a red cloak outweighs as much brown, and the cast of a black shadow
counts for little. The constants are ours unless marked.
"""

import numpy as np

from indexer.features.colour.spaces import ramp
from indexer.features.colour.wheel import HUE_COUNT, Samples
from mappings.arrays import Floats

FULL_CHROMA = 45  # a colour any stronger draws the eye no more
COLD_GAIN = 0.8  # a sky that looks as blue as a field looks yellow has little over half its chroma
DOMINANT_SHARE = 0.85  # the thesis's threshold x, which it does not give
MAX_HUES = 5  # the thesis
FINE_STEPS = 10  # to a step of the wheel
ONE_HUE_WIDTH = 7  # fine steps
_FINE = np.arange(HUE_COUNT * FINE_STEPS)
_OFFSETS = (_FINE / FINE_STEPS - np.arange(HUE_COUNT)[:, None] + HUE_COUNT / 2) % HUE_COUNT - HUE_COUNT / 2
_MEMBERSHIP = ramp(np.abs(_OFFSETS), 0.75, 0.25)  # (12, 120): a colour near a hue is wholly that hue
_WINDOWS = (_FINE[:, None] + np.arange(ONE_HUE_WIDTH) - ONE_HUE_WIDTH // 2) % len(_FINE)  # (120, 7)


def hue_shares(samples: Samples) -> Floats:
    """Return each hue's share, (12,), of a picture that has some colour."""
    strength = np.minimum(samples.chroma * (1 + COLD_GAIN * np.maximum(-samples.warmth, 0)), FULL_CHROMA)
    places = np.rint(samples.hue * FINE_STEPS).astype(np.intp) % len(_FINE)
    fine = np.bincount(places, samples.coloured * strength * np.sqrt(samples.weight), len(_FINE))
    fine = fine / fine.sum()

    # One colour that happens to fall between two names is still one hue, and not an analogous pair.
    band = _WINDOWS[fine[_WINDOWS].sum(axis=1).argmax()]
    membership = _MEMBERSHIP.copy()
    if fine[band].sum() >= DOMINANT_SHARE:
        membership[:, band] = np.eye(HUE_COUNT)[:, [(membership[:, band] @ fine[band]).argmax()]]
    return np.asarray(membership @ fine)


def dominant_hues(shares: Floats) -> list[int]:
    """Return the fewest hues that hold most of the colour, largest first, from (12,) shares."""
    order = np.argsort(-shares.round(6), kind="stable")
    count = int(np.searchsorted(np.cumsum(shares[order]), DOMINANT_SHARE)) + 1
    return [int(hue) for hue in order[: min(count, MAX_HUES)]]
