"""A plate: works or details in rows, from their full-size scans, with numbered captions."""

import re
import textwrap
from collections.abc import Sequence
from itertools import batched
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from indexer.errors import QueryError, did_you_mean
from indexer.matching.geometry import onto
from indexer.store import NONE, Snapshot
from mappings.arrays import Pixels
from mappings.work import Work
from printroom.figures import DOTS_PER_INCH, check_target
from search.sources.links import Linker
from search.tracing.motifs import Detail

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CAPTION = "{number}. {maker}, {title}, {date}"
MAX_PICTURES, MAX_COLUMNS = 100, 8
WIDTH, PAGE_HEIGHT, GAP = 7.0, 10.0, 0.15  # inches
POINTS, LINE, MAX_LINES, LETTERS_PER_INCH = 7.5, 0.135, 8, 16
MIN_SCORE = 0.35  # with less, a work is not aligned
_ROLES = ("title", "maker", "date", "inventory", "medium")
_Item = tuple[Pixels, list[str]]


def write_plate(
    snapshot: Snapshot, given: Sequence[str | Detail], path: Path, caption: str, columns: int | None, aligned: bool
) -> None:
    from matplotlib.backends.backend_pdf import PdfPages

    check_target(snapshot, path)
    if not 0 < len(given) <= MAX_PICTURES:
        raise QueryError(f"A plate has 1 to {MAX_PICTURES} pictures, not {len(given):,}.")
    columns = min(len(given), 2 if len(given) == 4 else 3 if len(given) < 13 else 4) if columns is None else columns
    if not 0 < columns <= MAX_COLUMNS:
        raise QueryError(f"A plate has 1 to {MAX_COLUMNS} columns.")
    cell = (WIDTH - GAP * (columns + 1)) / columns
    rows = [snapshot.row_of(one.work if isinstance(one, Detail) else one) for one in given]
    texts = [_caption(snapshot, caption, snapshot.work(row), number) for number, row in enumerate(rows, 1)]
    items: list[_Item] = []
    for one, row, text in zip(given, rows, texts, strict=True):
        region, changes = one.region if isinstance(one, Detail) else None, []
        pixels = snapshot.picture(row).read(round(1.3 * cell * DOTS_PER_INCH), region).pixels
        if isinstance(one, Detail):
            changes = ["detail", *["shown in reverse"] * (aligned and one.mirrored)]
            pixels = pixels[:, :: -1 if aligned and one.mirrored else 1]
        elif aligned and items:
            pixels, changes = _aligned(snapshot, rows[0], items[0][0], row, pixels)
        told = f"{text} ({', '.join(changes)})" if changes else text
        items.append((pixels, textwrap.wrap(told, int(cell * LETTERS_PER_INCH), max_lines=MAX_LINES, placeholder=" …")))
    lines = list(batched(items, columns, strict=False))
    if path.suffix.lower() != ".pdf":
        _sheet(lines, cell).savefig(path, dpi=DOTS_PER_INCH)
        return
    pages: list[list[Sequence[_Item]]] = [[]]
    for line in lines:
        if pages[-1] and sum(sum(_heights(one, cell)) for one in (*pages[-1], line)) > PAGE_HEIGHT:
            pages.append([])
        pages[-1].append(line)
    with PdfPages(path) as document:
        for page in pages:
            document.savefig(_sheet(page, cell), dpi=DOTS_PER_INCH)


def _caption(snapshot: Snapshot, template: str, work: Work, number: int) -> str:
    """An empty field takes the comma before or after it along."""
    settings = snapshot.settings
    fields = dict.fromkeys([*settings.columns, *_ROLES], "") | work.catalogue
    fields |= {role: work.catalogue.get(column, "") for role, column in settings.roles.items()}
    fields |= {"number": str(number), "id": work.id, "title": fields["title"] or Path(work.file).stem}

    def filled(field: re.Match[str]) -> str:
        if field[1] not in fields:
            raise QueryError(f"A caption cannot have {field[0]}. {did_you_mean(field[1], fields)}")
        return fields[field[1]] or "\0"

    return re.sub(r"[,;] *\0|\(\0\)|\0(?:[,;] *\0)*[,;]? *", "", re.sub(r"\{([^{}]*)\}", filled, template)).strip()


def _aligned(snapshot: Snapshot, first: int, ground: Pixels, row: int, pixels: Pixels) -> tuple[Pixels, list[str]]:
    """In the first picture's frame."""
    if "patches" not in snapshot.steps_by_array or NONE in snapshot.slots("structure")[[first, row]]:
        raise QueryError("Aligning needs the networks' vectors. `printroom index --models` makes them.")
    if (link := Linker(snapshot, figures=True).link(first, row)).score < MIN_SCORE:
        return pixels, []
    size = ground.shape[1], ground.shape[0]
    sampling = onto(-0.5, -0.5, *pixels.shape[1::-1]) @ link.fit @ np.linalg.inv(onto(-0.5, -0.5, *size))
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    warped = cv2.warpPerspective(pixels, sampling, size, flags=flags, borderValue=(255, 255, 255))
    return np.asarray(warped), ["aligned to 1", *["shown in reverse"] * link.mirrored]


def _heights(line: Sequence[_Item], cell: float) -> tuple[float, float]:
    """Of a line's pictures, and of its captions with the gap below."""
    tallest = max(pixels.shape[0] / pixels.shape[1] for pixels, _ in line)
    return cell * min(tallest, 1.3), LINE * max(len(text) for _, text in line) + 2 * GAP


def _sheet(lines: Sequence[Sequence[_Item]], cell: float) -> Figure:
    from matplotlib.figure import Figure

    height = GAP + sum(sum(_heights(line, cell)) for line in lines)
    figure, top = Figure((WIDTH, height), facecolor="white"), height - GAP
    for line in lines:
        tall, below = _heights(line, cell)
        for at, (pixels, text) in enumerate(line):
            left = (GAP + at * (cell + GAP)) / WIDTH
            panel = figure.add_axes((left, (top - tall) / height, cell / WIDTH, tall / height), anchor="SW")
            panel.imshow(pixels)
            panel.set_axis_off()
            place = left, (top - tall - GAP / 2) / height
            figure.text(*place, "\n".join(text), va="top", fontsize=POINTS, family="serif", parse_math=False)
        top -= tall + below
    return figure
