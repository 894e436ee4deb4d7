"""The examples that a method learns from: something for and against each label, and never too many works.

The paper knows every label of a few hundred works. A collection may know only that some works have a label, or know
100,000 works; both remedies here are ours.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from indexer.annotation.problem import ABSENT, PRESENT, UNKNOWN, Problem, States
from mappings.arrays import Floats, Integers, Mask

MAX_EXAMPLES = 1000  # works compared with every other, for one label column
MIN_PER_GROUP = 8  # kept even past that limit, so that a column of very many labels loses none
STAND_INS = 256  # works taken to lack a label that no work is known to lack


@dataclass(frozen=True, eq=False)
class Examples:
    """The training set of one problem.

    `works` are the ascending rows that represent it, `states` their (examples, labels), and `weights` says how many
    known works each of them stands for.
    """

    works: Integers
    states: States
    weights: Floats

    def by_known_works(self) -> Iterator[tuple[Integers, Examples]]:
        """Labels that are known for the very same works, with those works. Labels with no positive are left out."""
        alike: dict[bytes, list[int]] = {}
        for label in np.flatnonzero((self.states == PRESENT).any(axis=0)).tolist():
            alike.setdefault((self.states[:, label] != UNKNOWN).tobytes(), []).append(label)
        for labels in alike.values():
            known = self.states[:, labels[0]] != UNKNOWN
            yield np.array(labels), Examples(self.works[known], self.states[known][:, labels], self.weights[known])

    @property
    def present(self) -> Mask:
        return np.asarray(self.states == PRESENT)


def choose_examples(states: States, most: int = MAX_EXAMPLES) -> Examples:
    """All known works if they are few, else a sample in which rare labels keep all their examples."""
    known = np.flatnonzero(states.any(axis=1))
    weights = np.zeros(len(states), np.float32)
    if len(known) <= most:
        weights[known] = 1
    else:
        groups = _grouped_by_rarest_fact(states, known)
        quota = _quota(np.array([len(group) for group in groups]), most)
        for group in groups:
            chosen = spread(group, quota)
            weights[chosen] = len(group) / len(chosen)
    works = np.flatnonzero(weights)
    return Examples(works, states[works], weights[works])


def with_stand_ins(problem: Problem) -> States:
    """Give each label with positive examples only something to be compared with, or every work would score one."""
    states = problem.states.copy()
    present = states == PRESENT
    labelled = present.any(axis=1)
    for label in np.flatnonzero(present.any(axis=0) & ~(states == ABSENT).any(axis=0)):
        unknown = states[:, label] == UNKNOWN
        rivals = np.flatnonzero(unknown & labelled)
        stand_ins = rivals if problem.one_of and len(rivals) else spread(np.flatnonzero(unknown), STAND_INS)
        states[stand_ins, label] = ABSENT
    return states


def _grouped_by_rarest_fact(states: States, known: Integers) -> list[Integers]:
    """Split the known works. A fact is a label's presence or absence; the rarest takes its works first."""
    facts = np.concatenate([(states[known] == state).T for state in (PRESENT, ABSENT)])
    free = np.ones(len(known), bool)
    groups = []
    for fact in np.argsort(facts.sum(axis=1), kind="stable"):
        groups.append(known[facts[fact] & free])
        free &= ~facts[fact]
    return [group for group in groups if len(group)]


def _quota(sizes: Integers, most: int) -> int:
    """The most works that each group may keep, if all together are to stay within the limit."""
    quotas = np.arange(MIN_PER_GROUP, most + 1)
    totals = np.minimum(sizes, quotas[:, None]).sum(axis=1)
    return int(quotas[totals <= most].max(initial=MIN_PER_GROUP))


def spread(works: Integers, most: int) -> Integers:
    """At most so many of the works, evenly spaced."""
    count = min(len(works), most)
    return works[np.arange(count) * len(works) // max(count, 1)]
