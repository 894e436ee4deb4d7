"""The learners that take a few lines: the majority guess, OneR, the tree, and logistic regression on the networks."""

from collections.abc import Iterable, Iterator

import numpy as np

from mappings.arrays import Integers, Mask, Vectors
from printroom.study.prediction.sampling import SEED
from printroom.study.prediction.table import Condition, Model, Rule, Table, commonest

MIN_LEAF = 5  # ours, with MIN_GAIN, in place of C4.5's pruning
MIN_GAIN = 8  # bits that a split must save over all the works that reach it
PENALTY = 0.1  # of logistic regression, for blocks of length one


def one_r(table: Table, truth: Integers) -> Model:
    """Holte (1993): each value of the best single attribute predicts its commonest group."""
    tallies = [np.zeros((attribute.size, truth.max() + 1), int) for attribute in table.attributes]
    for tally, column in zip(tallies, table.codes.T, strict=True):
        np.add.at(tally, (column, truth), 1)
    best = int(np.argmax([tally.max(axis=1).sum() for tally in tallies]))
    verdicts = np.where(tallies[best].any(axis=1), tallies[best].argmax(axis=1), commonest(truth))
    rules = [Rule((Condition(best, frozenset([value])),), int(group)) for value, group in enumerate(verdicts)]
    return Model(lambda unseen: verdicts[unseen.codes[:, best]], rules)


def entropy_tree(table: Table, truth: Integers) -> Model:
    """scikit-learn's binary tree, split by information gain. Each leaf is a rule."""
    from sklearn.tree import DecisionTreeClassifier

    fitted = DecisionTreeClassifier(
        criterion="entropy",
        min_samples_leaf=MIN_LEAF,
        min_impurity_decrease=MIN_GAIN / len(truth),
        random_state=SEED,
    ).fit(table.answers, truth)
    tree = fitted.tree_

    def leaves(node: int, path: tuple[Condition, ...]) -> Iterator[Rule]:
        if tree.children_left[node] < 0:
            yield Rule(path, int(fitted.classes_[tree.value[node].argmax()]))
        else:
            asked = table.conditions[tree.feature[node]]
            yield from leaves(tree.children_left[node], (*path, table.opposite(asked)))
            yield from leaves(tree.children_right[node], (*path, asked))

    return Model(lambda unseen: fitted.predict(unseen.answers), list(leaves(0, ())))


def regress_networks(blocks: Iterable[Vectors], truth: Integers, learning: Mask) -> Integers:
    """The groups of the works outside the learning set. Each block is centred on that set and scaled to length one."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import normalize

    if np.ptp(truth[learning]) == 0:
        return np.full((~learning).sum(), truth[learning][0])
    directions = [normalize(block.astype(np.float32)) for block in blocks]
    vectors = np.hstack([normalize(block - block[learning].mean(axis=0)) for block in directions])
    fitted = LogisticRegression(alpha=PENALTY, max_iter=300).fit(vectors[learning], truth[learning])
    return np.asarray(fitted.predict(vectors[~learning]))
