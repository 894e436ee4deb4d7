"""Compare the 8-bit networks with transformers and PyTorch in float32: agreement and processor time.

    OMP_NUM_THREADS=1 python -m benchmarks.networks DATA [--each N]

N JPEG pictures are taken from each folder in DATA. Times run from pixels or text to vectors, and are medians.
It needs `torch` and `transformers`, which printroom itself does not.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from transformers import AutoModel, AutoTokenizer, BitImageProcessorPil, SiglipImageProcessorPil

from indexer.features import networks
from indexer.features.networks import Embedding
from indexer.features.networks.originals import Original
from indexer.features.networks.siglip import CONTEXT
from mappings.arrays import Floats, Pixels

SIGLIP, DINO = networks.SIGLIP.weights, networks.DINO.weights
TEXTS = (
    *("a ship in a storm", "um navio na tempestade", "een schip in de storm", "Kreuzigung Christi", "Mary", "dove"),
    *("the Annunciation", "a woodcut of a king on his throne", "two lovers under a tree", "11H(JEROME)", "版画", ""),
)


def fetch(kind: Any, original: Original, **options: Any) -> Any:
    return kind.from_pretrained(original.repository, revision=original.revision, **options)


class Reference:
    """The same three functions, by the reference implementation. The first two also take batches."""

    def __init__(self, precision: str = "float32") -> None:
        torch.set_grad_enabled(False)
        self.siglip, self.dino = (fetch(AutoModel, one, dtype=precision) for one in (SIGLIP, DINO))
        self.for_siglip, self.for_dino = fetch(SiglipImageProcessorPil, SIGLIP), fetch(BitImageProcessorPil, DINO)

    @cached_property
    def tokeniser(self) -> Any:
        return fetch(AutoTokenizer, SIGLIP)

    def embed_subject(self, pixels: Pixels) -> Embedding:
        return self.embed_subjects([Image.fromarray(pixels)])[0]

    def embed_structure(self, pixels: Pixels, grid: tuple[int, int] = (16, 16)) -> Embedding:
        return self.embed_structures([Image.fromarray(pixels)], grid)[0]

    @torch.inference_mode()
    def embed_subjects(self, images: list[Image.Image]) -> list[Embedding]:
        embedding = self.siglip.vision_model(**self.for_siglip(images, return_tensors="pt"))
        patches = embedding.last_hidden_state.float().numpy().reshape(len(images), 14, 14, -1)
        return list(map(Embedding, embedding.pooler_output.float().numpy(), patches, strict=False))

    @torch.inference_mode()
    def embed_structures(self, images: list[Image.Image], grid: tuple[int, int] = (16, 16)) -> list[Embedding]:
        size = {"height": 14 * grid[0], "width": 14 * grid[1]}
        inputs = self.for_dino(images, size=size, do_center_crop=False, return_tensors="pt")
        embedding = self.dino(**inputs).last_hidden_state.float().numpy()
        return [Embedding(tokens[0], tokens[1:].reshape(*grid, -1)) for tokens in embedding]

    def embed_texts(self, texts: Sequence[str]) -> Floats:
        lower = [text.lower() for text in texts]
        tokens = self.tokeniser(lower, padding="max_length", max_length=CONTEXT, truncation=True, return_tensors="pt")
        return torch.nn.functional.normalize(self.siglip.text_model(tokens.input_ids).pooler_output).numpy()


def timed(function: Callable[[Any], Any], given: Any) -> tuple[Floats, float]:
    start = time.process_time()
    vector = function(given)[0]
    return vector / np.linalg.norm(vector), 1000 * (time.process_time() - start)


def compare(name: str, ours: Callable[[Any], Any], theirs: Callable[[Any], Any], inputs: Sequence[Any]) -> None:
    rows = []
    for given in inputs:
        (vector, our_time), (expected, their_time) = timed(ours, given), timed(theirs, given)
        rows.append((vector @ expected, our_time, their_time))
    cosines, (_, our_time, their_time) = np.array(rows)[:, 0], np.median(rows, axis=0)
    times = f"{our_time:6.0f} ms {their_time:6.0f} ms {their_time / our_time:5.1f}x"
    print(f"{name:18} {len(rows):6} {cosines.min():7.4f} {cosines.mean():7.4f} {times}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--each", type=int, default=10)
    arguments = parser.parse_args()
    pictures = []
    for folder in sorted(arguments.data.glob("*")):
        paths = sorted(folder.rglob("*.jpg"))
        for path in paths[:: max(len(paths) // arguments.each, 1)][: arguments.each]:
            with Image.open(path) as image:
                pictures.append(np.asarray(image.convert("RGB")))
    if not pictures:
        parser.error("no folder in it holds a .jpg file")

    networks.prepare(networks.NETWORKS)
    reference = Reference()
    print("network            inputs   least    mean printroom   PyTorch  ratio")
    compare("SigLIP 2 pictures", networks.SIGLIP.embed_image, reference.embed_subject, pictures)
    compare("DINOv2", networks.DINO.embed_image, reference.embed_structure, pictures)
    compare("SigLIP 2 texts", networks.SIGLIP.embed_texts, reference.embed_texts, [[text] for text in TEXTS])


if __name__ == "__main__":
    main()
