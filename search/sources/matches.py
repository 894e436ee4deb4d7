"""What is said of one work as a source of the query."""

from dataclasses import dataclass

import numpy as np

from indexer.matching.geometry import CORNERS, bounds, onto, send, shared_outline
from mappings.arrays import Floats
from mappings.work import Work

Region = tuple[int, int, int, int]  # x, y, width, height
CONVINCING = 0.5  # the least score


@dataclass(frozen=True)
class Match:
    """Everything is in pixels of the upright, unmirrored, full-size pictures, measured from their top left corners."""

    row: int
    score: float  # 0 to 1
    mirrored: bool
    convincing: bool
    region: Region  # in the hit
    query_region: Region
    transform: list[list[float]]  # 3 x 3, from the query's (x, y, 1) to the hit's, mirroring included


def match_of(row: int, work: Work, score: float, to_query: Floats, to_work: Floats) -> Match:
    """`to_query` maps a view's unit square to the query's pixels, and `to_work` to the work's unit square."""
    shared = shared_outline(to_work)
    if not len(shared):
        shared = CORNERS
    to_pixels = onto(0, 0, work.width, work.height)
    transform = to_pixels @ to_work @ np.linalg.inv(to_query)
    return Match(
        row=row,
        score=score,
        mirrored=bool(np.linalg.det(to_query) < 0),
        convincing=score >= CONVINCING,
        region=_region(send(to_pixels, np.clip(send(to_work, shared), 0, 1))),
        query_region=_region(send(to_query, shared)),
        transform=transform.tolist(),
    )


def _region(points: Floats) -> Region:
    x, y, width, height = bounds(np.rint(points)).astype(int).tolist()
    return x, y, width, height
