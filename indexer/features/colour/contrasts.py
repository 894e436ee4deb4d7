"""Six of Itten's seven contrasts. The seventh, simultaneous contrast, happens in the eye and is not in the pixels.

Itten describes them without numbers: the thresholds are ours. Areas are shares of the work.
"""

import numpy as np

from indexer.features.colour.harmony import STEPS
from indexer.features.colour.paper import Sheet
from indexer.features.colour.qualities import MIN_TEMPERATURE
from indexer.features.colour.wheel import HUE_COUNT, Samples
from mappings.arrays import Floats
from mappings.colour import VALUES

PLAIN_CHROMA = 12  # a hue can be named at a glance
VIVID_CHROMA = 40
DULL_CHROMA = 15
MIN_AREA = 0.012  # of a hue that takes part in a contrast
LIGHT_DARK_RATIO = 3.4  # of luma, leaving out the darkest 2% and the lightest 1%: the eye judges by ratio
FLARE = 0.12  # added to both, so that a dim light on black does not pass
INKED_SHADE = 0.55  # the same on paper, where black lines blend with the ground and the eye still sees them black
MIN_OPPOSITE = 0.15  # of the colour, on each side of the wheel
ACCENT_AREA = (0.005, 0.1)
# Red, yellow, green and blue, by hue. Orange is left out: flesh, wood and earth put it in nearly every painting.
CLEAR_FAMILIES = ((11, 0, 1), (3, 4), (5, 6), (7, 8, 9, 10))


def find_contrasts(samples: Samples, hue_shares: Floats, temperature_shares: Floats, sheet: Sheet | None) -> list[str]:
    """Name the contrasts in a work, given its (12,) hue shares and its shares of warm, cold and neutral."""
    nearest_hue = np.rint(samples.hue).astype(np.intp) % HUE_COUNT
    areas = np.bincount(nearest_hue[samples.chroma > PLAIN_CHROMA], minlength=HUE_COUNT) / len(nearest_hue)
    darkest, lightest = np.percentile(samples.luma, (2, 99))
    inked = sheet is not None and np.percentile(sheet.tones, 1) <= INKED_SHADE
    with_neighbours = (STEPS <= 1) @ hue_shares
    opposed = np.minimum(with_neighbours, np.roll(with_neighbours, HUE_COUNT // 2))
    vivid, dull = samples.chroma > VIVID_CHROMA, (samples.chroma < DULL_CHROMA) & (samples.luma > 0.2)
    # An accent is a little strong colour, far round the wheel from a hue that fills the rest.
    leading = hue_shares.argmax()
    accent = (STEPS[leading, nearest_hue] >= 4) & (samples.chroma > 2 * DULL_CHROMA)
    present = {
        "hue": sum(areas[list(family)].sum() >= MIN_AREA for family in CLEAR_FAMILIES) >= 3 and vivid.mean() > 0.03,
        "light-dark": inked or (lightest + FLARE) / (darkest + FLARE) >= LIGHT_DARK_RATIO,
        "cold-warm": temperature_shares[:2].min() >= MIN_TEMPERATURE,
        "complementary": opposed.max() >= MIN_OPPOSITE,
        "saturation": vivid.mean() > 0.08 and dull.mean() > 0.2,
        "extension": ACCENT_AREA[0] < accent.mean() < ACCENT_AREA[1] and with_neighbours[leading] > 0.65,
    }
    return [name for name in VALUES["contrasts"] if present[name]]
