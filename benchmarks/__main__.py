"""Time printroom beside the alternatives, and print each ratio with its accuracy.

    python -m benchmarks DATA [PART...] [--folder FOLDER] [--works N]

Large collections are made by mixing and perturbing the features of the real works in DATA. They are kept in FOLDER.
"""

import argparse
import importlib
import os
import platform
from pathlib import Path

from platformdirs import user_cache_path

from benchmarks.speed.bench import Bench

PARTS = (
    "indexing",
    "embedded",
    "elastic",
    "annotating",
    "adding",
    "interfaces",
    "features",
    "sizes",
    "crowd",
    "notations",
    "coordinator",
    "cluster",
    "million",
)


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m benchmarks", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", metavar="part", help=f"by default all: {', '.join(PARTS)}")
    parser.add_argument("--folder", type=Path, default=user_cache_path("printroom") / "benchmarks")
    parser.add_argument("--works", type=int, default=Bench.works)
    options = parser.parse_intermixed_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no part is called {min(unknown)}; there are {', '.join(PARTS)}")
    if not options.data.is_dir():
        parser.error(f"{options.data} is not a folder")

    bench = Bench(options.data.resolve(), options.folder.resolve(), options.works)
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}.")
    print("Large collections are mixed and perturbed from real works' features.")
    for part in options.parts or PARTS:
        for line in importlib.import_module(f"benchmarks.speed.{part}").measure(bench):
            print(line, flush=True)


if __name__ == "__main__":
    main()
