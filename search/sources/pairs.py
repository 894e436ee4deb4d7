"""One given pair, aligned as exactly as can be, for overlays."""

import numpy as np

from indexer.matching.refine import polish
from indexer.reading.pictures import Picture
from indexer.store import Snapshot
from search.backends.protocol import Among, Backend
from search.sources.finder import SIDE, examine
from search.sources.indexed import as_linked
from search.sources.matches import Match, match_of
from search.sources.scores import weigh
from search.sources.views import Reader, Region, Subject

_FINE_SIDE = 16
_ROUNDS = 2
_WORTH_REFINING = 0.15  # a weaker map would only wander


def match_pair(
    snapshot: Snapshot,
    backend: Backend,
    query: Picture | int,
    row: int,
    region: Region | None = None,
    read: Reader | None = None,
) -> Match:
    """The best alignment of the query with one work, however weak. It is scored as a search would score it."""
    ((_, work),) = snapshot.works([row])
    subject = Subject(snapshot, query, region, read)
    found = examine(snapshot, backend, subject, Among((row,)), 1)
    alignment = found[0] if found else weigh(snapshot, subject.both_ways(np.eye(3), SIDE), [row], [])[0]
    if subject.row is not None and region is None:
        (alignment,) = as_linked(snapshot, backend, subject.row, [alignment], Among((row,)))
    score = alignment.score
    if score >= _WORTH_REFINING:
        for _ in range(_ROUNDS):
            view = subject.view(alignment.straightened()[0], _FINE_SIDE, alignment.view.unglazed)
            (closer,) = weigh(snapshot, [view], [row], [])
            alignment = closer if closer.score else alignment
        in_query, in_work = alignment.straightened()
        in_query = polish(subject.pixels, snapshot.picture(row).read().pixels, in_query, in_work)
        alignment = alignment._replace(score=score, view=alignment.view._replace(frame=in_query), transform=in_work)
    return match_of(alignment, work, subject.to_pixels)
