"""A detail too small for the patches, found by sliding its lines over thumbnails. It must follow its source closely."""

from collections.abc import Sequence

import cv2
import numpy as np

from indexer.matching.families.compare import Candidate
from indexer.matching.families.lines import Grey, line_work, overlay
from indexer.matching.families.strength import score_of
from indexer.matching.geometry import MIRROR, cut_out, onto
from indexer.store import Snapshot
from mappings.arrays import Floats
from search.sources.alignments import Alignment
from search.sources.views import Subject, View

SIDE = 128  # pixels of a work, as the geometric mean of its sides
SHARES = 2 ** np.arange(-3.15, -1.6, 0.22)  # of that, for the detail
CHECKED = 4
SAME_LINES = 0.55


def small_details(snapshot: Snapshot, subject: Subject, view: View, rows: Sequence[int]) -> list[Alignment]:
    grey = np.asarray(cv2.cvtColor(subject.pixels, cv2.COLOR_RGB2GRAY), np.uint8)
    templates = [_shading(grey, share * SIDE) for share in SHARES]
    if not rows or min(templates[0].shape) < 6 or templates[0].std() < 1:
        return []
    works = {row: Candidate(view.patches, jpeg).grey for row in rows if (jpeg := snapshot.thumbnail(row))}
    placed = sorted(
        ((*_slide(templates, _shading(work, SIDE)), row) for row, work in works.items()), key=lambda one: -one[0]
    )
    found = []
    for _, fit, row in placed[:CHECKED]:
        part = cut_out(works[row], fit)
        ours = np.asarray(cv2.resize(grey, part.shape[::-1], interpolation=cv2.INTER_AREA), np.uint8)
        if (lines := overlay(line_work(ours), line_work(part), np.eye(3)).agreement) >= SAME_LINES:
            found.append(Alignment.of(row, score_of(lines / SAME_LINES), view, fit))
    return found


def _shading(grey: Grey, side: float) -> Floats:
    size = [max(round(length * side / np.sqrt(grey.size)), 1) for length in grey.shape[::-1]]
    levels = cv2.resize(grey, size, interpolation=cv2.INTER_AREA).astype(np.float32)
    return np.asarray(cv2.GaussianBlur(levels, (0, 0), 0.6) - cv2.GaussianBlur(levels, (0, 0), 2), np.float32)


def _slide(templates: Sequence[Floats], work: Floats) -> tuple[float, Floats]:
    """The best correlation, weighed by the detail's size, and the map from the detail to the work."""
    best = 0.0, np.eye(3)
    for template in templates:
        for step in (1, -1) if np.less(template.shape, work.shape).all() else ():
            _, peak, _, corner = cv2.minMaxLoc(cv2.matchTemplate(work, template[:, ::step].copy(), cv2.TM_CCORR_NORMED))
            if (weight := float(np.arctanh(min(peak, 0.99))) * template.size**0.4) > best[0]:
                box = np.array([*corner, *template.shape[::-1]]) / np.tile(work.shape[::-1], 2)
                best = weight, onto(*box) @ (np.eye(3) if step == 1 else MIRROR)
    return best
