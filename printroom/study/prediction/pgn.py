"""A PGN-style classifier, after the outline of Mitov's (2011) class-association rules.

Every work starts as a rule, and so does what two works of a group have in common. A rule that covers a work of another
group is dropped, then any with a more general survivor. A new work goes to the rules that it meets most fully.
"""

import numpy as np

from mappings.arrays import Floats, Integers, Mask
from printroom.study.prediction.sampling import SEED
from printroom.study.prediction.table import Condition, Model, Rule, Table, commonest

MAX_PAIRS = 1_500  # drawn from each group, as pairs grow with the square of the works
MAX_RULES_TOLD = 20  # for each group: the best supported are offered for wording


def pgn(table: Table, truth: Integers) -> Model:
    items = _items(table)
    groups = np.unique(truth)
    learnt = [_learn(items[truth == group], items[truth != group]) for group in groups]

    def predict(unseen: Table) -> Integers:
        held = _items(unseen)
        fullest, votes = np.zeros((2, len(groups), len(held)))
        for place, (patterns, support) in enumerate(learnt):
            met = patterns @ held.T / patterns.sum(axis=1, keepdims=True)
            fullest[place] = met.max(axis=0, initial=0)
            votes[place] = support @ (met == fullest[place])
        votes[(fullest < fullest.max(axis=0)) | (fullest == 0)] = 0
        return np.where(votes.any(axis=0), groups[votes.argmax(axis=0)], commonest(truth))

    conditions = [
        Condition(number, frozenset([value]))
        for number, attribute in enumerate(table.attributes)
        for value in range(attribute.size)
    ]
    rules = [
        Rule(tuple(conditions[item] for item in np.flatnonzero(patterns[best])), int(group))
        for group, (patterns, support) in zip(groups, learnt, strict=True)
        for best in np.argsort(-support, kind="stable")[:MAX_RULES_TOLD]
    ]
    return Model(predict, rules)


def _items(table: Table) -> Floats:
    """(works, items) of 0 and 1, an item for each value of each attribute, so that matching is a matrix product."""
    columns = zip(table.attributes, table.codes.T, strict=True)
    return np.hstack([np.eye(attribute.size, dtype=np.float32)[column] for attribute, column in columns])


def _learn(ours: Floats, others: Floats) -> tuple[Floats, Floats]:
    """One group's (rules, items), and how many of its works each covers."""
    first, second = np.triu_indices(len(ours), 1)
    chosen = np.random.default_rng(SEED).permutation(len(first))[:MAX_PAIRS]
    patterns = np.vstack([ours, ours[first[chosen]] * ours[second[chosen]]])
    patterns = patterns[patterns.any(axis=1) & ~_covers(patterns, others).any(axis=1)]
    packed = np.packbits(patterns > 0, axis=1)
    patterns = patterns[np.unique(packed.view(f"V{packed.shape[1]}"), return_index=True)[1]]
    patterns = patterns[_covers(patterns, patterns).sum(axis=0) == 1]  # covered by itself alone
    return patterns, _covers(patterns, ours).sum(axis=1).astype(np.float32)


def _covers(patterns: Floats, works: Floats) -> Mask:
    """(patterns, works)"""
    return np.asarray(patterns @ works.T == patterns.sum(axis=1, keepdims=True))
