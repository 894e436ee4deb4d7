"""One given pair, aligned as exactly as can be, for overlays."""

import numpy as np

from indexer.matching.refine import polish
from indexer.reading.pictures import Picture
from indexer.store.snapshot import Snapshot
from search.backends.choice import backend_for
from search.backends.protocol import Among, Backend
from search.sources.finder import SIDE, examine
from search.sources.matches import Match, match_of
from search.sources.scores import weigh
from search.sources.views import Reader, Region, Subject, picture_of

_FINE_SIDE = 16
_ROUNDS = 2
_WORTH_REFINING = 0.15  # a weaker map would only wander


def match_pair(
    snapshot: Snapshot,
    query: Picture | int,
    row: int,
    region: Region | None = None,
    read: Reader | None = None,
    backend: Backend | None = None,
) -> Match:
    """The best alignment of the query with one work, however weak. It is scored as a search would score it."""
    ((_, work),) = snapshot.works([row])
    subject = Subject(snapshot, query, region, read)
    found = examine(snapshot, backend or backend_for(snapshot, None)[0], subject, Among((row,)), 1)
    finding = found[0] if found else weigh(snapshot, subject.both_ways(np.eye(3), SIDE), [row], [])[0]
    score = finding.score
    if score >= _WORTH_REFINING:
        for _ in range(_ROUNDS):
            view = subject.view(finding.straightened()[0], _FINE_SIDE, finding.view.unglazed)
            (closer,) = weigh(snapshot, [view], [row], [])
            finding = closer if closer.score else finding
        in_query, in_work = finding.straightened()
        in_query = polish(subject.pixels, picture_of(snapshot, row).pixels, in_query, in_work)
        finding = finding._replace(score=score, view=finding.view._replace(frame=in_query), transform=in_work)
    return match_of(finding, work, subject.to_pixels)
