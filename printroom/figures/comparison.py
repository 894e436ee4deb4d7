"""A figure of a copy beside its source, and of the two laid over each other."""

import os
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from indexer.reading.pictures import Picture
from indexer.store import Snapshot
from mappings.arrays import Floats, Pixels
from mappings.work import Region, Work
from printroom.figures import DOTS_PER_INCH, check_target
from search.sources import Match
from search.sources.trace import QueryPicture

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SIDE = 2000  # pixels: 300 to the inch, for a panel that fills a page's width
_WIDTH = 10.0  # inches
# Orange and blue are told apart by nearly all readers.
_COPY_INK, _SOURCE_INK = np.array([0.95, 0.45, 0.05]), np.array([0.05, 0.45, 0.85])


def write_figure(copy: QueryPicture, row: int, match: Match, path: Path) -> None:
    from matplotlib.figure import Figure

    snapshot = copy.snapshot
    check_target(snapshot, path, copy.given)
    source = snapshot.work(row)
    left, right = copy.read(_SIDE), snapshot.picture(row).read(_SIDE)
    overlay = _overlay(left, right, match)

    shapes = [pixels.shape[1] / pixels.shape[0] for pixels in (left.pixels, right.pixels, overlay)]
    ratios = np.clip(shapes, 0.6, 2)
    figure = Figure((_WIDTH, _WIDTH / ratios.sum() + 1), layout="constrained")
    panels = figure.subplots(1, 3, width_ratios=ratios)
    name = "The photograph" if isinstance(copy.given, bytes) else os.path.basename(copy.given)
    turned = ", reversed," if match.mirrored else ""
    captions = (
        _caption(snapshot, copy.work) if copy.work else name,
        _caption(snapshot, source),
        f"The marked part of (a) in orange, and (b){turned} in blue; black where they agree. Score {match.score:.2f}.",
    )
    _show(panels[0], left, match.query_region, _COPY_INK)
    _show(panels[1], right, match.region, _SOURCE_INK)
    panels[2].imshow(overlay)
    for letter, panel, caption, ratio in zip("abc", panels, captions, ratios, strict=True):
        lines = textwrap.wrap(f"({letter}) {caption}", int(165 * ratio / ratios.sum()), max_lines=4, placeholder=" …")
        panel.set_xlabel("\n".join(lines), loc="left", fontsize=7.5, family="serif", parse_math=False)
        panel.set(xticks=[], yticks=[], frame_on=False, anchor="S")
    figure.savefig(path, dpi=DOTS_PER_INCH, bbox_inches="tight", facecolor="white")


def _caption(snapshot: Snapshot, work: Work) -> str:
    roles = snapshot.settings.roles
    told = [work.catalogue.get(roles.get(role, "")) for role in ("maker", "title", "date")]
    return ", ".join(filter(None, told)) or os.path.basename(work.file)


def _show(panel: Axes, picture: Picture, region: Region, ink: Floats) -> None:
    from matplotlib.patches import Rectangle

    panel.imshow(picture.pixels, extent=(0, picture.width, picture.height, 0))
    panel.add_patch(Rectangle(region[:2], *region[2:], fill=False, edgecolor=tuple(ink), linewidth=1.2, clip_on=False))


def _overlay(copy: Picture, source: Picture, match: Match) -> Pixels:
    """The copy's matching region, with the source brought into its frame."""
    x, y, width, height = match.query_region
    zoom = _SIDE / 2 / max(width, height, 1)
    size = max(round(width * zoom), 1), max(round(height * zoom), 1)
    to_copy = np.array([[1 / zoom, 0, x], [0, 1 / zoom, y], [0, 0, 1]])
    inked = []
    for picture, to_full in ((copy, to_copy), (source, match.transform @ to_copy)):
        scale = picture.pixels.shape[1] / picture.width
        to_pixels = np.diag([scale, scale, 1]) @ to_full
        blur = max(np.sqrt(abs(np.linalg.det(to_pixels[:2, :2]))) / 3, 0.1)  # fine hatching must not alias
        darkness = cv2.GaussianBlur(_darkness(picture.pixels), (0, 0), blur)
        inked.append(cv2.warpPerspective(darkness, to_pixels, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP))
    first, second = np.stack(inked)[..., None]
    shared = np.minimum(first, second)
    sheet = 1 - shared - (first - shared) * (1 - _COPY_INK) - (second - shared) * (1 - _SOURCE_INK)
    return np.asarray(np.rint(sheet * 255), np.uint8)


def _darkness(pixels: Pixels) -> Floats:
    """From 0 for the picture's paper to 1 for its deepest ink."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
    ink, paper = np.percentile(grey, (2, 90))
    return np.asarray(((paper - grey) / max(paper - ink, 1)).clip(0, 1), np.float32)
