"""What is said of one work as a source of the query."""

from dataclasses import dataclass

import numpy as np

from indexer.matching.geometry import bounds, onto, send, shared_outline
from mappings.arrays import Floats
from mappings.work import Work
from search.sources.alignments import Alignment
from search.sources.views import Region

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


def match_of(alignment: Alignment, work: Work, query_pixels: Floats) -> Match:
    """`query_pixels` maps the unit square of the query, or of its region, to the full-size picture."""
    frame, to_work = alignment.widened()
    to_query, shared = query_pixels @ frame, shared_outline(to_work)
    to_pixels = onto(0, 0, work.width, work.height)
    transform = to_pixels @ to_work @ np.linalg.inv(to_query)
    return Match(
        row=alignment.row,
        score=alignment.score,
        mirrored=bool(np.linalg.det(to_query) < 0),
        convincing=alignment.score >= CONVINCING,
        region=_region(send(to_pixels, np.clip(send(to_work, shared), 0, 1))),
        query_region=_region(send(to_query, shared)),
        transform=transform.tolist(),
    )


def _region(points: Floats) -> Region:
    x, y, width, height = bounds(np.rint(points)).astype(int).tolist()
    return x, y, width, height
