"""An indexed work's hits are scored as families score them, so that the two agree and a pair scores alike both ways."""

from collections.abc import Sequence

import numpy as np

from indexer.matching.geometry import shares
from indexer.store import NONE, Snapshot
from search.backends.protocol import AllOf, Among, Backend, Selection
from search.sources.alignments import Alignment
from search.sources.links import Linker
from search.sources.matches import CONVINCING

MAX_PART = 0.4  # of either picture


def as_linked(
    snapshot: Snapshot, backend: Backend, row: int, alignments: Sequence[Alignment], selection: Selection
) -> list[Alignment]:
    """Best first. A find that stored patches cannot make, of a small part or a turned picture, keeps its own score."""
    if not alignments or snapshot.slots("structure")[row] == NONE:
        return list(alignments)
    linker, found = Linker(snapshot, figures=False), {one.row: one for one in alignments}
    family = tuple(snapshot.relatives(snapshot.work(row)))
    kin = backend.ordered(AllOf((selection, Among(family))), "id", 0, len(family)).tolist() if family else []
    for other in dict.fromkeys([*found, *kin]):
        link, seen = linker.link(row, other), found.get(other)
        if seen and seen.score >= CONVINCING:
            if link.score >= CONVINCING or not _is_beyond_patches(seen):
                found[other] = seen._replace(score=link.score)
        else:
            found[other] = Alignment.of(other, link.score, alignments[0].view, link.fit)
    return sorted(found.values(), key=lambda one: (-one.score, one.row))


def _is_beyond_patches(seen: Alignment) -> bool:
    _, fit = seen.widened()
    return bool(fit[1, 1] < np.abs(fit[0, 1]) or min(shares(fit)) < MAX_PART)
