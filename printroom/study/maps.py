"""A map of works: alike ones lie near each other, each in a cell of its own.

Up to LANDMARKS works are placed by metric multidimensional scaling, as in the thesis. Beyond that the scaling places a
sample, and every other work goes among its nearest in the sample, so time grows in step with the works.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from indexer.annotation.examples import spread
from indexer.errors import QueryError, did_you_mean
from indexer.matching.neighbours import blocks_of
from indexer.store import Snapshot
from mappings.arrays import Floats, Integers
from mappings.fields import SPACES
from mappings.vectors import to_unit
from mappings.work import id_of

LANDMARKS = 1000
GUIDES = 4  # landmarks that place each other work
SHAPE = 1.5  # the map's width over its height
_STEPS = 40  # of stress majorisation, from the classical solution


@dataclass(frozen=True, eq=False)
class Map:
    by: str
    method: str
    columns: int
    lines: int
    rows: Integers
    cells: Integers  # (works, 2): column and line

    def as_dict(self, snapshot: Snapshot) -> dict[str, Any]:
        """With each work's id and mean colour, which stands for it from afar."""
        colours = [
            samples.mean(axis=1, dtype=np.float32).mean(axis=1).astype(np.uint8)
            for samples in (snapshot.vectors("colour-samples", block) for block in blocks_of(self.rows))
        ]
        works = [
            {"id": id_of(number), "column": column, "line": line, "colour": f"#{colour.tobytes().hex()}"}
            for number, (column, line), colour in zip(
                snapshot.rows.id[self.rows], self.cells.tolist(), np.vstack(colours) if colours else (), strict=True
            )
        ]
        return {"by": self.by, "method": self.method, "columns": self.columns, "lines": self.lines, "works": works}


def map_of(snapshot: Snapshot, rows: Integers, by: str | None = None) -> Map:
    offered = [name for name in snapshot.spaces if SPACES[name].for_examples]
    by = (by or ("subject" if "subject" in offered else "colours")).replace("color", "colour")
    if by not in offered and len(rows):
        raise QueryError(f"The collection has no {by!r} to map by. {did_you_mean(by, offered)}")
    columns = min(int(np.ceil(np.sqrt(len(rows) * SHAPE))), len(rows))
    lines = -(-len(rows) // max(columns, 1))
    method = "multidimensional scaling" + (f" of {LANDMARKS:,} landmarks" if len(rows) > LANDMARKS else "")
    if len(rows) == 0:
        return Map(by, method, 0, 0, rows, np.zeros((0, 2), int))

    chosen = spread(np.arange(len(rows)), LANDMARKS)
    landmarks = to_unit(snapshot.vectors(by, rows[chosen]))
    places = points = scaled(landmarks)
    if len(rows) > len(chosen):
        points = np.vstack(
            [among(to_unit(snapshot.vectors(by, block)), landmarks, places) for block in blocks_of(rows)]
        )
    return Map(by, method, columns, lines, rows, gridded(points, columns, lines))


def scaled(vectors: Floats) -> Floats:
    """(works, 2), whose distances are as near as can be to those between the unit vectors."""
    from sklearn.manifold import smacof

    centred = (vectors - vectors.mean(axis=0)).astype(float)
    gram = centred @ centred.T
    if len(vectors) < 3 or gram.trace() < 1e-6:
        return np.zeros((len(vectors), 2))
    values, axes = np.linalg.eigh(gram)
    distances = np.sqrt((gram.diagonal() + gram.diagonal()[:, None] - gram - gram.T).clip(0))
    classical = (axes * np.sqrt(values.clip(0)))[:, :-3:-1]
    return np.asarray(smacof((distances + distances.T) / 2, init=classical, n_init=1, max_iter=_STEPS, eps=1e-9)[0])


def among(vectors: Floats, landmarks: Floats, places: Floats) -> Floats:
    """(works, 2): the mean place of each work's nearest landmarks, the nearest weighing most."""
    cosines, works = vectors @ landmarks.T, np.arange(len(vectors))
    points, total = np.zeros((len(vectors), 2)), np.zeros((len(vectors), 1))
    for _ in range(GUIDES):  # for so few, this is quicker than partitioning
        guides = cosines.argmax(axis=1)
        weights = ((1 - cosines[works, guides, None]).clip(0) + 1e-4) ** -3
        points, total = points + weights * places[guides], total + weights
        cosines[works, guides] = -np.inf
    return points / total


def gridded(points: Floats, columns: int, lines: int) -> Integers:
    """(works, 2) distinct cells that keep the points' order: the grid and the points are halved together."""
    # Each work's block of the grid. All blocks are halved at once, and the works of one stay side by side in `works`.
    works = places = np.arange(len(points))
    corners, sizes = np.zeros((len(points), 2), int), np.tile([columns, lines], (len(points), 1))
    starts = np.zeros(len(points), int)  # where in `works` the block begins
    ranks = points.argsort(axis=0, kind="stable").argsort(axis=0)
    while (sizes > 1).any():
        axes = (sizes[:, 1] > sizes[:, 0]).astype(int)
        works = works[np.argsort(starts * len(points) + ranks[works, axes])]
        whole = sizes[places, axes]
        half = whole // 2
        # The first half is filled, so that the few empty cells gather in the last corner.
        room = half * sizes[places, 1 - axes]
        second = places - starts >= room
        starts += room * second
        corners[places, axes] += half * second
        sizes[places, axes] = np.where(second, whole - half, half)
    return corners[np.argsort(works)]
