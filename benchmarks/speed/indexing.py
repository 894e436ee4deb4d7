"""Indexing into a new collection, beside the plain pipeline of `indexing_plain.py`.

Both sides are timed as whole commands, start-up and the loading of models included, after a run that warms the disk's
cache. Everything is on: every default step, families, and the descriptors with 4 × 4 tiles.
"""

import pickle
import shutil
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import numpy as np
from PIL import Image

from benchmarks.speed.bench import Bench
from benchmarks.speed.lines import Line, Ratio, timed
from benchmarks.speed.running import command, compiled
from indexer.store import Store
from mappings.colour import VALUES
from mappings.fields import NETWORK_BLOCKS
from mappings.vectors import to_unit

MOSAICS = 60
MOSAIC_SIZE = (6000, 4000)
MOSAIC_QUALITY = 90
MIN_COSINE = 0.99  # in the mean, for each of the networks' vectors


def measure(bench: Bench) -> Iterator[Line]:
    engravings = bench.data / "dore" / "images"
    with compiled(bench), bench.scratch() as scratch:
        (few := scratch / "few").mkdir()
        for path in sorted(engravings.iterdir())[:3]:
            shutil.copy(path, few)
        _index(few, scratch, "--tiles", "4x4")
        _plain(few, scratch)

        work, ours = "Indexing 1,000 px JPEGs, everything on", _index(engravings, scratch, "--tiles", "4x4")
        yield _ratio(work, "plain pipeline", ours, _plain(engravings, scratch), 2.2)
        if "avx512_bf16" in Path("/proc/cpuinfo").read_text():
            theirs = _plain(engravings, scratch, "--precision", "bfloat16")
            yield _ratio(work, "plain pipeline in bfloat16, which this processor has", ours, theirs, None)
        default, bare = (_index(engravings, scratch, *options)[1] for options in ([], ["--no-models"]))
        yield f"The same pictures take {default:.1f} s without --tiles, and {bare:.1f} s with --no-models."

        (mosaics := scratch / "mosaics").mkdir()
        pieces = sorted([*engravings.iterdir(), *(bench.data / "copies").rglob("*.jpg")])
        with ThreadPoolExecutor() as threads:
            sizes = list(threads.map(partial(_write_mosaic, pieces, mosaics), range(MOSAICS)))
        work = f"Indexing 24-megapixel JPEGs (mosaics of real pictures, {np.mean(sizes) / 1e6:.1f} MB each)"
        ours = _index(mosaics, scratch, "--tiles", "4x4")
        yield _ratio(work, "plain pipeline, decoding in full", ours, _plain(mosaics, scratch, "--full-decode"), 2.5)
        yield _ratio(work, "plain pipeline, shrinking as it decodes", ours, _plain(mosaics, scratch), 2.5)


def _index(pictures: Path, scratch: Path, *options: str) -> tuple[Path, float]:
    collection = Path(mkdtemp(dir=scratch))
    return collection, command(collection, "index", pictures, *options)[0]


def _plain(pictures: Path, scratch: Path, *options: str) -> tuple[list[dict[str, Any]], float, float]:
    """Each picture's results; the seconds in all; and those after the models were loaded."""
    results = scratch / "plain.pickle"
    line = [sys.executable, "-m", "benchmarks.speed.indexing_plain", pictures, results, "--tiles", *options]
    done, seconds = timed(lambda: subprocess.run(line, capture_output=True, text=True))
    if done.returncode:
        raise SystemExit(done.stderr)
    described, working = pickle.loads(results.read_bytes())
    return described, seconds, working


def _write_mosaic(pieces: list[Path], folder: Path, number: int) -> int:
    """Rows of pictures at their own resolution, which is more detail than a photograph has. Returns the bytes."""
    chance, mosaic, top = np.random.default_rng(number), Image.new("RGB", MOSAIC_SIZE), 0
    while top < mosaic.height:
        left, heights = 0, []
        while left < mosaic.width:
            with Image.open(pieces[chance.integers(len(pieces))]) as piece:
                mosaic.paste(piece, (left, top))
                left += piece.width
                heights.append(piece.height)
        top += min(heights)
    mosaic.save(path := folder / f"{number:03}.jpg", quality=MOSAIC_QUALITY)
    return path.stat().st_size


def _ratio(
    work: str,
    beside: str,
    ours: tuple[Path, float],
    theirs: tuple[list[dict[str, Any]], float, float],
    goal: float | None,
) -> Ratio:
    described, seconds, working = theirs
    with Store(ours[0]).read() as snapshot:
        works = sorted(snapshot.works(snapshot.rows.in_id_order.tolist()), key=lambda pair: pair[1].file)
        rows = np.array([row for row, _ in works])
        both = {
            name: (
                to_unit(snapshot.vectors(name, rows)),
                to_unit(np.array([one[step].arrays[name] for one in described])),
            )
            for name, step in snapshot.steps_by_array.items()
            if name in (*NETWORK_BLOCKS, "words", "layout")
        }
    cosines = {name: np.vecdot(*both[name]) for name in NETWORK_BLOCKS}
    # Each side fits its own vocabulary and axes, so only what they say of pairs of pictures can be compared.
    pairs = np.triu_indices(len(rows), 1)
    alike = {name: np.corrcoef([(one @ one.T)[pairs] for one in both[name]])[0, 1] for name in ("words", "layout")}
    agreed = [
        work.colour[name] == one["colour"].facts[name]
        for (_, work), one in zip(works, described, strict=True)
        for name in VALUES
    ]
    quality = (
        f"{len(rows)} pictures; {working / ours[1]:.2f}x if only printroom's start-up is counted",
        "mean (least) cosines: "
        + ", ".join(f"{name} {of.mean():.3f} ({of.min():.3f})" for name, of in cosines.items()),
        "correlation of similarities: " + ", ".join(f"{name} {found:.3f}" for name, found in alike.items()),
        f"{np.mean(agreed):.1%} of colour facets equal",
    )
    accurate = all(found.mean() >= MIN_COSINE for found in cosines.values())
    return Ratio(work, beside, ours[1], seconds, "s", "\n    ".join(quality), times_better=goal, accurate=accurate)
