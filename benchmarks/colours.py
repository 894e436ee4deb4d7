"""Measure the colour descriptions on real pictures, and draw contact sheets to judge them by.

    python -m benchmarks.colours DATA [--sheets FOLDER]

DATA holds `woodcuts/images` (black ink on paper) and `paintings/images`. Surrounds, washes and inks are added to
these, so that the right answer is known.
"""

import argparse
import io
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from indexer.features.colour import describe_colour
from indexer.reading.pictures import jpeg_of, read_picture
from mappings.arrays import Pixels
from mappings.colour import VALUES

CHART = ("#00a0dc", "#009646", "#fae61e", "#dc1e28", "#d7147d", "#ffffff", "#28286e", "#808080", "#141414")
WASHES = {"red": (1, 0.72, 0.72), "yellow": (1, 0.98, 0.6), "green": (0.74, 0.94, 0.78), "blue": (0.72, 0.85, 1)}
INKS = {"red": (170, 40, 35), "blue": (35, 60, 140)}
THUMBNAIL, CAPTION, ROW_LENGTH = 150, 26, 12


def photographed(pixels: Pixels) -> Pixels:
    """Add a little grain, and pass the picture through JPEG."""
    grain = np.random.default_rng(0).normal(0, 1.5, (*pixels.shape[:2], 1))
    return np.asarray(Image.open(io.BytesIO(jpeg_of((pixels + grain).clip(0, 255).astype(np.uint8), 512, 90))))


