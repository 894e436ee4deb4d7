"""What sets a group apart from all the other works.

Every comparison of a study shares one 5% chance of a false claim (Bonferroni), so the intervals hold all together.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from scipy import stats

from mappings.arrays import Floats, Integers, Mask

RISK = 0.05
MIN_WORKS = 10  # in the group, and outside it
MIN_WITH_TRAIT = 5  # on the side that is said to have it more often
SMALLEST_DIFFERENCE = 0.02  # with thousands of works, even differences that nobody can see are certain


@dataclass(frozen=True)
class Difference:
    """A group against the rest. An amount is a mean over works; a trait is the share of works that have it."""

    group: str
    attribute: str
    kind: Literal["amount", "trait"]
    inside: float
    outside: float
    difference: float
    low: float
    high: float
    effect: float  # the difference in standard deviations of all works
    claimed: bool


@dataclass(frozen=True)
class Sums:
    """Of the columns of a (works, k) table. Those of a group's rest follow by subtraction, without a pass over it."""

    works: int
    values: Floats
    squares: Floats
    nonzero: Integers

    @classmethod
    def of(cls, table: Floats) -> Self:
        return cls(len(table), table.sum(axis=0), np.square(table).sum(axis=0), np.count_nonzero(table, axis=0))

    def without(self, part: Sums) -> Sums:
        return Sums(*(whole - vars(part)[name] for name, whole in vars(self).items()))

    @property
    def mean(self) -> Floats:
        return self.values / self.works

    @property
    def variance(self) -> Floats:
        return np.maximum(self.squares - self.values * self.mean, 0) / (self.works - 1)


def mean_interval(inside: Sums, outside: Sums, risk: float) -> tuple[Floats, Floats]:
    """Limits for the differences of column means: the wider of Welch's and Student's.

    Areas are skewed. A small group that happens to miss the few very blue works has almost no variance in blue, and
    Welch's interval alone would take that for certainty.
    """
    n, m = inside.works, outside.works
    within, without = inside.variance, outside.variance
    pooled = ((n - 1) * within + (m - 1) * without) / (n + m - 2) * (1 / n + 1 / m)
    margin = stats.t.isf(risk / 2, min(n, m) - 1) * np.sqrt(np.maximum(within / n + without / m, pooled))
    difference = inside.mean - outside.mean
    return difference - margin, difference + margin


def share_interval(inside: Sums, outside: Sums, risk: float) -> tuple[Floats, Floats]:
    """The same for columns of 0 and 1: each side's exact (Clopper-Pearson) limits, combined as Newcombe does."""
    (below, above), (rest_below, rest_above) = _exact_margins(inside, risk), _exact_margins(outside, risk)
    difference = inside.mean - outside.mean
    return difference - np.hypot(below, rest_above), difference + np.hypot(above, rest_below)


def _exact_margins(has: Sums, risk: float) -> tuple[Floats, Floats]:
    count, total = has.nonzero, has.works
    low = np.where(count > 0, stats.beta.ppf(risk / 2, count, total - count + 1), 0)
    high = np.where(count < total, stats.beta.isf(risk / 2, count + 1, total - count), 1)
    return count / total - low, high - count / total


def find_differences(
    amounts: Mapping[str, Floats], traits: Mapping[str, Mask], members: Mapping[str, Integers]
) -> dict[str, list[Difference]]:
    """Every comparison that can be made, by group, the largest effect first. Groups too small have no entry."""
    varied = {name: values for name, values in {**amounts, **traits}.items() if values.min() != values.max()}
    works = len(next(iter(amounts.values())))
    compared = {name: at for name, at in members.items() if MIN_WORKS <= len(at) <= works - MIN_WORKS}
    if not varied or not compared:
        return {name: [] for name in compared}
    table = np.column_stack(list(varied.values())).astype(np.float64)
    is_trait, spread = np.array([name in traits for name in varied]), table.std(axis=0)
    risk = RISK / (len(varied) * len(compared))
    whole, found = Sums.of(table), {}
    for group, positions in compared.items():
        inside = Sums.of(table[positions])
        outside = whole.without(inside)
        low, high = np.where(is_trait, share_interval(inside, outside, risk), mean_interval(inside, outside, risk))
        own, others = inside.mean, outside.mean
        gap = own - others
        witnesses = np.where(gap > 0, inside.nonzero, outside.nonzero)
        claimed = ((low > 0) | (high < 0)) & (abs(gap) >= SMALLEST_DIFFERENCE) & (witnesses >= MIN_WITH_TRAIT)
        columns = (own, others, gap, low, high, gap / spread, claimed)
        differences = [
            Difference(group, name, "trait" if name in traits else "amount", *(each[at].item() for each in columns))
            for at, name in enumerate(varied)
        ]
        found[group] = sorted(differences, key=lambda one: -abs(one.effect))
    return found
