"""Cross-validation: every classifier on every feature set, over the same folds."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from indexer.pipeline.predict.problems import feature_kinds, features_of
from indexer.progress import Progress, no_progress
from indexer.store import Snapshot
from mappings.arrays import Integers, Mask
from printroom.study.prediction.feature_sets import FeatureSet, feature_sets
from printroom.study.prediction.learners import entropy_tree, one_r, regress_networks
from printroom.study.prediction.pgn import pgn
from printroom.study.prediction.ripper import ripper
from printroom.study.prediction.sampling import Sample, deal_folds
from printroom.study.prediction.table import Model, Table, commonest
from printroom.study.prediction.wording import best_rules

LEARNERS: dict[str, Callable[[Table, Integers], Model]] = {
    "OneR": one_r,
    "RIPPER-style": ripper,
    "decision tree": entropy_tree,
    "PGN-style": pgn,
}
STAGE = "Predicting groups"


@dataclass(frozen=True)
class Trial:
    features: str
    classifier: str
    accuracy: float
    interval: tuple[float, float]  # Wilson's, at 95%, counting each plate once
    groups: list[str]
    confusion: Integers  # (true, predicted) counts; their sum is the size of the sample
    rules: list[str]


def predict_groups(
    snapshot: Snapshot, rows: Integers, groups: list[str], progress: Progress = no_progress, folds: int = 3
) -> list[Trial]:
    """The majority guess, each feature set with each learner, then the networks. `groups` names each row's group.

    Empty if all the works are impressions of one plate, as nothing can then be held out.
    """
    sample = Sample.of(snapshot, rows, groups, least=folds)
    if not sample.plates.any():
        return []
    fold_of = deal_folds(sample.truth, sample.plates, folds)
    learning_sets = [fold_of != fold for fold in np.unique(fold_of)]

    def trial(features: str, classifier: str, predict: Callable[[Mask], Integers | int]) -> Trial:
        predicted = np.empty_like(sample.truth)
        for learning in learning_sets:
            predicted[~learning] = predict(learning)
        return _scored(features, classifier, sample, predicted, [])

    trials = [trial("none", "majority guess", lambda learning: commonest(sample.truth[learning]))]
    sets = feature_sets(snapshot, sample)
    for done, (features, tabulate) in enumerate(sets.items()):
        progress(STAGE, done, len(sets) + 1)
        trials += _rule_trials(features, tabulate, sample, learning_sets)
    if "networks" in feature_kinds(snapshot):
        blocks = features_of(snapshot, "networks", sample.rows).blocks.values()
        trials.append(trial("networks", "logistic regression", partial(regress_networks, blocks, sample.truth)))
    progress(STAGE, len(sets) + 1, len(sets) + 1)
    return trials


def _rule_trials(features: str, tabulate: FeatureSet, sample: Sample, learning_sets: list[Mask]) -> list[Trial]:
    predicted = {classifier: np.empty_like(sample.truth) for classifier in LEARNERS}
    rules: dict[str, list[str]] = {}
    for learning in learning_sets:
        table = tabulate(learning)
        known, unseen = table.of(learning), table.of(~learning)
        for classifier, learn in LEARNERS.items():
            model = learn(known, sample.truth[learning])
            predicted[classifier][~learning] = model.predict(unseen)
            if classifier not in rules:
                rules[classifier] = best_rules(model.rules, table, sample.truth, learning, sample.groups)
    return [_scored(features, classifier, sample, predicted[classifier], rules[classifier]) for classifier in LEARNERS]


def _scored(features: str, classifier: str, sample: Sample, predicted: Integers, rules: list[str]) -> Trial:
    from scipy.stats import binomtest

    confusion = np.zeros((len(sample.groups),) * 2, int)
    np.add.at(confusion, (sample.truth, predicted), 1)
    accuracy = float(np.mean(predicted == sample.truth))
    plates = int(sample.plates.max()) + 1
    low, high = binomtest(round(accuracy * plates), plates).proportion_ci(method="wilson")
    return Trial(features, classifier, accuracy, (float(low), float(high)), sample.groups, confusion, rules)
