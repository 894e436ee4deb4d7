"""The common ground of the rule learners: works as rows of small whole numbers, and rules as tests on them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mappings.arrays import Floats, Integers, Mask

BINS = 5  # a share is cut at the learning set's quintiles

Values = frozenset[int]


@dataclass(frozen=True)
class Attribute:
    size: int  # its values run from 0 to size - 1
    ordered: bool
    words: Callable[[Values], str]  # says that a work has one of these values


@dataclass(frozen=True)
class Condition:
    attribute: int
    values: Values


@dataclass(frozen=True)
class Rule:
    conditions: tuple[Condition, ...]
    group: int


@dataclass(frozen=True)
class Model:
    predict: Callable[[Table], Integers]
    rules: list[Rule]


@dataclass(frozen=True, eq=False)
class Table:
    attributes: Sequence[Attribute]
    codes: Integers  # (works, attributes)

    def of(self, works: Mask) -> Table:
        return Table(self.attributes, self.codes[works])

    @cached_property
    def conditions(self) -> list[Condition]:
        """What a learner may ask: is it below or above this cut, or is it this category?"""
        found = []
        for number, attribute in enumerate(self.attributes):
            values = range(attribute.size)
            if attribute.ordered and attribute.size > 1:
                choices = [side for cut in values[1:] for side in (values[:cut], values[cut:])]
            else:
                choices = [values[value : value + 1] for value in values]
            found += [Condition(number, frozenset(choice)) for choice in choices]
        return found

    @cached_property
    def answers(self) -> Mask:
        """(works, conditions)"""
        return np.column_stack([self.meets([condition]) for condition in self.conditions])

    def meets(self, conditions: Sequence[Condition]) -> Mask:
        met = np.ones(len(self.codes), bool)
        for condition in conditions:
            allowed = np.zeros(self.attributes[condition.attribute].size, bool)
            allowed[list(condition.values)] = True
            met &= allowed[self.codes[:, condition.attribute]]
        return met

    def opposite(self, condition: Condition) -> Condition:
        every = frozenset(range(self.attributes[condition.attribute].size))
        return Condition(condition.attribute, every - condition.values)


def commonest(truth: Integers) -> int:
    return int(np.bincount(truth).argmax())


def cut_shares(shares: Floats, names: Sequence[str], learning: Mask) -> Table:
    """(works, names) shares of a picture, cut at whole percentages that only the learning set decides."""
    percentages = 100 * shares
    attributes, codes = [], []
    for name, column in zip(names, percentages.T, strict=True):
        cuts = np.unique(np.quantile(column[learning], np.arange(1, BINS) / BINS).round().clip(1, 99))
        attributes.append(_share(name, cuts))
        codes.append(np.digitize(column, cuts))
    return Table(attributes, np.column_stack(codes))


def category(subject: str, names: Sequence[str]) -> Attribute:
    """Reads "`subject` is one or another", or "is not" where that is shorter."""

    def words(values: Values) -> str:
        others = set(range(len(names))) - values
        if 0 < len(others) < len(values):
            return f"{subject} is {'not' if len(others) == 1 else 'neither'} " + " nor ".join(
                names[value] for value in sorted(others)
            )
        return f"{subject} is " + " or ".join(names[value] for value in sorted(values))

    return Attribute(len(names), False, words)


def _share(name: str, cuts: Floats) -> Attribute:
    def words(values: Values) -> str:
        low, high = min(values), max(values)
        if low == 0:
            return f"{name} cover " + (f"under {cuts[high]:.0f}%" if high < len(cuts) else "any share")
        return f"{name} cover " + (
            f"{cuts[low - 1]:.0f}–{cuts[high]:.0f}%" if high < len(cuts) else f"{cuts[low - 1]:.0f}% or more"
        )

    return Attribute(len(cuts) + 1, True, words)
