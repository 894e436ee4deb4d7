"""A RIPPER-style rule list, after Cohen (1995).

Groups are learnt from the rarest up, and the commonest is the default. A rule is grown on two thirds of the works and
pruned on the rest. Description length decides when to stop, which rules to keep, and whether to replace or revise one.
The wittgenstein library learns only two groups, and is too slow for the study's dozens of fits.
"""

from dataclasses import dataclass
from math import lgamma, log, log2

import numpy as np

from mappings.arrays import Integers, Mask
from printroom.study.prediction.sampling import SEED
from printroom.study.prediction.table import Model, Rule, Table

SPARE_BITS = 64  # Cohen's: stop once the description is this much longer than the shortest so far
REDUNDANCY = 0.5  # Cohen's discount on the bits that describe a rule
OPTIMISATIONS = 2  # Cohen's RIPPER2

Tests = tuple[int, ...]  # a rule's conditions, as columns of the answers


def ripper(table: Table, truth: Integers) -> Model:
    groups, sizes = np.unique(truth, return_counts=True)
    *rarer, default = groups[np.argsort(sizes, kind="stable")].tolist()
    random = np.random.default_rng(SEED)
    rules: list[Rule] = []
    left = np.ones(len(truth), bool)
    for group in rarer:
        for tests in _OneGroup(table.answers[left], truth[left] == group, random).learn():
            rules.append(Rule(tuple(table.conditions[test] for test in tests), group))
            left &= ~table.meets(rules[-1].conditions)

    def predict(unseen: Table) -> Integers:
        predicted = np.full(len(unseen.codes), default)
        for rule in reversed(rules):
            predicted[unseen.meets(rule.conditions)] = rule.group
        return predicted

    return Model(predict, rules)


@dataclass(frozen=True)
class _OneGroup:
    answers: Mask  # (works, conditions)
    wanted: Mask
    random: np.random.Generator

    def learn(self) -> list[Tests]:
        rules = self.extend([])
        for _ in range(OPTIMISATIONS):
            rules = self.extend(self.optimise(rules))
        return rules

    def covered(self, rules: list[Tests]) -> Mask:
        found = np.zeros(len(self.wanted), bool)
        for tests in rules:
            found |= self.answers[:, tests].all(axis=1)
        return found

    def extend(self, rules: list[Tests]) -> list[Tests]:
        """Add rules for the works still uncovered, then drop those that do not pay for themselves."""
        shortest = self.bits(rules)
        while (self.wanted & (left := ~self.covered(rules))).any():
            growing, pruning = self.split(left)
            tests = self.prune(self.grow((), growing), pruning)
            reached = self.covered([tests]) & left
            if not tests or self.wanted[reached].mean() <= 0.5:
                break
            rules = [*rules, tests]
            bits = self.bits(rules)
            if bits > shortest + SPARE_BITS:
                break
            shortest = min(shortest, bits)
        for place in reversed(range(len(rules))):
            rules = min(rules, rules[:place] + rules[place + 1 :], key=self.bits)
        return rules

    def optimise(self, rules: list[Tests]) -> list[Tests]:
        """Set each rule against a replacement grown afresh and a revision grown from it."""
        for place in range(len(rules)):
            before, after = rules[:place], rules[place + 1 :]
            growing, pruning = self.split(~self.covered(before + after))
            rivals = [self.prune(self.grow(start, growing), pruning) for start in ((), rules[place])]
            rules = min(([*before, tests, *after] for tests in (rules[place], *rivals) if tests), key=self.bits)
        return rules

    def split(self, works: Mask) -> tuple[Mask, Mask]:
        pruning = np.zeros_like(works)
        for side in (self.wanted, ~self.wanted):
            pruning[self.random.permutation(np.flatnonzero(works & side))[2::3]] = True
        return works & ~pruning, pruning

    def grow(self, tests: Tests, works: Mask) -> Tests:
        """Add the condition of greatest FOIL gain, until no other group is covered or nothing gains."""
        works = works & self.covered([tests])
        ours, others = self.answers[works & self.wanted], self.answers[works & ~self.wanted]
        while len(ours) and len(others):
            right, wrong = ours.sum(axis=0, dtype=np.int32), others.sum(axis=0, dtype=np.int32)
            precision = np.maximum(right, 1) / np.maximum(right + wrong, 1)
            gains = right * np.log2(precision / (len(ours) / (len(ours) + len(others))))
            best = int(gains.argmax())
            if gains[best] <= 0:
                break
            tests = (*tests, best)
            ours, others = ours[ours[:, best]], others[others[:, best]]
        return tests

    def prune(self, tests: Tests, works: Mask) -> Tests:
        """The opening conditions that are most precise on these works, with Laplace's correction."""
        if not tests or not (works & self.wanted).any():
            return tests
        reached = np.logical_and.accumulate(self.answers[:, tests][works], axis=1)
        precision = (reached[self.wanted[works]].sum(axis=0) + 1) / (reached.sum(axis=0) + 2)
        return tests[: precision.argmax() + 1]

    def bits(self, rules: list[Tests]) -> float:
        """The length of a message that sends the rules, then the works that they get wrong."""
        theory = sum(_subset_bits(self.answers.shape[1], len(tests)) for tests in rules)
        covered = self.covered(rules)
        inside, right = int(covered.sum()), int((covered & self.wanted).sum())
        missed = int(self.wanted.sum()) - right
        return REDUNDANCY * theory + _subset_bits(inside, right) + _subset_bits(len(covered) - inside, missed)


def _subset_bits(total: int, chosen: int) -> float:
    """To say how many of `total` things are chosen, and which."""
    return log2(total + 1) + (lgamma(total + 1) - lgamma(chosen + 1) - lgamma(total - chosen + 1)) / log(2)
