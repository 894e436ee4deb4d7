"""Measure the suggesting of Iconclass notations, or make the vectors that it rests on.

python -m benchmarks.iconclass THEMES     a collection of that data set, indexed with its catalogue and no labels
python -m benchmarks.iconclass --make
"""

import re
import sys
from collections import Counter

import numpy as np
from iconclass import Iconclass

from indexer.annotation.notations import VECTORS
from indexer.features.networks import SIGLIP, prepare
from printroom import Collection

RANK = 384  # half the size, and as accurate
BRANCHES = {  # model-labelled
    "annunciation": ("73A5",),
    "nativity": ("73B1", "73B2"),
    "magi": ("73B5",),
    "flight": ("73B6",),
    "baptism": ("73C1",),
    "last": ("73D2",),
    "crucifixion": ("73D6",),
    "lamentation": ("73D7",),
    "resurrection": ("73E1",),
    "assumption": ("73E7",),
    "madonna": ("11F4", "11F5", "11F6", "11F7"),
}


def described() -> tuple[list[str], list[int], np.ndarray]:
    """The notations of three to five characters, how many lie under each, and their texts' vectors."""
    data = Iconclass()
    data.load("en")
    texts = data.texts["en"]
    sizes = Counter(step for notation, record in data._D.items() if notation for step in record.get("p", []))
    notations = sorted(one for one in texts if re.fullmatch(r"\d\d[A-Z][A-Z\d]{0,2}", one))
    prepare([SIGLIP])
    vectors = SIGLIP.embed_texts([f"an artwork depicting {texts[one]}" for one in notations])
    return notations, [sizes[one] for one in notations], vectors


def save(notations: list[str], sizes: list[int], vectors: np.ndarray) -> None:
    basis = np.linalg.svd(vectors, full_matrices=False).Vh[:RANK]
    spread = (vectors @ basis.T).std(axis=0) + np.abs((vectors @ basis.T).mean(axis=0))
    reduced = vectors @ basis.T / spread
    scales = np.abs(reduced).max(axis=1) / 127
    levels, basis = np.rint(reduced / scales[:, None]).astype(np.int8), (basis * spread[:, None]).astype(np.float16)
    np.savez_compressed(VECTORS, notations=notations, sizes=sizes, levels=levels, scales=scales, basis=basis)


def report(collection: Collection) -> None:
    right = [
        [one.startswith(BRANCHES[found.work.catalogue["theme"].split()[0]]) for one in found.notations]
        for found in collection.labels.notations([hit.work.id for hit in collection.export()])
    ]
    first, five = np.mean([(one[0], any(one)) for one in right], axis=0)
    print(f"{len(right)} pictures: in the right branch first {first:.0%}, among five {five:.0%}")


if __name__ == "__main__":
    save(*described()) if sys.argv[1] == "--make" else report(Collection(sys.argv[1]))
