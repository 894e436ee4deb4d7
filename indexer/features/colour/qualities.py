"""Temperature, saturation, lightness and clarity.

Each sorts the picture into three families, and names the largest, or the largest two where the second rivals it.
The names are the thesis's; it gives no rules, so these are ours.
"""

import numpy as np

from indexer.features.colour.spaces import ramp
from indexer.features.colour.wheel import Samples
from mappings.arrays import Floats
from mappings.colour import LIGHTNESSES, SATURATIONS, TONES

# The chroma at which a hue starts to have a temperature, and has it in full. Varnish and lamps add yellow to
# everything, so a faint yellow is still neutral where as faint a blue is already cold.
WARM_CHROMA, COLD_CHROMA = (5, 18), (2, 9)
RIVAL = 0.45  # of the largest family's share
NEUTRAL_WEIGHT = 0.5  # greys take their temperature from the colours beside them
MIN_TEMPERATURE = 0.15  # share of warm, and of cold, for the two to be in contrast
OPPOSING_TEMPERATURE = 0.3  # of the larger of the two, for the picture to be named after both
SATURATION_CHROMA = (18, 42)  # between desaturated, middle and saturated
TONE_LUMA = (0.36, 0.62)  # between dark, middle and light
EXTREME_LUMA = (0.17, 0.8)  # mean of a very dark and a very light picture
CLEAR_CHROMA = 36  # reached by the strongest tenth of a clear picture
CLARITIES = (("dull", "clear"), ("ground", "spectral"), ("soft", "sharp"))  # for dark, middle and light pictures


def _leaders(shares: Floats) -> list[int]:
    first, second = map(int, np.argsort(-shares, kind="stable")[:2])
    return [first, second] if shares[second] >= RIVAL * shares[first] else [first]


def _three_families(values: Floats, bounds: tuple[float, float], weights: Floats | None = None) -> Floats:
    totals = np.bincount((values > bounds[0]).astype(np.intp) + (values > bounds[1]), weights, 3)
    return np.asarray(totals / totals.sum())


def temperature_shares(samples: Samples) -> Floats:
    """Return the shares of warm, cold and neutral, (3,)."""
    warm = np.average(np.maximum(samples.warmth, 0) * ramp(samples.chroma, *WARM_CHROMA), weights=samples.weight)
    cold = np.average(np.maximum(-samples.warmth, 0) * ramp(samples.chroma, *COLD_CHROMA), weights=samples.weight)
    return np.array([warm, cold, 1 - warm - cold])


def saturation_shares(samples: Samples) -> Floats:
    """Return the shares of desaturated, middle and saturated colour, (3,)."""
    return _three_families(samples.chroma, SATURATION_CHROMA, samples.weight)


def name_temperature(shares: Floats) -> str:
    """Name the shares of warm, cold and neutral."""
    warm, cold, neutral = shares
    if min(warm, cold) >= max(MIN_TEMPERATURE, OPPOSING_TEMPERATURE * max(warm, cold)):
        return "warm-cold"
    side = "warm" if warm > cold else "cold"
    leaders = _leaders(np.array([max(warm, cold), NEUTRAL_WEIGHT * neutral]))
    return "-".join((side, "neutral")[leader] for leader in sorted(leaders))


def name_saturation(shares: Floats) -> str:
    """Name the shares of desaturated, middle and saturated colour."""
    return "-".join(SATURATIONS[leader] for leader in sorted(_leaders(shares)))


def name_lightness(luma: Floats) -> str:
    leaders = _leaders(_three_families(luma, TONE_LUMA))
    if len(leaders) == 1 and not EXTREME_LUMA[0] <= luma.mean() <= EXTREME_LUMA[1]:
        return LIGHTNESSES[2 * leaders[0]]
    return "-".join(TONES[leader] for leader in leaders)


def name_clarity(samples: Samples, luma: Floats) -> str:
    muted, clear = CLARITIES[np.searchsorted(TONE_LUMA, luma.mean())]
    return clear if (samples.chroma > CLEAR_CHROMA).mean() > 0.1 else muted
