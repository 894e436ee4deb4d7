"""The colour facets of a work, and every value that each can take.

The names are Ivanova's (2011) and Itten's. Scales run from low to high, and the hues go round the artists' wheel.
"""

from itertools import combinations, permutations

HUE_SWATCHES: dict[str, str] = {
    "red": "#d92121",
    "red-orange": "#e6521f",
    "orange": "#f08a24",
    "yellow-orange": "#f5bf1d",
    "yellow": "#ebe81e",
    "yellow-green": "#6fbf3a",
    "green": "#259957",
    "blue-green": "#1f9999",
    "blue": "#2569b8",
    "blue-violet": "#5834b0",
    "violet": "#8c2e8f",
    "red-violet": "#b8256e",
}
HUES = tuple(HUE_SWATCHES)
SATURATIONS = ("desaturated", "middle", "saturated")
LIGHTNESSES = ("very-dark", "dark", "middle", "light", "very-light")
TONES = ("dark", "middle", "light")

VALUES: dict[str, tuple[str, ...]] = {
    "harmony": (
        "achromatic",
        "monochromatic",
        "analogous",
        "complementary",
        "split-complementary",
        "double-complementary",
        "partial-triad",
        "triad",
        "tetrad",
        "polychrome",
    ),
    "hues": HUES,
    "temperature": ("warm", "cold", "neutral", "warm-cold", "warm-neutral", "cold-neutral"),
    "saturation": (*SATURATIONS, *map("-".join, combinations(SATURATIONS, 2))),
    "paper": ("white", "cream", "brown", "grey", "tinted"),
    "contrasts": ("hue", "light-dark", "cold-warm", "complementary", "saturation", "extension"),
    # A pair of tones names the larger first: dark-light is a dark picture with lights in it.
    "lightness": (*LIGHTNESSES, *map("-".join, permutations(TONES, 2))),
    "clarity": ("soft", "sharp", "ground", "spectral", "dull", "clear"),
}
