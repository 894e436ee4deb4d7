"""Rules in words. They are chosen on the works that they were learnt from, and their figures come from the others."""

import numpy as np

from mappings.arrays import Integers, Mask
from printroom.study.prediction.table import Rule, Table, Values

MAX_RULES = 5
MIN_SUPPORT = 5  # learning works of its group that a rule must cover, to be worth telling
MAX_LETTERS = 280  # a longer rule explains nothing
DOUBT = 10  # wrong works imagined for each rule when ranking, so that a broad rule beats a lucky one


def best_rules(rules: list[Rule], table: Table, truth: Integers, learning: Mask, groups: list[str]) -> list[str]:
    """The best rule of each group, best first."""
    ranked = []
    for rule in rules:
        if 0 < len(_clauses(rule, table)) <= MAX_LETTERS:
            reached = truth[table.meets(rule.conditions) & learning]
            right = np.count_nonzero(reached == rule.group)
            if right >= MIN_SUPPORT and len(reached) < learning.sum():
                ranked.append((right / (len(reached) + DOUBT), rule))
    best: dict[int, Rule] = {}
    for _, rule in sorted(ranked, key=lambda scored: -scored[0]):
        best.setdefault(rule.group, rule)
    unseen = table.of(~learning)
    return [_words(rule, unseen, truth[~learning], groups[rule.group]) for rule in list(best.values())[:MAX_RULES]]


def _clauses(rule: Rule, table: Table) -> str:
    """A clause for each attribute, though a rule may test one twice."""
    allowed: dict[int, Values] = {}
    for condition in rule.conditions:
        allowed[condition.attribute] = allowed.get(condition.attribute, condition.values) & condition.values
    return " and ".join(table.attributes[number].words(values) for number, values in allowed.items())


def _words(rule: Rule, unseen: Table, truth: Integers, group: str) -> str:
    clauses = _clauses(rule, unseen)
    reached, members = unseen.meets(rule.conditions), truth == rule.group
    right = (reached & members).sum()
    if not reached.any():
        return f"{group}, if {clauses}. It fits no held-out work."
    return (
        f"{group}, if {clauses}. Right for {right} of the {reached.sum()} held-out works that it fits "
        f"({right / reached.sum():.0%}); finds {right} of the group's {members.sum()}."
    )
