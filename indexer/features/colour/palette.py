"""A few colours that stand for a picture: k-means in CIELAB, started without chance."""

import numpy as np

from indexer.features.colour.spaces import to_lab
from mappings.arrays import Floats

MAX_COLOURS = 6
MAX_SAMPLES = 1500
MIN_DIFFERENCE = 12  # weighted CIELAB, between the colours that the search starts from
LAB_WEIGHTS = np.array([0.6, 1, 1], np.float32)  # so that a red cloak is not traded for one more shade of brown
ROUNDS = 4


def find_palette(rgb: Floats) -> list[dict[str, str | float]]:
    """Return the `hex` and `share` of each colour that stands for (n, 3) colours, largest first."""
    rgb = rgb[:: (len(rgb) // MAX_SAMPLES) | 1]
    points = to_lab(rgb) * LAB_WEIGHTS
    centres = _far_apart(points)
    for _ in range(ROUNDS):
        nearest = ((centres**2).sum(axis=1) - 2 * points @ centres.T).argmin(axis=1)
        members = (np.flatnonzero(np.bincount(nearest))[:, None] == nearest).astype(np.float32)
        counts = members.sum(axis=1, keepdims=True)
        centres = members @ points / counts
    colours = np.rint(255 * members @ rgb / counts).astype(np.uint8)
    return [
        {"hex": f"#{colours[index].tobytes().hex()}", "share": round(float(counts[index, 0]) / len(rgb), 3)}
        for index in np.argsort(-counts[:, 0], kind="stable")
    ]


def _far_apart(points: Floats) -> Floats:
    """Choose starting colours, each far from those before it, but not so far as to be a stray speck."""
    chosen: list[int] = []
    gaps = np.full(len(points), np.inf)
    index, rank = 0, int(0.98 * len(points))
    while len(chosen) < MAX_COLOURS and gaps[index] > MIN_DIFFERENCE**2:
        chosen.append(index)
        gaps = np.minimum(gaps, (points - points[index]) ** 2 @ np.ones(3, np.float32))
        index = int(np.argpartition(gaps, rank)[rank])
    return points[chosen]
