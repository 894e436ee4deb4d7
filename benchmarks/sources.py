"""How well and how fast sources are found: `python -m benchmarks.sources DATA COLLECTION [PART...]`.

COLLECTION holds DATA's copies/sources and dore, among any other pictures. By default, all PARTS run.
"""

import csv
import sys
import time
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from statistics import mean, median
from typing import Any

import numpy as np

from benchmarks.keypoints import inliers, keypoints_of
from benchmarks.tile_panels import photograph, repaint
from indexer.features.networks import DINO, SIGLIP
from indexer.pipeline.describe.examples import describe_example
from indexer.reading.pictures import jpeg_of, read_picture
from indexer.store import Snapshot, Store
from mappings.arrays import Vectors
from mappings.fields import SPACES
from mappings.vectors import cosines
from search.backends.embedded import EmbeddedBackend
from search.backends.protocol import AllOf, Among, Not, Ranking, Selection
from search.sources import Match, find_sources

LARGE = 100_000
STORED = ("patches", "layout", "motifs")
Case = tuple[Path | bytes, list[int]]  # a query, and the rows of its sources


class Bench:
    def __init__(self, data: Path, snapshot: Snapshot) -> None:
        self.snapshot, self.backend = snapshot, EmbeddedBackend(snapshot)
        self.files = {
            row: Path(work.file).resolve() for row, work in snapshot.works(snapshot.rows.in_id_order.tolist())
        }
        rows = {file: row for row, file in self.files.items()}
        with (data / "copies/pairs.csv").open(encoding="utf-8") as file:
            self.copies: list[Case] = [
                (data / "copies" / pair["copy"], [rows[data / "copies" / pair["source"]]])
                for pair in csv.DictReader(file)
            ]
        repeats = [data / line for line in (data / "copies/repeats.txt").read_text("utf-8").splitlines()]
        self.selection = Not(Among(tuple(rows[file] for file in repeats if file in rows)))
        self.prints = [rows[file] for file in sorted((data / "dore/images").iterdir())]

    def ours(self, query: Path | bytes) -> list[Match]:
        return find_sources(self.snapshot, self.backend, read_picture(query), self.selection)

    def by_vector(self, space: str, query: Path | bytes) -> int:
        vector = describe_example(self.snapshot, query, [SPACES[space].step])[space]
        return int(self.backend.nearest(space, vector, self.selection, 1).rows[0])

    def report(self, name: str, cases: Sequence[Case]) -> None:
        answers = [(self.ours(query), right) for query, right in cases]
        first = mean(bool(matches) and matches[0].row in right for matches, right in answers)
        sure = [({match.row for match in matches if match.convincing}, right) for matches, right in answers]
        print(
            f"{name} ({len(cases)}): first {first:.3f},",
            f"sources convincing {mean(row in rows for rows, right in sure for row in right):.3f},",
            f"a wrong work convincing {mean(bool(rows - {*right}) for rows, right in sure):.3f}",
        )
        for space in (one for one in ("composition", "subject") if one in self.snapshot.spaces):
            self._beside(f"{space} vector", first, partial(self.by_vector, space), cases)

    def _beside(self, name: str, ours: float, method: Callable[[Path | bytes], int], cases: Sequence[Case]) -> None:
        first = mean(method(query) in right for query, right in cases)
        print(f"  {name}: first {first:.3f}, {first / ours:.2f} of ours", flush=True)

    def real(self) -> None:
        self.report("copies", self.copies)

    def keypoints(self) -> None:
        """Exhaustive matching is slow, so it is given an easier task: only the paired sources to choose from."""
        sources = {right[0]: keypoints_of(read_picture(self.files[right[0]]).pixels) for _, right in self.copies}

        def best(query: Path | bytes) -> int:
            points = keypoints_of(read_picture(query).pixels)
            return max(sorted(sources), key=lambda row: inliers(points, sources[row]))

        first = mean(best(query) in right for query, right in self.copies)
        print(f"RootSIFT + RANSAC among the {len(sources)} sources alone: first {first:.3f}")

    def tiles(self, washes: bool = False) -> None:
        chance = np.random.default_rng(0)
        paintings = (repaint(read_picture(self.files[row], 1000).pixels, chance, washes) for row in self.prints)
        photographs = [jpeg_of(photograph(painting, chance), 1000) for painting in paintings]
        cases: list[Case] = [(query, [row]) for query, row in zip(photographs, self.prints, strict=True)]
        self.report("simulated tile photographs" + washes * ", in flat washes", cases)

    def panels(self) -> None:
        chance = np.random.default_rng(0)
        cases: list[Case] = []
        for count in (2, 3) * 15:
            rows = chance.choice(self.prints, count, replace=False).tolist()
            parts = [repaint(read_picture(self.files[row], 1000).pixels, chance) for row in rows]
            cases.append((jpeg_of(np.hstack(parts).astype(np.uint8), 1000), rows))
        self.report("simulated panels of two or three prints", cases)

    def turned(self) -> None:
        pictures = (np.rot90(read_picture(query).pixels, 1 + at % 3) for at, (query, _) in enumerate(self.copies))
        cases = [(jpeg_of(one.copy(), 1000), right) for one, (_, right) in zip(pictures, self.copies, strict=True)]
        self.report("copies, turned", cases)

    def details(self) -> None:
        chance, cases = np.random.default_rng(1), []
        for row in [*self.prints[50:70], *(right[0] for _, right in self.copies[50:70])]:
            pixels, share = read_picture(self.files[row], 2000).pixels, chance.uniform(1 / 8, 1 / 5)
            top, left = (chance.uniform(0.05, 0.95 - share, 2) * pixels.shape[:2]).astype(int)
            height, width = (share * np.array(pixels.shape[:2])).astype(int)
            cases.append((jpeg_of(pixels[top : top + height, left : left + width].copy(), 1000), [row]))
        self.report("an eighth to a fifth of a work's own side", cases)

    def walls(self) -> None:
        chance, cases = np.random.default_rng(1), []
        for row in self.prints[50:80]:
            painting = repaint(read_picture(self.files[row], 1000).pixels, chance).astype(np.uint8)
            panel = read_picture(jpeg_of(painting, 420)).pixels
            wall = chance.uniform(90, 220, 3) * np.linspace(0.8, 1.1, 1400)[:, None] + chance.normal(
                0, 6, (1050, 1400, 1)
            )
            top, left = chance.integers(np.subtract(wall.shape[:2], panel.shape[:2]))
            wall[top : top + panel.shape[0], left : left + panel.shape[1]] = panel
            cases.append((jpeg_of(wall.clip(0, 255).astype(np.uint8), 1400), [row]))
        self.report("simulated panels that fill a tenth of a wall", cases)

    def cost(self) -> None:
        print(f"{sum(self.snapshot.vectors(name, np.array(self.prints[:1])).nbytes for name in STORED):,} bytes a work")
        pictures = [read_picture(query) for query, _ in self.copies[::6]]
        networks = _seconds(
            lambda picture: (SIGLIP.embed_image(picture.pixels), DINO.embed_image(picture.pixels)), pictures
        )
        search = partial(find_sources, self.snapshot, _Padded(self.snapshot))
        absent = Not(Among(tuple(right[0] for _, right in self.copies)))
        for name, selection in (("source present", AllOf()), ("source filtered out", absent)):
            took = _seconds(partial(search, selection=selection), pictures)
            print(f"among {LARGE:,}, {name}: {took:.2f} s, {took / networks:.1f} times the networks' {networks:.2f} s")


