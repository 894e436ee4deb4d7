"""What tracing costs, and how well it finds motifs: `python -m benchmarks.tracing DATA FOLDER [SEED]`.

The panels are simulated: figures cut from `dore` are pasted, scaled and some reversed, into greyed `paintings`.
FOLDER keeps them and their collection, and one of `themes`.
"""

import sys
import time
from collections import Counter
from itertools import combinations
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from indexer.matching.families.candidates import Neighbourhood
from indexer.pipeline.group.compare import vectors_of
from indexer.reading.pictures.parts import overlap
from mappings.vectors import to_unit
from printroom import Collection

MOTIFS, USES, UNTOUCHED, SIDE = 20, 4, 120, 700


def pasted(figure: Image.Image, ground: Image.Image, chance: np.random.Generator) -> tuple[int, int, int, int]:
    height = int(chance.uniform(0.35, 0.5) * SIDE)
    figure = ImageOps.contain(ImageOps.mirror(figure) if chance.random() < 0.3 else figure, (height, height))
    mask = Image.new("L", figure.size)
    ImageDraw.Draw(mask).rounded_rectangle((8, 8, figure.width - 8, figure.height - 8), height // 4, fill=255)
    corner = tuple(int(chance.integers(SIDE - length)) for length in figure.size)
    ground.paste(
        figure.rotate(chance.uniform(-5, 5), Image.Resampling.BICUBIC), corner, mask.filter(ImageFilter.GaussianBlur(5))
    )
    return *corner, *figure.size


def simulate(data: Path, folder: Path, seed: int) -> dict[str, tuple[int, tuple[int, int, int, int]]]:
    """By file name, the motif and where it lies."""
    chance, truth = np.random.default_rng(seed), {}
    prints, grounds = (chance.permutation(sorted((data / name / "images").iterdir())) for name in ("dore", "paintings"))
    folder.mkdir(parents=True, exist_ok=True)
    for at, path in enumerate(grounds[: MOTIFS * USES + UNTOUCHED]):
        ground = Image.open(path).convert("L").resize((SIDE, SIDE), Image.Resampling.BICUBIC)
        if (motif := at // USES) < MOTIFS:
            whole = Image.open(prints[motif]).convert("L")
            figure = whole.crop(np.multiply((0.25, 0.4, 0.75, 0.88), whole.size * 2).tolist())
            truth[f"{at}.jpg"] = motif, pasted(figure, ground, chance)
        ground.save(folder / f"{at}.jpg")
    return truth


def report_motifs(data: Path, folder: Path, seed: int) -> None:
    truth, collection = simulate(data, folder / f"panels{seed}", seed), Collection(folder / f"collection{seed}")
    collection.index(folder / f"panels{seed}")
    counts = Counter()
    for details in collection.trace().motifs:
        known = [truth.get(Path(collection.work(one.work).file).name) for one in details]
        placed = [
            one[0] if one and overlap(one[1], detail.region) > 0.2 else None
            for one, detail in zip(known, details, strict=True)
        ]
        counts.update(one is not None and one == other for one, other in combinations(placed, 2))
    recall, precision = counts[True] / (MOTIFS * USES * (USES - 1) / 2), counts[True] / max(counts.total(), 1)
    print(f"Simulated motifs, over pairs of details: recall {recall:.2f}, precision {precision:.2f}")


def report_cost(data: Path, folder: Path) -> None:
    collection = Collection(folder / "themes")
    collection.index(data / "themes/images", catalogue=data / "themes/catalogue.csv")
    for _ in range(2):
        start, found = time.process_time(), collection.trace()
        print(f"{found}: {found.compared:,} new pairs, {(time.process_time() - start) / found.traced:.3f} s a work")
    works = {hit.work.id: hit.work.catalogue for hit in collection.export()}

    def is_hard(one: dict[str, str], other: dict[str, str]) -> bool:
        return one["theme"] == other["theme"] and one.get("artist") != other.get("artist")

    linked = [(works[edge.source], works[edge.target]) for chain in found.chains for edge in chain.edges]
    hard = [[f"{one.get('artist')}: {one['title'][:40]}" for one in pair] for pair in linked if is_hard(*pair)]
    count = sum(is_hard(*pair) for pair in combinations(works.values(), 2))
    print(f"Linked, of {count:,} pairs of one theme by two artists: {hard}")
    report_growth(collection)


def report_growth(collection: Collection) -> None:
    """Choosing the pairs is the one part of grouping that could grow faster than the works. These are mixtures."""
    with collection._store.read() as snapshot:
        real, chance = vectors_of(snapshot, snapshot.rows.in_id_order), np.random.default_rng(0)
    for count in (25_000, 100_000):
        vectors = to_unit(sum(real[chance.integers(len(real), size=count)] * weight for weight in (1, 0.7, 0.5)))
        start = time.process_time()
        pairs = Neighbourhood.empty().changes(Neighbourhood.empty().updated(np.arange(count), vectors.__getitem__))[1]
        took = 1000 * (time.process_time() - start) / count
        print(f"{count:,} works: {len(pairs) / count:.1f} pairs a work, chosen in {took:.2f} ms a work")


if __name__ == "__main__":
    report_motifs(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]) if sys.argv[3:] else 1)
    report_cost(Path(sys.argv[1]), Path(sys.argv[2]))
