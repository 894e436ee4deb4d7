"""The classifiers that Carneiro 2011 compares with (section 5): support vector machines and random forests.

Each chooses its settings on a tenth of the examples, and is then fitted again to all of them.
"""

from collections.abc import Callable
from itertools import product

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import average_precision_score
from sklearn.svm import SVC

from indexer.annotation.examples import Examples, spread
from indexer.annotation.space import Space
from mappings.arrays import Floats, Integers, Mask

VALIDATION_SHARE = 0.1  # section 5
# The paper names no candidates. The first of each serves when the examples are too few, or cannot tell them apart.
PENALTIES = (1.0, 10.0, 0.1, 100.0)
TREES = (100, 50, 25)
HEIGHTS = (32, 8, 4)
SLOPE = 4.0  # log-odds per unit of margin: an even label scores 0.98 on its side's edge of the margin

Scorer = Callable[[Integers], Floats]  # works to their (works, labels) scores


def validation_part(present: Mask) -> Mask:
    """(examples,): a tenth of the positives and of the negatives, leaving each side an example to learn from."""
    held = np.zeros(len(present), bool)
    for side in (np.flatnonzero(present), np.flatnonzero(~present)):
        if len(side) > 1:
            held[spread(side, max(1, round(VALIDATION_SHARE * len(side))))] = True
    return held


def support_vector_machines(space: Space, examples: Examples) -> Scorer:
    """A linear machine for each label. An example's own term is left out of its margin."""
    vectors = space.vectors(examples.works)
    kernel = (vectors @ vectors.T).astype(float)
    machines = [_machine(kernel, present, examples.weights) for present in examples.present.T]
    duals, offsets = np.array([dual for dual, _ in machines]).T, np.array([offset for _, offset in machines])
    normals = vectors.T @ duals

    def scores(works: Integers) -> Floats:
        logits = space.vectors(works) @ normals + offsets
        _, rows, own = np.intersect1d(works, examples.works, return_indices=True)
        logits[rows] -= duals[own] * kernel[own, own, None]
        return np.asarray(expit(logits))

    return scores


def _machine(kernel: Floats, present: Mask, weights: Floats) -> tuple[Floats, float]:
    """(examples,) dual weights and an offset, in log-odds. Unseen works average the label's share of the examples."""
    everything = np.ones(len(present), bool)
    if present.all():
        return np.zeros(len(present)), 0.0

    def fit(training: Mask, penalty: float) -> Floats:
        machine = SVC(C=penalty, kernel="precomputed").fit(kernel[np.ix_(training, training)], present[training])
        dual = np.zeros(len(present))
        dual[np.flatnonzero(training)[machine.support_]] = SLOPE * machine.dual_coef_[0]
        return dual

    held, penalty = validation_part(present), PENALTIES[0]
    if present[held].any() and not present[held].all():
        trials = {penalty: kernel[held] @ fit(~held, penalty) for penalty in PENALTIES}
        penalty = max(trials, key=lambda penalty: average_precision_score(present[held], trials[penalty]))
        dual, logits = fit(everything, penalty), trials[penalty]
    else:
        held, dual = everything, fit(everything, penalty)
        logits = kernel @ dual
    share, limit = np.average(present, weights=weights), np.abs(logits).max() + 30
    return dual, brentq(lambda offset: np.average(expit(logits + offset), weights=weights[held]) - share, -limit, limit)


def random_forest(space: Space, examples: Examples) -> Scorer:
    """One forest for all these labels. An example is scored by the trees that did not see it.

    Regression on zeros and ones splits as the Gini index does, and its leaves hold each label's share.
    """
    vectors, present, weights = space.vectors(examples.works), examples.present, examples.weights

    def fit(training: Mask, trees: int, height: int) -> RandomForestRegressor:
        targets = present[training] if present.shape[1] > 1 else present[training, 0]
        forest = RandomForestRegressor(trees, max_depth=height, max_features="sqrt", random_state=0)
        return forest.fit(vectors[training], targets)

    def votes(forest: RandomForestRegressor, unseen: Floats, height: int) -> Floats:
        """(trees, works, labels), with each tree cut at this height: one tall forest stands for all lower ones."""
        found = []
        for tree in forest.estimators_:
            paths = tree.tree_.decision_path(unseen)
            ends = np.minimum(paths.indptr[:-1] + height, paths.indptr[1:] - 1)
            found.append(tree.tree_.value[paths.indices[ends], :, 0])
        return np.array(found, np.float32)

    held, trees, height = validation_part(present.sum(axis=1) > 0), TREES[0], HEIGHTS[0]
    if held.sum() > 1:
        tallest = fit(~held, max(TREES), max(HEIGHTS))
        cut = {height: votes(tallest, vectors[held], height) for height in HEIGHTS}
        trees, height = min(
            product(TREES, HEIGHTS), key=lambda size: np.square(cut[size[1]][: size[0]].mean(0) - present[held]).sum()
        )
    forest = fit(np.ones(len(present), bool), trees, height)
    seen = [examples.works[sample] for sample in forest.estimators_samples_]
    # A sample that keeps rare labels whole makes them look commoner than they are; this corrects their odds.
    weight_for, weight_against = (weights @ side / np.maximum(side.sum(axis=0), 1) for side in (present, ~present))

    def scores(works: Integers) -> Floats:
        voting = np.array([~np.isin(works, sample) for sample in seen])
        shares = np.einsum("tw,twl->wl", voting, votes(forest, space.vectors(works), height))
        shares /= np.maximum(voting.sum(axis=0), 1)[:, None]
        return np.asarray(shares * weight_for / (shares * weight_for + (1 - shares) * np.maximum(weight_against, 1)))

    return scores
