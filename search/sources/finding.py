"""The search for sources: a first look at the whole query, then closer ones unless one work explains all of it.

A closer look cuts a part out, sets it straight, takes its colour and joints away, and searches again. That is what
finds a panel photographed obliquely with its wall, and each of the prints that a panel was assembled from.
"""

from collections.abc import Sequence

import numpy as np

from indexer.matching.geometry import onto
from indexer.reading.pictures import Picture
from indexer.store.published import Published
from mappings.arrays import Floats, Mask
from search.backends.protocol import AllOf, Among, Backend, Not, Selection
from search.sources.findings import Finding
from search.sources.matches import CONVINCING, Match, match_of
from search.sources.shortlist import Probe, detail_probes, motif_probe, panel_probes, shortlist, whole_probes
from search.sources.views import Reader, Region, Subject, View
from search.sources.weighing import weigh

SIDE = 13  # patches along a view's side
_LOOK_ALIKES = 30
_MIDDLE = onto(0.2, 0.2, 0.6, 0.6)  # where people put what they photograph
_CLOSER_LOOKS = 3
_LARGEST_PART = 0.7  # of the query's area
_SMALLEST_PART = 0.06
_SAME_PART = 0.5  # intersection over union
_PROMISING = 0.25  # the least score that earns a closer look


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
    findings = {found.row: found for found in examine(published, backend, subject, selection, depth) if found.score}
    return [match_of(findings[row], work, subject.to_pixels) for row, work in published.works(findings)]


def examine(
    published: Published, backend: Backend, subject: Subject, selection: Selection, depth: int
) -> list[Finding]:
    """Each checked work's best finding, best first."""
    others = AllOf() if subject.row is None else Not(Among((subject.row,)))
    filtered = selection != AllOf()

    def look(views: Sequence[View], guesses: list[Probe], depth: int, *leads: int) -> list[Finding]:
        whole = whole_probes(views)
        rows = shortlist(backend, whole + guesses, AllOf((selection, others)), depth)
        alike = shortlist(backend, whole + guesses[:1], others, _LOOK_ALIKES) if filtered else rows
        return weigh(published, views, [*rows, *leads], alike)

    views, few = subject.both_ways(np.eye(3), SIDE), min(depth, _LOOK_ALIKES)
    findings = look(views, [motif_probe(views, subject.model), *detail_probes(views), *panel_probes(views)], depth)
    if not any(finding.score >= CONVINCING for finding in findings):
        middle = subject.both_ways(_MIDDLE, SIDE, unglazed=True)
        findings += look(middle, [motif_probe(middle, subject.model)], few)
    for frame, lead in _parts(_best(findings)):
        findings += look([subject.view(frame, SIDE, unglazed=True)], [], few, lead)
    return _best(findings)


def _best(findings: Sequence[Finding]) -> list[Finding]:
    by_row = {finding.row: finding for finding in sorted(findings, key=lambda finding: finding.score)}
    return sorted(by_row.values(), key=lambda finding: (-finding.score, finding.row))


def _parts(findings: Sequence[Finding]) -> list[tuple[Floats, int]]:
    """The frames of distinct parts of the query where a work fits, each with that work's row."""
    parts: list[tuple[Floats, int]] = []
    taken: list[Mask] = []
    for finding in findings:
        covered = finding.covered()
        explained = covered.mean() > _LARGEST_PART and finding.score >= CONVINCING
        if explained or finding.score < _PROMISING or len(parts) == _CLOSER_LOOKS:
            break
        fresh = all((covered & other).sum() < _SAME_PART * (covered | other).sum() for other in taken)
        if fresh and _SMALLEST_PART < covered.mean() <= _LARGEST_PART:
            taken.append(covered)
            parts.append((finding.straightened()[0], finding.row))
    return parts
