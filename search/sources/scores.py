"""From agreement to a score: how far a work stands out from the query's look-alikes.

Any two portraits agree a good deal, and any two battles very little, so no fixed amount of agreement is convincing.
The yardstick is what the query's nearest unrelated works achieve, whatever the filters. It rises as a collection grows
and where it is full of look-alikes. Versions of one composition count once in it. The constants are ours.
"""

from collections.abc import Sequence

import numpy as np

from indexer.matching.agreement import agree
from indexer.matching.families.strength import score_of
from indexer.matching.geometry import is_sound
from indexer.store import Snapshot
from mappings.arrays import Floats, Integers
from mappings.vectors import to_unit
from search.backends.protocol import Backend, Selection
from search.sources.alignments import Alignment
from search.sources.shortlist import shortlist, whole_probes
from search.sources.views import View

_SAME_COMPOSITION = 0.6  # the cosine between layouts
_COMMON = 0.1  # a cell counts half where look-alikes support it this well on average
_YARDSTICK = slice(5, 15)  # ranks among the look-alikes; the first few may be true sources
_MIN_CHANCE = 0.03
_USUAL_CHANCE = 0.04  # stands in for the look-alikes that a small collection lacks
_TYPICAL, _HUB_POWER = 0.09, 0.25
_CONVINCING_RATIO = 1.9  # scores 0.5


def weigh(snapshot: Snapshot, views: Sequence[View], rows: Sequence[int], alike: Sequence[int]) -> list[Alignment]:
    """Each of `rows` in the view that suits it best, best first. `alike` are the look-alikes, nearest first."""
    checked = np.array(list(dict.fromkeys([*alike, *rows])), int)
    if not rows:
        return []
    patches = snapshot.vectors("patches", checked)
    agreements = [agree(view.patches, patches, view.aspect) for view in views]
    unrelated = _distinct(snapshot, checked[: len(alike)])
    evidence = np.stack([_evidence(agreement.support, unrelated) for agreement in agreements])
    evidence *= [[is_sound(transform) for transform in agreement.transforms] for agreement in agreements]
    ratios = evidence / (_CONVINCING_RATIO * _chance(evidence[:, unrelated]))
    # A work that agrees with many others, as a portrait does, must agree the more.
    ratios /= (snapshot.families.yardsticks(snapshot.families.keys_of(checked)) / _TYPICAL).clip(1) ** _HUB_POWER
    scores, wanted, alignments = score_of(ratios), set(rows), []
    for place, (row, best) in enumerate(zip(checked.tolist(), scores.argmax(axis=0), strict=True)):
        if row in wanted:
            support, targets, transform = (part[place] for part in agreements[best])
            score = float(scores[best, place])
            alignments.append(Alignment(row, score, views[best], transform if score else np.eye(3), support, targets))
    return sorted(alignments, key=lambda alignment: -alignment.score)


def likeliest(
    snapshot: Snapshot, backend: Backend, views: Sequence[View], selection: Selection, depth: int
) -> Alignment | None:
    """The best fit of any of many guesses, each checked against a few works. Its score only ranks it."""
    found = []
    for view in views:
        if rows := shortlist(backend, whole_probes([view]), selection, depth):
            support, targets, transforms = agree(view.patches, snapshot.vectors("patches", np.array(rows)), view.aspect)
            usual = np.sqrt(snapshot.families.yardsticks(snapshot.families.keys_of(np.array(rows))))
            found += [
                Alignment(row, float(cells.mean() / own), view, transform, cells, target)
                for row, own, cells, target, transform in zip(rows, usual, support, targets, transforms, strict=True)
                if is_sound(transform)
            ]
    return max(found, key=lambda one: one.score, default=None)


def _distinct(snapshot: Snapshot, rows: Integers) -> Integers:
    """The places of the rows that repeat no earlier one's composition."""
    layouts = to_unit(snapshot.vectors("layout", rows))
    return np.flatnonzero(~np.tril(layouts @ layouts.T > _SAME_COMPOSITION, -1).any(axis=1))


def _evidence(support: Floats, unrelated: Integers) -> Floats:
    """(works,): the mean support of the query's cells, discounting those that anything matches, such as a frame."""
    usual = support[unrelated].sum(axis=0) / max(len(unrelated), _YARDSTICK.stop)
    evidence: Floats = (support * (_COMMON / (_COMMON + usual))).mean(axis=1)
    return evidence


def _chance(evidence: Floats) -> float:
    """What look-alikes achieve, from their (views, works) evidence."""
    lacking = np.full((len(evidence), max(0, _YARDSTICK.stop - evidence.shape[1])), _USUAL_CHANCE)
    ranked = np.hstack([-np.sort(-evidence, axis=1), lacking])
    return max(float(ranked[:, _YARDSTICK].mean()), _MIN_CHANCE)
