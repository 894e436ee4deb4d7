"""Which works are studied, and which fold each lies in. Impressions of one plate count as one piece of evidence."""

from dataclasses import dataclass

import numpy as np

from indexer.store import Snapshot
from mappings.arrays import Integers
from mappings.work import Work

MAX_WORKS = 3_000  # enough to put an accuracy within two points
SEED = 0


@dataclass(frozen=True)
class Sample:
    rows: Integers
    works: list[Work]
    groups: list[str]  # sorted
    truth: Integers  # (works,) indexes into `groups`
    plates: Integers  # (works,) numbered from 0; a work that stands alone has a number to itself

    @classmethod
    def of(cls, snapshot: Snapshot, rows: Integers, groups: list[str], least: int) -> Sample:
        """In id order, so that the order in which the rows are given does not matter."""
        numbers = {name: number for number, name in enumerate(sorted(set(groups)))}
        order = np.argsort(snapshot.rows.id[rows])
        truth = np.array([numbers[name] for name in groups])[order]
        chosen = stratified(truth, least)
        rows = rows[order[chosen]]
        works = [work for _, work in snapshot.works(rows.tolist())]
        plates = np.unique([work.plate or work.id for work in works], return_inverse=True)[1]
        return cls(rows, works, list(numbers), truth[chosen], plates)


def stratified(truth: Integers, least: int, most: int = MAX_WORKS) -> Integers:
    """Positions of about `most` works: the same share of each group, but `least` of a small one."""
    sizes = np.bincount(truth)
    quotas = np.maximum(least, sizes * most // len(truth))
    order = np.lexsort((np.random.default_rng(SEED).random(len(truth)), truth))
    place_in_group = np.arange(len(truth)) - (sizes.cumsum() - sizes)[truth[order]]
    return np.sort(order[place_in_group < quotas[truth[order]]])


def deal_folds(truth: Integers, plates: Integers, folds: int) -> Integers:
    """Each work's fold. Plates are dealt like cards, group by group and largest first, to keep the folds alike."""
    _, first, sizes = np.unique(plates, return_index=True, return_counts=True)
    order = np.lexsort((np.random.default_rng(SEED).random(len(first)), -sizes, truth[first]))
    return (np.argsort(order) % folds)[plates]
