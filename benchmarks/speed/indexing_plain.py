"""The plain pipeline for printroom's features: Pillow, transformers on PyTorch, OpenCV's SIFT and NumPy.

    python -m benchmarks.speed.indexing_plain PICTURES RESULTS [--tiles] [--precision bfloat16] [--full-decode]

It is given every advantage that its libraries document. Pillow shrinks a JPEG as it decodes, each picture is decoded
once, SIFT works in the octave that suits each patch, and the networks take batches in inference mode. It runs a
process to each core, forked with the models loaded. Colour, tiles and the fitted models, for which there is no
library, are printroom's own NumPy functions. It pickles its results, and makes no index and no families.
"""

import argparse
import multiprocessing
import os
import pickle
import time
from functools import cache, partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from PIL import Image, ImageOps
from threadpoolctl import threadpool_limits

from benchmarks.networks import Reference
from benchmarks.words import keypoints
from indexer.features.pooling import subject_blocks
from indexer.features.sift import WORKING_SIDE
from indexer.pipeline.describe.stage import SAMPLE
from indexer.pipeline.describe.steps import STEPS
from indexer.pipeline.options import DEFAULT_TILES
from indexer.reading.pictures import Picture
from indexer.store.derived import Derived
from indexer.store.settings import Settings

SIDE = 512  # pixels, as printroom reads them
BATCHES = {"float32": 5, "bfloat16": 1}  # pictures; batches are a tenth quicker in float32, and no quicker in bfloat16

_networks = cache(Reference)
_keypoints = cache(keypoints)


def describe(paths: list[Path], precision: str, full_decode: bool, settings: Settings) -> list[dict[str, Any]]:
    """Each picture's measures, by the name of printroom's step."""
    images, networks = [_read(path, full_decode) for path in paths], _networks(precision)
    shared = [name for name in ("picture", "colour", "swatches", "descriptors") if STEPS[name].wanted(settings)]
    described = []
    for image, subject, structure in zip(
        images, networks.embed_subjects(images), networks.embed_structures(images), strict=True
    ):
        picture = Picture(np.asarray(image), *image.size)
        own = {"subject": Derived(arrays=subject_blocks(subject)), "structure": structure, "words": _sift(image)}
        described.append(own | {name: STEPS[name].measure(picture, settings) for name in shared})
    return described


def _read(path: Path, full_decode: bool) -> Image.Image:
    with Image.open(path) as image:
        if full_decode:
            image.load()
        image.thumbnail((SIDE, SIDE))
        return ImageOps.exif_transpose(image).convert("RGB")


def _sift(image: Image.Image) -> np.ndarray:
    grey = np.asarray(ImageOps.contain(image.convert("L"), (WORKING_SIDE, WORKING_SIDE)))
    return cv2.SIFT.create().compute(grey, _keypoints(*grey.shape))[1].astype(np.uint8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pictures", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--tiles", action="store_const", const=DEFAULT_TILES)
    parser.add_argument("--precision", choices=BATCHES, default="float32")
    parser.add_argument("--full-decode", action="store_true", help="shrink a picture only after decoding all of it")
    options = parser.parse_args()
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    threadpool_limits(1)
    _networks(options.precision)

    started = time.perf_counter()
    paths, size = sorted(options.pictures.iterdir()), BATCHES[options.precision]
    settings = Settings(tiles=options.tiles)
    work = partial(describe, precision=options.precision, full_decode=options.full_decode, settings=settings)
    with multiprocessing.get_context("fork").Pool(os.cpu_count()) as pool:
        batches = pool.imap(work, [paths[start : start + size] for start in range(0, len(paths), size)])
        described = [one for batch in batches for one in batch]
    for name in described[0]:
        if fit := STEPS[name].fit:
            model = fit([one[name] for one in described[:SAMPLE]])
            for one in described:
                one[name] = STEPS[name].encode(one[name], model)
    options.results.write_bytes(pickle.dumps((described, time.perf_counter() - started)))


if __name__ == "__main__":
    main()
