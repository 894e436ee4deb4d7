"""The search for sources: a first look at the whole query, then closer ones at the parts where something answered.

A closer look cuts a part out, sets it straight and searches again. That is what finds a panel photographed obliquely
with its wall, and each of the prints that a panel was assembled from.
"""

from collections.abc import Sequence

import numpy as np

from indexer.matching.correspondence import centres
from indexer.matching.geometry import bounds, onto, send, shared_outline
from indexer.reading.pictures import Picture
from indexer.store.published import Published
from mappings.arrays import Floats, Mask
from search.backends.protocol import AllOf, Among, Backend, Not, Selection
from search.sources.matches import CONVINCING, Match, Region, match_of
from search.sources.shortlist import Probe, part_probes, shortlist, whole_probes
from search.sources.views import Reader, Subject, View
from search.sources.weighing import Finding, weigh

SIDE = 13  # patches along a view's side
LOOK_ALIKES = 40
_CLOSER_LOOKS = 3
_LEADS = 25  # the best findings, among which parts are sought
_LARGEST_PART = 0.7  # of the query's area
_SMALLEST_PART = 0.06
_SAME_PART = 0.5  # intersection over union
_PROMISING = 0.15  # the least score that earns a closer look


def find_sources(
    published: Published,
    backend: Backend,
    query: Picture | int,
    selection: Selection,
    region: Region | None = None,
    depth: int = 100,
    read: Reader | None = None,
) -> list[Match]:
    """The selected works that were checked against a picture, or against an indexed work's row, best first.

    `depth` works are checked against the whole query; closer looks may add some. `read` decodes a `region` of the
    picture afresh, in more detail than `query` holds.
    """
    subject = Subject(published, query, region, read)
    found = {
        finding.row: finding for finding in examine(published, backend, subject, selection, depth) if finding.score
    }
    return [
        match_of(row, work, found[row].score, subject.to_pixels @ found[row].view.frame, found[row].transform)
        for row, work in published.works(found)
    ]


def examine(
    published: Published, backend: Backend, subject: Subject, selection: Selection, depth: int
) -> list[Finding]:
    """Each checked work's best finding, best first."""
    others = AllOf() if subject.row is None else Not(Among((subject.row,)))

    def look(views: Sequence[View], guesses: list[Probe], depth: int, *leads: int) -> list[Finding]:
        whole = whole_probes(views)
        alike = shortlist(backend, whole, others, LOOK_ALIKES)
        rows = shortlist(backend, whole + guesses, AllOf((selection, others)), depth)
        return weigh(published, views, [*rows, *leads], alike)

    views = subject.both_ways(np.eye(3), SIDE)
    findings = look(views, part_probes(views, subject.model), depth)
    for frame, lead in _parts(findings):
        findings += look([subject.view(frame, SIDE)], [], min(depth, LOOK_ALIKES), lead)
    best = {finding.row: finding for finding in sorted(findings, key=lambda finding: finding.score)}
    return sorted(best.values(), key=lambda finding: (-finding.score, finding.row))


def straightened(finding: Finding) -> tuple[Floats, Floats]:
    """Frames on the query and on the work that show what the two share, as the work shows it."""
    transform = finding.in_perspective()
    shared = shared_outline(transform)
    in_work = onto(*bounds(send(transform, shared))) if len(shared) > 2 else np.eye(3)
    return finding.view.frame @ np.linalg.inv(transform) @ in_work, in_work


def _parts(findings: Sequence[Finding]) -> list[tuple[Floats, int]]:
    """The frames of distinct parts of the query where a work fits, each with that work's row."""
    parts: list[tuple[Floats, int]] = []
    taken: list[Mask] = []
    for finding in findings[:_LEADS]:
        if finding.score < _PROMISING or len(parts) == _CLOSER_LOOKS:
            break
        inside = send(finding.transform @ np.linalg.inv(finding.view.frame), centres(SIDE, SIDE))
        covered = ((inside > 0) & (inside < 1)).all(axis=1)
        if covered.mean() > _LARGEST_PART and finding.score >= CONVINCING:
            break  # the query is explained
        fresh = all((covered & other).sum() < _SAME_PART * (covered | other).sum() for other in taken)
        if fresh and _SMALLEST_PART < covered.mean() <= _LARGEST_PART:
            taken.append(covered)
            parts.append((straightened(finding)[0], finding.row))
    return parts
