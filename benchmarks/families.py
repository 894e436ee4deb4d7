"""How well works are grouped: `python -m benchmarks.families DATA COLLECTION [--sheet FILE]`.

COLLECTION is an indexed collection of any of the folders impressions, woodcuts and copies in DATA. Its pairs are
compared afresh, to time them. The baseline joins neighbouring whole-picture vectors, at each data set's best threshold.
"""

import csv
import io
import os
from collections import Counter, defaultdict
from pathlib import Path

import click
import numpy as np
from PIL import Image, ImageDraw, ImageOps
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.metrics.cluster import pair_confusion_matrix

from indexer.matching.neighbours import nearest_neighbours
from indexer.pipeline.group.stage import group_families
from indexer.pipeline.run import Run
from indexer.store import Snapshot, Store
from mappings.vectors import to_unit
from mappings.work import Work

THRESHOLDS = np.arange(0.8, 0.99, 0.005)
SHEET_FAMILIES, SHEET_WORKS, SHEET_SIDE = 16, 18, 104


def truths(data: Path) -> dict[str, dict[str, str]]:
    """By data set, the group of each file that has one."""

    def table(name: str) -> list[dict[str, str]]:
        return list(csv.DictReader((data / name).read_text("utf-8").splitlines()))

    found = {
        name: {str(data / name / row["file"]): row["block"] for row in table(f"{name}/catalogue.csv") if row["block"]}
        for name in ("impressions", "woodcuts")
    }
    pairs = table("copies/pairs.csv")
    found["copies"] = {str(data / "copies" / row[end]): row["source"] for row in pairs for end in ("copy", "source")}
    return found


def pairwise(truth: list[str], groups: list[object]) -> tuple[float, float, float]:
    """F1, precision and recall over all pairs of works."""
    (_, wrong), (missed, right) = pair_confusion_matrix(truth, groups)
    return 2 * right / (2 * right + wrong + missed), right / max(right + wrong, 1), right / (right + missed)


def vector_groups(vectors: np.ndarray) -> list[np.ndarray]:
    nearest, cosines = nearest_neighbours(to_unit(vectors), 10)
    graphs = (np.nonzero(cosines >= threshold) for threshold in THRESHOLDS)
    shape = (len(vectors), len(vectors))
    return [
        connected_components(coo_array((np.ones(len(own)), (own, nearest[own, rank])), shape), directed=False)[1]
        for own, rank in graphs
    ]


def seconds_to_group(store: Store) -> float:
    """Processor time, the workers' included."""
    with store.turn(wait=True):
        before = sum(os.times()[:4])
        group_families(Run(store), f"a method never used before: {os.urandom(8).hex()}")
        return sum(os.times()[:4]) - before


def contact_sheet(snapshot: Snapshot, works: list[Work]) -> Image.Image:
    """A row for each of the largest families: works evenly spaced through its plates, marked with their plate."""
    members = defaultdict(list)
    for work in sorted(works, key=lambda work: work.plate or work.id):
        members[work.family or work.id].append(work)
    sheet = Image.new("RGB", (SHEET_SIDE * SHEET_WORKS, SHEET_SIDE * SHEET_FAMILIES), "white")
    pen = ImageDraw.Draw(sheet)
    for down, family in enumerate(sorted(members.values(), key=len, reverse=True)[:SHEET_FAMILIES]):
        for across, place in enumerate(np.unique(np.linspace(0, len(family) - 1, SHEET_WORKS).astype(int))):
            work, left, top = family[place], across * SHEET_SIDE, down * SHEET_SIDE
            picture = Image.open(io.BytesIO(snapshot.thumbnail(snapshot.row_of(work.id))))
            sheet.paste(ImageOps.contain(picture, (SHEET_SIDE - 4, SHEET_SIDE - 14)), (left, top + 12))
            pen.text((left, top), (work.plate or "-")[:4] + ("" if across else f"  {len(family)} works"), "black")
    return sheet


@click.command()
@click.argument("data", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.argument("folder", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--sheet", type=click.Path(path_type=Path))
def main(data: Path, folder: Path, sheet: Path | None) -> None:
    store = Store(folder)
    seconds = seconds_to_group(store)
    with store.read() as snapshot:
        works = [work for _, work in snapshot.works(snapshot.rows.in_id_order.tolist())]
        baselines = vector_groups(snapshot.vectors("composition", snapshot.rows.in_id_order))
        compared = len(snapshot.families.comparisons())
        if sheet:
            contact_sheet(snapshot, works).save(sheet)
    print(f"{len(works)} works, {compared} pairs, {1000 * seconds / len(works):.1f} ms a work")
    for level in ("plate", "family"):
        sizes = Counter(name for work in works if (name := getattr(work, level)))
        print(f"{level}: {len(sizes)} groups hold {sizes.total()} works; largest {sorted(sizes.values())[:-6:-1]}")
    for name, truth in truths(data).items():
        if places := [place for place, work in enumerate(works) if work.file in truth]:
            expected = [truth[works[place].file] for place in places]
            baseline = max(pairwise(expected, groups[places])[0] for groups in baselines)
            for level in ("plate", "family"):
                groups = [getattr(works[place], level) or works[place].id for place in places]
                f1, precision, recall = pairwise(expected, groups)
                print(
                    f"{name:12}{level:7} F1 {f1:.3f}  precision {precision:.3f}  recall {recall:.3f}"
                    f"  vectors' F1 {baseline:.3f}  ratio {f1 / baseline:.2f}"
                )


if __name__ == "__main__":
    main()
