"""Collections of any size, made from real works.

The real works come first. Each further one mixes the vectors of two of them and adds noise. It has the file, colours
and labels of the first of the two, and its patches in a shuffled order. These results take the place of looking at the
pictures, and an ordinary index run does all the rest.

The catalogue has `title`, `maker`, `date` and `movement`; `room` and `box`, drawn at random, which select 8% and 0.1%
of the works; and 100 labels in `genre` and `subjects`, known for the offspring of one real work in twenty.
"""

import csv
import hashlib
import os
import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from benchmarks.speed.running import command
from indexer.reading.pictures.indexed import DIGEST_DIGITS
from indexer.store import Snapshot, Store, Transaction
from indexer.store.derived import Derived
from indexer.store.records import File
from mappings.arrays import Floats, Integers, Vectors
from mappings.fields import split_cell
from mappings.vectors import to_bytes, to_nibbles, to_unit
from mappings.work import Work

MIXED = ("subject", "variety", "composition", "layout", "motifs", "words", "colours")
FIRSTS_SHARE = (0.6, 0.85)
NOISE = 0.1  # its length, beside a unit vector
LABELS = 100
KNOWN_ONE_IN = 20
ROOMS, BOXES = 12, 1000
BATCH = 4096


@dataclass(frozen=True)
class Recipe:
    """For each work, the places of its two parents among the real works, and the first one's share."""

    first: Integers
    second: Integers
    share: Floats

    @classmethod
    def of(cls, real: int, works: int) -> Self:
        chance = np.random.default_rng(works)
        first, second = chance.integers(real, size=(2, works))
        share = chance.uniform(*FIRSTS_SHARE, works).astype(np.float32)
        kept = min(real, works)
        first[:kept], share[:kept] = np.arange(kept) * real // kept, 1
        return cls(first, second, share)

    def __getitem__(self, part: slice) -> Recipe:
        return Recipe(self.first[part], self.second[part], self.share[part])


def mixed(real: Vectors, recipe: Recipe) -> Vectors:
    """(works, dimensions), from the real works' vectors."""
    made = np.empty((len(recipe.first), real.shape[1]), np.int8)
    for start in range(0, len(made), BATCH):
        part = recipe[start : start + BATCH]
        share = part.share[:, None]
        noise = np.random.default_rng(part.second).standard_normal((len(share), real.shape[1]), np.float32)
        blend = share * to_unit(real[part.first]) + (1 - share) * to_unit(real[part.second])
        blend += NOISE * to_unit(noise) * (share < 1)
        made[start : start + BATCH] = to_bytes(np.abs(blend) if real.min() >= 0 else blend)
    return made


def real_works(real: Path) -> list[Work]:
    with Store(real).read() as snapshot:
        return [work for _, work in snapshot.works(snapshot.rows.in_id_order.tolist())]


def true_labels(works: list[Work]) -> list[dict[str, list[str]]]:
    """By real work: its genre, and its share of as many of the commonest tags as make LABELS."""
    genres = [split_cell(work.catalogue.get("genre", ""), "|;")[:1] for work in works]
    tags = [split_cell(work.catalogue.get("tags", ""), "|;") for work in works]
    taught = {genre for found in genres[::KNOWN_ONE_IN] for genre in found}
    uses = Counter(tag for found in tags[::KNOWN_ONE_IN] for tag in found)
    common = {tag for tag, _ in uses.most_common(LABELS - len(taught))}
    return [
        {"genre": [one for one in genre if one in taught], "subjects": [one for one in found if one in common]}
        for genre, found in zip(genres, tags, strict=True)
    ]