class _Padded(EmbeddedBackend):
    """Also scans and ranks as many random vectors as would bring the collection to LARGE works."""

    def nearest(self, space: str, vector: Vectors, selection: Selection, limit: int) -> Ranking:
        np.partition(cosines(vector, _filler(LARGE - self._snapshot.size, len(vector))), -limit)
        return super().nearest(space, vector, selection, limit)


@cache
def _filler(count: int, dimensions: int) -> Vectors:
    return np.random.default_rng(0).integers(-127, 128, (count, dimensions), np.int8)


def _seconds(job: Callable[[Any], object], inputs: Sequence[Any]) -> float:
    """The median processor time."""
    times = []
    for one in inputs:
        started = time.process_time()
        job(one)
        times.append(time.process_time() - started)
    return median(times)


PARTS: dict[str, Callable[[Bench], None]] = {
    "copies": Bench.real,
    "keypoints": Bench.keypoints,
    "tiles": Bench.tiles,
    "washes": partial(Bench.tiles, washes=True),
    "panels": Bench.panels,
    "turned": Bench.turned,
    "details": Bench.details,
    "walls": Bench.walls,
    "cost": Bench.cost,
}

if __name__ == "__main__":
    with Store(Path(sys.argv[2]).resolve()).read() as snapshot:
        bench = Bench(Path(sys.argv[1]).resolve(), snapshot)
        for part in sys.argv[3:] or PARTS:
            PARTS[part](bench)
