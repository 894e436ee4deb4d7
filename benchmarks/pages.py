"""Measure the finding of illustrations on books that the probe has not seen, and what long PDFs cost.

    python -m benchmarks.pages DATA [--cache FILE] [--fit]

DATA holds `boxes.csv`, with `file`, `book`, `kind` and the corners `x0`, `y0`, `x1` and `y1` as shares of the page.
`--fit` then fits the probe on every page, and saves it in the package.
"""

import argparse
import csv
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from indexer.features.illustrations import PAGE_SIDE, PROBE, boxes_from, find_boxes, page_patches
from indexer.features.networks import NETWORKS, prepare
from indexer.pipeline.describe.steps import STEPS
from indexer.reading.pictures import read_picture
from indexer.reading.pictures.parts import overlap
from indexer.store.settings import Settings

FOLDS = 4
PENALTY = 3000
PLAIN_SHARE = 0.15  # of the patches of text and bare paper that are learnt from
LARGE = 150  # patches, beyond which an illustration weighs no more
NEUTRAL = ("ornament", "device")
READ_BOOK = """import sys
from pathlib import Path
from indexer.reading.pictures import read_picture
from indexer.reading.pictures.indexed import contents_of
for page in range(len(contents_of(sys.argv[1]))):
    read_picture(Path(sys.argv[1]), page=page + 1)
print(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])"""


def cover(boxes: dict[str, list], kinds: tuple[str, ...], grid: tuple[int, int]) -> np.ndarray:
    """(patches,): how much of each lies in a box of these kinds."""
    fine = np.zeros((4 * grid[0], 4 * grid[1]))
    for x, y, width, height in (box * np.tile(fine.shape[::-1], 2) for kind in kinds for box in boxes[kind]):
        fine[max(round(y), 0) : round(y + height), max(round(x), 0) : round(x + width)] = 1
    return fine.reshape(grid[0], 4, grid[1], 4).mean(axis=(1, 3)).ravel()


def fit(patches: list[np.ndarray], drawn: list[dict[str, list]]) -> np.ndarray:
    chance, samples = np.random.default_rng(0), []
    for page, boxes in zip(patches, drawn, strict=True):
        picture, mark, ornament = (
            cover(boxes, kinds, page.shape[:2]) for kinds in (("illustration",), ("initial", "stamp"), NEUTRAL)
        )
        kept = (picture > 0) | (mark > 0.3) | (ornament > 0.5) | (chance.random(len(picture)) < PLAIN_SHARE)
        weights = np.select([picture > 0.5, ornament > 0.5], [2 * LARGE / max(picture.sum(), LARGE), 1], 3)
        samples.append((page.reshape(len(picture), -1)[kept], picture[kept] > 0.5, weights[kept]))
    model = LogisticRegression(alpha=PENALTY, max_iter=300).fit(*map(np.concatenate, zip(*samples, strict=True)))
    return np.append(model.coef_[0], model.intercept_).astype(np.float32)


def tally(found: np.ndarray, boxes: dict[str, list]) -> tuple[int, int, int]:
    """Illustrations that were found one by one, those that were drawn, and boxes that fit none, nor an ornament."""
    fits = np.array([[overlap(one, other) >= 0.5 for other in boxes["illustration"]] for one in found], bool)
    fits = fits.reshape(len(found), len(boxes["illustration"]))
    neutral = [any(overlap(one, other) >= 0.5 for kind in NEUTRAL for other in boxes[kind]) for one in found]
    return fits.any(axis=0).sum(), fits.shape[1], (~fits.any(axis=1) & ~np.array(neutral, bool)).sum()


def report_cost(paths: list[Path]) -> None:
    def seconds(job) -> float:
        job(paths[0])
        start = time.process_time()
        for path in paths:
            job(path)
        return (time.process_time() - start) / len(paths)

    def search(path: Path) -> None:
        page = read_picture(path, PAGE_SIDE)
        find_boxes(page.pixels, (page.width, page.height), None)

    def describe(path: Path) -> None:
        picture = read_picture(path)
        for step in STEPS.values():
            if step.wanted(Settings()):
                step.measure(picture, Settings())

    searching, describing = seconds(search), seconds(describe)
    print(f"Searching a page takes {searching:.2f} s, {searching / describing:.1f} times describing a picture")


def report_memory(paths: list[Path]) -> None:
    for count in (50, 1000):
        with tempfile.TemporaryDirectory() as folder:
            first, *others = (Image.open(paths[at % len(paths)]).reduce(2) for at in range(count))
            first.save(book := Path(folder, "book.pdf"), save_all=True, append_images=others)
            kilobytes = int(subprocess.check_output([sys.executable, "-c", READ_BOOK, book]))
        print(f"Listing and reading a PDF of {count:,} pages takes {kilobytes // 1000} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path, help="an .npz file in which to keep the pages' patches")
    parser.add_argument("--fit", action="store_true")
    options = parser.parse_args()
    prepare(NETWORKS)
    drawn, books = defaultdict(lambda: defaultdict(list)), {}
    for row in csv.DictReader((options.data / "boxes.csv").read_text("utf-8").splitlines()):
        books[path := options.data / row["file"]] = row["book"]
        if row["kind"] != "none":
            left, top, right, bottom = (float(row[key]) for key in ("x0", "y0", "x1", "y1"))
            drawn[path][row["kind"]].append(np.array([left, top, right - left, bottom - top]))
    pages = {path: read_picture(path, PAGE_SIDE).pixels for path in books}
    patches = dict(np.load(options.cache)) if options.cache and options.cache.exists() else {}
    if not patches:
        patches = {path.name: page_patches(pixels) for path, pixels in pages.items()}
        if options.cache:
            np.savez(options.cache, **patches)

    def fitted_on(paths: list[Path]) -> np.ndarray:
        return fit([patches[path.name].astype(np.float32) for path in paths], [drawn[path] for path in paths])

    folds, counts = {book: at % FOLDS for at, book in enumerate(sorted({*books.values()}))}, []
    for fold in range(FOLDS):
        probe = fitted_on([path for path in books if folds[books[path]] != fold])
        for path in (path for path in books if folds[books[path]] == fold):
            corners = boxes_from(pages[path], expit(patches[path.name] @ probe[:-1] + probe[-1]))
            boxes = np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]])
            counts.append(tally(boxes / np.tile(pages[path].shape[1::-1], 2), drawn[path]))
    found, wanted, wrong = np.sum(counts, axis=0)
    print(f"{wanted} illustrations: recall {found / wanted:.2f}, precision {found / (found + wrong):.2f}")
    if options.fit:
        np.save(PROBE, fitted_on(list(books)))
    report_cost(list(books)[::20])
    report_memory(list(books))


if __name__ == "__main__":
    main()
