"""Time the visual words against OpenCV's SIFT on the same 1,000 patches, on one thread.

    python -m benchmarks.words DATA

DATA is a folder with JPEG pictures somewhere below it. Our time runs from colour pixels to the finished histogram.
OpenCV's covers its descriptors alone, from a grey picture and ready-made keypoints.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from threadpoolctl import threadpool_limits

from indexer.features.sift import cell_edges, describe_patches
from indexer.features.vocabulary import Vocabulary, fit_vocabulary
from mappings.arrays import Pixels

FITTED_PICTURES = 256
TIMED_PICTURES = 16
KEYPOINTS_PER_PATCH_SIDE = 6  # OpenCV's four cells are each 1.5 keypoint sizes wide
SMALLEST_KEYPOINT = 3.2  # twice the sigma at which OpenCV starts an octave


def read(path: Path, side: int) -> Pixels:
    with Image.open(path) as image:
        size = [max(round(length * side / max(image.size)), 1) for length in image.size]
        return np.asarray(image.convert("RGB").resize(size))


def keypoints(height: int, width: int) -> list[cv2.KeyPoint]:
    """Our patches, each in the octave that suits its size: at full resolution OpenCV would be far slower."""
    points = []
    for rows, columns in zip(*cell_edges(height, width), strict=True):
        size = (rows[-1] - rows[0]) / KEYPOINTS_PER_PATCH_SIDE
        octave = max(int(np.log2(size / SMALLEST_KEYPOINT)), 0)
        points.append(cv2.KeyPoint(columns.mean(), rows.mean(), size, angle=0, octave=octave))
    return points


def milliseconds(job: Callable[[], object], repeats: int = 3) -> float:
    """The least CPU time of a few runs."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return 1000 * min(times)


def side_by_side(pixels: Pixels, vocabulary: Vocabulary) -> tuple[float, float]:
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    sift, points = cv2.SIFT.create(), keypoints(*grey.shape)
    return (
        milliseconds(lambda: vocabulary.histogram(describe_patches(pixels))),
        milliseconds(lambda: sift.compute(grey, points)),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    paths = sorted(parser.parse_args().data.rglob("*.jpg"))
    if not paths:
        parser.error("the folder holds no .jpg file")
    paths = paths[:: max(len(paths) // FITTED_PICTURES, 1)][:FITTED_PICTURES]
    cv2.setNumThreads(1)
    threadpool_limits(1)

    descriptors = [describe_patches(read(path, 160)) for path in paths]
    print(f"Fitting the tree to {len(paths)} pictures: {milliseconds(lambda: fit_vocabulary(descriptors), 1):.0f} ms")
    vocabulary = fit_vocabulary(descriptors)
    timed = paths[:: max(len(paths) // TIMED_PICTURES, 1)]
    print("side   printroom   cv2.SIFT.compute   ratio")
    for side in (160, 512):
        ours, theirs = np.mean([side_by_side(read(path, side), vocabulary) for path in timed], axis=0)
        print(f"{side:4} {ours:8.2f} ms {theirs:15.2f} ms {theirs / ours:6.1f}x")


if __name__ == "__main__":
    main()