def mounted(pixels: Pixels, colour: tuple[int, int, int], margin: float = 0.15) -> Pixels:
    width = round(margin * min(pixels.shape[:2])) + 2
    return cv2.copyMakeBorder(pixels, width, width * 3 // 2, width, width, cv2.BORDER_CONSTANT, value=colour)


def with_strip(pixels: Pixels, patches: tuple[str, ...], gap: int = 0) -> Pixels:
    """Lay a row of patches below the picture, with a grey gap between."""
    height, width = pixels.shape[:2]
    row = np.frombuffer(bytes.fromhex("".join(patches).replace("#", "")), np.uint8).reshape(1, -1, 3)
    strip = cv2.resize(row, (width, height // 8 + 3), interpolation=cv2.INTER_NEAREST)
    return np.vstack([pixels, np.full((gap, width, 3), 110, np.uint8), strip])


def askew(pixels: Pixels) -> Pixels:
    """Lay the picture a degree and a half off square, on a green mount that is lit from one side."""
    green = (70, 110, 85)
    turned = np.array(Image.fromarray(mounted(pixels, green)).rotate(1.5, Image.Resampling.BICUBIC, fillcolor=green))
    return (turned * np.linspace(0.92, 1, turned.shape[1])[:, None]).astype(np.uint8)


def halved(pixels: Pixels) -> Pixels:
    return np.asarray(Image.fromarray(pixels).reduce(2))


def as_tondo(pixels: Pixels, colour: tuple[int, int, int]) -> Pixels:
    down, across = (np.linspace(-1, 1, side) for side in pixels.shape[:2])
    return np.where(np.hypot(down[:, None], across)[..., None] <= 1, pixels, np.array(colour, np.uint8))


SURROUNDS: dict[str, Callable[[Pixels], Pixels]] = {
    "none (3 pixels trimmed)": lambda pixels: pixels[3:-3, 3:-3],
    "white mount": partial(mounted, colour=(250, 250, 248)),
    "cream mount": partial(mounted, colour=(236, 226, 200)),
    "grey mount": partial(mounted, colour=(128, 128, 128)),
    "blue mount": partial(mounted, colour=(60, 90, 150)),
    "askew on an unevenly lit mount": askew,
    "black border": partial(mounted, colour=(6, 6, 6), margin=0.05),
    "red mount in a black border": lambda pixels: mounted(mounted(pixels, (130, 40, 40)), (6, 6, 6), 0.05),
    "chart touching the sheet": partial(with_strip, patches=CHART),
    "ruler touching the sheet": partial(with_strip, patches=("#101010", "#f5f5f5") * 8),
    "chart on a grey backdrop": lambda pixels: mounted(with_strip(pixels, CHART, gap=8), (110, 110, 110), 0.06),
}


def washed(pixels: Pixels, wash: tuple[float, float, float]) -> Pixels:
    """Tint a sixteenth of the sheet."""
    height, width = pixels.shape[:2]
    tinted = pixels.astype(float)
    tinted[height // 2 : height * 3 // 4, width // 4 : width // 2] *= wash
    return tinted.astype(np.uint8)


def reinked(pixels: Pixels, ink: tuple[int, int, int]) -> Pixels:
    """Pull the same block in another ink, on cream paper."""
    grey = pixels.mean(axis=2, keepdims=True)
    darkest, paper = np.percentile(grey, (2, 80))
    bare = ((grey - darkest) / (paper - darkest + 1)).clip(0, 1)
    return (bare * (232, 218, 186) + (1 - bare) * ink).astype(np.uint8)


def stained(pixels: Pixels) -> Pixels:
    """Spread a damp stain from one corner, and let the light fall off by a third across the sheet."""
    down, across = np.meshgrid(*(np.linspace(0, 1, side) for side in pixels.shape[:2]), indexing="ij")
    damp = (1.5 - 3 * np.hypot(down, across)).clip(0, 1)[..., None]
    return (pixels * (1 - damp * (0.06, 0.12, 0.22)) * (1 - across[..., None] / 3)).astype(np.uint8)


def describe(pictures: list[Pixels], change: Callable[[Pixels], Pixels]) -> list[dict]:
    return [describe_colour(photographed(change(pixels))).attributes for pixels in pictures]


def report_surrounds(name: str, pictures: list[Pixels]) -> None:
    print(f"\n{len(pictures)} {name}, unchanged by a surround: harmony, temperature, leading hue, all facets")
    plain = describe(pictures, lambda pixels: pixels)
    for surround, add in SURROUNDS.items():
        same = [
            (
                before["harmony"] == after["harmony"],
                before["temperature"] == after["temperature"],
                before["hues"][:1] == after["hues"][:1],
                all(before[facet] == after[facet] for facet in VALUES),
            )
            for before, after in zip(plain, describe(pictures, add), strict=True)
        ]
        print(f"  {surround:30}", *(f"{share:5.0%}" for share in np.mean(same, axis=0)))


def report_copies(name: str, pictures: list[Pixels]) -> None:
    print(f"\n{len(pictures)} {name}, with all facets unchanged by one change alone")
    white, black = (250, 250, 248), (6, 6, 6)
    pairs = {
        "JPEG at quality 85": (np.copy, lambda pixels: read_picture(jpeg_of(pixels, 512, 85)).pixels),
        "half size": (np.copy, halved),
        "white mount": (np.copy, partial(mounted, colour=white)),
        "grey mount": (np.copy, partial(mounted, colour=(128, 128, 128))),
        "a tondo on white or black": (partial(as_tondo, colour=white), partial(as_tondo, colour=black)),
    }
    for change, copies in pairs.items():
        colours = ([describe_colour(copy(pixels)).attributes for copy in copies] for pixels in pictures)
        same = [all(first[facet] == second[facet] for facet in VALUES) for first, second in colours]
        print(f"  {change:30} {np.mean(same):5.0%}")


def report_added_colour(woodcuts: list[Pixels]) -> None:
    print(f"\n{len(woodcuts)} woodcuts given a colour: seen as coloured, led by that hue or a neighbour")
    changes = {(hue, "wash"): partial(washed, wash=wash) for hue, wash in WASHES.items()}
    changes |= {(hue, "ink"): partial(reinked, ink=ink) for hue, ink in INKS.items()}
    for (hue, kind), change in changes.items():
        leading = ["".join(colour["hues"][:1]) for colour in describe(woodcuts, change)]
        seen, right = np.mean([(bool(found), hue in found) for found in leading], axis=0)
        print(f"  {hue + ' ' + kind:30} {seen:5.0%} {right:5.0%}")
    achromatic = np.mean([colour["harmony"] == "achromatic" for colour in describe(woodcuts, stained)])
    print(f"  still achromatic when stained and unevenly lit: {achromatic:.0%}")


def report_collection(name: str, pictures: list[Pixels]) -> list[dict]:
    start = time.process_time()
    colours = [describe_colour(pixels).attributes for pixels in pictures]
    print(f"\n{len(pictures)} {name}: {1000 * (time.process_time() - start) / len(pictures):.1f} ms each")
    for facet in ("harmony", "temperature", "paper"):
        counts = Counter(colour[facet] for colour in colours).most_common()
        print(f"  {facet}:", ", ".join(f"{value} {count / len(colours):.1%}" for value, count in counts))
    return colours


def contact_sheet(facet: str, pictures: list[Pixels], colours: list[dict]) -> Image.Image:
    """Draw a row for each value, of works taken evenly from all that have it."""
    sheet = Image.new("RGB", (ROW_LENGTH * THUMBNAIL, len(VALUES[facet]) * (THUMBNAIL + CAPTION)), "#303030")
    for row, value in enumerate(VALUES[facet]):
        members = [pixels for pixels, colour in zip(pictures, colours, strict=True) if colour[facet] == value]
        top = row * (THUMBNAIL + CAPTION)
        ImageDraw.Draw(sheet).text((4, top + 3), f"{value} ({len(members)})", font=ImageFont.load_default(18))
        for column, member in enumerate(np.linspace(0, len(members) - 1, min(len(members), ROW_LENGTH), dtype=int)):
            thumbnail = Image.fromarray(members[member])
            thumbnail.thumbnail((THUMBNAIL - 4, THUMBNAIL - 4))
            sheet.paste(thumbnail, (column * THUMBNAIL + 2, top + CAPTION))
    return sheet


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sheets", type=Path, help="folder for harmony.jpg and temperature.jpg")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    woodcuts, paintings = (
        [read_picture(path).pixels for path in sorted((options.data / name / "images").iterdir())[part]]
        for name, part in (("woodcuts", slice(5, None, 10)), ("paintings", slice(None)))
    )
    report_collection("woodcuts", woodcuts)
    colours = report_collection("paintings", paintings)
    if options.sheets:
        options.sheets.mkdir(parents=True, exist_ok=True)
        for facet in ("harmony", "temperature"):
            contact_sheet(facet, paintings, colours).save(options.sheets / f"{facet}.jpg", quality=88)
    report_added_colour(woodcuts[::6])
    report_copies("woodcuts", woodcuts)
    report_copies("paintings", paintings)
    report_surrounds("woodcuts", woodcuts[::6])
    report_surrounds("paintings", paintings[::8])


if __name__ == "__main__":
    main()