def make_collection(real: Path, folder: Path, count: int) -> tuple[float, float]:
    """Makes `pictures`, `catalogue.csv` and `collection` in the folder. Returns the run's seconds and megabytes."""
    works = real_works(real)
    recipe = Recipe.of(len(works), count)
    paths = _linked_files(works, recipe, folder / "pictures")
    _write_catalogue(works, recipe, paths, folder / "catalogue.csv")
    store = Store(folder / "collection")
    store.create()
    with Store(real).read() as source:
        with store.write() as transaction:
            for step, stamp in source.derived.stamps().items():
                transaction.derived.begin(step, stamp._replace(arrays=(), slots=0), source.derived.model(step) or None)
        for start in range(0, count, BATCH):
            with store.write() as transaction:
                _describe(source, transaction, recipe[start : start + BATCH], paths[start : start + BATCH])
    options = "--catalogue", folder / "catalogue.csv", "--labels", "genre", "--labels", "subjects"
    return command(store.folder, "index", folder / "pictures", *options)


def number_of(work: Work) -> int:
    """A made work's place in its recipe."""
    return int(Path(work.file).stem)


def _linked_files(works: list[Work], recipe: Recipe, folder: Path) -> list[Path]:
    paths, copies = [], {}
    for number, parent in enumerate(recipe.first.tolist()):
        path = folder / f"{number // 1000:04}" / f"{number:07}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        if parent in copies:
            os.link(copies[parent], path)
        else:
            copies[parent] = shutil.copyfile(works[parent].file, path)
        paths.append(path)
    return paths


def _write_catalogue(works: list[Work], recipe: Recipe, paths: list[Path], file: Path) -> None:
    labels, chance = true_labels(works), np.random.default_rng(0)
    with file.open("w", encoding="utf-8", newline="") as table:
        writer = csv.writer(table)
        writer.writerow(["file", "title", "maker", "date", "movement", "room", "box", "genre", "subjects"])
        for path, parent in zip(paths, recipe.first.tolist(), strict=True):
            cells = works[parent].catalogue
            title = cells.get("title") or " and ".join(split_cell(cells.get("tags", ""), "|")[-3:])
            date = cells.get("date") or f"c. {chance.integers(1560, 1720)}"
            places = f"room {chance.integers(ROOMS)}", f"box {chance.integers(BOXES)}"
            known = ["|".join(found) if parent % KNOWN_ONE_IN == 0 else "" for found in labels[parent].values()]
            writer.writerow([path.name, title, cells.get("artist"), date, cells.get("movement"), *places, *known])


def _describe(real: Snapshot, transaction: Transaction, recipe: Recipe, paths: list[Path]) -> None:
    rows = real.rows.in_id_order
    parents = [real.records[row].digest for row in rows[recipe.first].tolist()]
    digests = [
        parent if share == 1 else hashlib.sha256(path.name.encode()).hexdigest()[:DIGEST_DIGITS]
        for parent, share, path in zip(parents, recipe.share, paths, strict=True)
    ]
    files = (
        File(path.stat().st_size, path.stat().st_mtime_ns, digest) for path, digest in zip(paths, digests, strict=True)
    )
    transaction.records.save_files(dict(zip(map(str, paths), files, strict=True)))
    for step, stamp in real.derived.stamps().items():
        arrays = {name: _array(real, name, recipe) for name in stamp.arrays}
        results = {}
        for at, (parent, digest) in enumerate(zip(parents, digests, strict=True)):
            own = {name: array[at] for name, array in arrays.items()}
            thumbnail = real.derived.thumbnail(parent) if step == "picture" else None
            results[digest] = Derived(real.derived.facts(step, parent), own, thumbnail)
        transaction.derived.add(step, results)


def _array(real: Snapshot, name: str, recipe: Recipe) -> Vectors:
    rows = real.rows.in_id_order
    if name in MIXED:
        return mixed(real.vectors(name, rows), recipe)
    copied = real.vectors(name, rows[recipe.first])
    if name == "patches":  # or every made work would be a copy of its parent
        chance = np.random.default_rng(recipe.second)
        for at in np.flatnonzero(recipe.share < 1):
            copied[at] = chance.permutation(copied[at].reshape(-1, copied.shape[-1])).reshape(copied[at].shape)
        return to_nibbles(copied)
    return copied
