"""The inputs of the reference vectors, and the script that makes reference.npz with transformers and PyTorch.

python -m tests.networks.reference
"""

from pathlib import Path

import numpy as np
from PIL import Image

from tests.drawing import draw

FILE = Path(__file__).with_suffix(".npz")
PICTURES = {
    "rings": draw("rings"),
    "bars": draw("bars", ink="red", size=(640, 300)),
    "stars": draw("stars", ink="blue"),
    "blank": Image.new("RGB", (50, 50), "white"),
}
TEXTS = ["A ship in a storm", "um navio na tempestade", "Kreuzigung Christi, Dürer", "版画 🐦", "", "dove " * 200]
WIDE_GRID = (5, 9)

if __name__ == "__main__":
    from benchmarks.networks import Reference

    reference, pictures = Reference(), [np.asarray(picture) for picture in PICTURES.values()]
    vectors = {
        "subject": [reference.embed_subject(pixels).vector for pixels in pictures],
        "structure": [reference.embed_structure(pixels).vector for pixels in pictures],
        "subject_row": reference.embed_subject(pictures[0]).patches[3],
        "wide_patches": reference.embed_structure(pictures[0], WIDE_GRID).patches,
        "texts": reference.embed_texts(TEXTS),
    }
    np.savez_compressed(FILE, **{name: np.asarray(values, np.float16) for name, values in vectors.items()})
