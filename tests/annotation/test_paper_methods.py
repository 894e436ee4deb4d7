import itertools
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import cdist

from indexer.annotation import graphs
from indexer.annotation.baselines import validation_part
from indexer.annotation.class_mass import class_mass_confidence, decide
from indexer.annotation.examples import MAX_EXAMPLES, choose_examples
from indexer.annotation.features import Features
from indexer.annotation.methods import METHODS, annotate_with, annotator
from indexer.annotation.problem import ABSENT, PRESENT, UNKNOWN, Problem
from indexer.annotation.similarity import intersection
from indexer.errors import PrintroomError
from mappings.vectors import to_bytes, to_histograms

PAPER_METHODS = [method for method in METHODS if method != "harmonic"]
each_method = pytest.mark.parametrize("method", PAPER_METHODS)


def problem(states, one_of=False):
    states = np.asarray(states, np.int8)
    return Problem(tuple(f"label {number}" for number in range(states.shape[1])), one_of, states)


def collection(works, kind="words"):
    """Features of works that take turns in three sorts, each favouring its own dimensions, and their true states."""
    sort = np.arange(works) % 3
    roots = to_bytes(np.sqrt(np.random.default_rng(0).poisson(1 + 8 * (np.arange(30) % 3 == sort[:, None]))))
    blocks = {"words": roots} if kind == "words" else {"subject": roots[:, :18], "composition": roots[:, 18:]}
    return Features(kind, blocks), np.where(sort[:, None] == np.arange(3), PRESENT, ABSENT).astype(np.int8)


def histograms_of(features):
    return to_histograms(features.blocks["words"]).astype(float)


def annotate(method, features, states, one_of=False):
    return annotate_with(method, features, [problem(states, one_of)])[0]


def overlap(first, second):
    return 1 - cdist(first, second, "cityblock") / 2


def label_similarity(y, i, j):
    return y[i] @ y[j] / y.shape[1]


def adjacency(u, x, y):
    """Eq. 9."""
    w = np.zeros((len(x), len(x)))
    for j, i in itertools.permutations(range(len(x)), 2):
        w[j, i] = label_similarity(y, i, j) * np.minimum(x[i], x[j]).sum() * u[j]
    return w


def propagation_as_printed(u, x, y):
    """Eq. 10, with three neighbours."""
    nearest = np.argsort(u)[-3:]
    return sum(u[r] * y[r] for r in nearest) / u[nearest].sum()


def walks_as_printed(u, x, y):
    """Eqs. 1, 2, 7, 8 and 11, over every possible walk, each as often as it would be drawn."""
    w, total, norm = adjacency(u, x, y), 0, 0
    for k in range(1, graphs.STEPS + 1):
        for walk in itertools.product(range(len(x)), repeat=k):
            drawn, probability = u[walk[0]] / u.sum(), u[walk[0]] / len(x)
            for before, now in itertools.pairwise(walk):
                drawn *= w[before, now] and w[before, now] / w[before].sum()
                probability *= np.minimum(x[now], x[before]).sum() * u[now] * label_similarity(y, now, before)
            total += drawn * probability ** (1 / k) * y[walk[-1]]
            norm += drawn * probability ** (1 / k)
    return total / norm


def stationary_as_printed(u, x, y):
    """Eqs. 12 to 14."""
    w = adjacency(u, x, y)
    inverse_root = np.linalg.pinv(np.diag(np.sqrt(w.sum(axis=1))))
    s = inverse_root @ w @ inverse_root
    v = (1 - graphs.ALPHA) * np.linalg.inv(np.eye(len(x)) - graphs.ALPHA * s) @ (u / u.sum())
    return v @ y / v.sum()


def harmonic_as_printed(u, x, y):
    """Eqs. 15 to 19."""
    extended = np.block([[adjacency(u, x, y), u[:, None]], [u, 0]])
    laplacian = np.diag(extended.sum(axis=1)) - extended
    return -np.linalg.solve(laplacian[-1:, -1:], laplacian[:-1, -1:].T @ np.eye(len(x)))[0] @ y


AS_PRINTED = {
    "lp": propagation_as_printed,
    "rw": walks_as_printed,
    "ss": stationary_as_printed,
    "ch": harmonic_as_printed,
}


@pytest.mark.parametrize("method", AS_PRINTED)
def test_graph_methods_agree_with_their_equations(method, monkeypatch):
    monkeypatch.setattr(graphs, "STEPS", 4)  # few enough to list every walk
    # Three themes and two subjects. The last work shares no label, so its row of eq. 9 is empty.
    y = np.array([[1, 0, 0, 1, 0], [1, 0, 0, 1, 1], [0, 1, 0, 0, 1], [0, 1, 0, 0, 0], [1, 0, 0, 0, 0], [0, 0, 1, 0, 0]])
    features, _ = collection(9)
    x, states = histograms_of(features), np.vstack([2 * y - 1, np.zeros((3, 5))])
    found = annotate_with(method, features, [problem(states[:, :3], True), problem(states[:, 3:])], neighbours=3)
    expected = [AS_PRINTED[method](u, x[:6], y) for u in overlap(x[6:], x[:6])]
    assert np.allclose(np.hstack([one.scores for one in found])[6:], expected, atol=1e-5)


@pytest.mark.parametrize("method", ["lp", "ch"])
def test_a_work_is_scored_by_the_other_works_known_for_each_label(method):
    features, _ = collection(16)
    x, states = histograms_of(features), np.random.default_rng(1).integers(-1, 2, (16, 3))
    scores = annotate_with(method, features, [problem(states)], neighbours=3)[0].scores
    for work, label in np.ndindex(states.shape):
        known = (states[:, label] != UNKNOWN) & (np.arange(16) != work)
        expected = AS_PRINTED[method](overlap(x[[work]], x[known])[0], x[known], (states[known] == PRESENT) * 1.0)
        assert scores[work, label] == pytest.approx(expected[label], abs=1e-5)


@each_method
def test_a_known_work_does_not_vouch_for_itself(method):
    features, truth = collection(60)
    truth[1] = truth[0]
    scores = annotate(method, features, truth, one_of=True).scores
    assert scores[1, 0] < min(scores[1, 1], 0.5)


def test_intersection_is_one_less_half_the_l1_distance():
    histograms = histograms_of(collection(50)[0])
    assert np.allclose(intersection(histograms, histograms[:7]), overlap(histograms, histograms[:7]), atol=1e-6)


def test_confidence_is_the_count_times_the_score_above_the_labels_share():
    training = np.array([[1, 1], [1, -1], [1, 0], [-1, 0]], np.int8)
    confidence = class_mass_confidence(np.array([[0.95, 0.9], [0.7, 0.5]]), training)
    assert np.allclose(confidence, [[3 * 0.2, 1 * 0.4], [0, 0]])


def test_labels_need_confidence_above_a_half_and_one_of_takes_the_best_still_open():
    states = [[0, 0, 0], [0, 0, 0], [0, -1, 0], [0, 0, 1]]
    confidence = np.array([[0.6, 2, 0.1], [0.5, 0.4, 0], [0.6, 2, 0.1], [0.6, 2, 3]])
    assert decide(confidence, problem(states)).tolist() == [[1, 1, 0], [0, 0, 0], [1, 0, 0], [1, 1, 0]]
    assert decide(confidence, problem(states, one_of=True)).tolist() == [[0, 1, 0], [0, 0, 0], [1, 0, 0], [0, 1, 0]]


def test_validation_takes_a_tenth_of_each_side_but_never_a_lone_example():
    present = np.arange(100) < 30
    assert (validation_part(present)[:30].sum(), validation_part(present)[30:].sum()) == (3, 7)
    assert not validation_part(np.arange(100) == 0)[0]


@each_method
@pytest.mark.parametrize(("kind", "one_of"), [("words", True), ("networks", False)])
def test_unknown_works_get_the_label_of_their_sort(method, kind, one_of):
    features, truth = collection(90, kind)
    found = annotate(method, features, truth * (np.arange(90) < 45)[:, None], one_of)
    assert (found.predicted[45:] == (truth[45:] == PRESENT)).mean() > 0.95


@each_method
def test_confirmations_alone_teach_a_one_of_column(method):
    features, truth = collection(90)
    states = (truth == PRESENT) & (np.arange(90) < 45)[:, None]
    assert np.array_equal(annotate(method, features, states, one_of=True).predicted[45:], truth[45:] == PRESENT)


@each_method
@pytest.mark.parametrize("examples", [[0], [0, 3, 6]])
def test_a_label_with_positive_examples_only_scores_their_like_higher(method, examples):
    features, truth = collection(600)
    states = np.zeros((600, 1))
    states[examples] = PRESENT
    scores, alike = annotate(method, features, states).scores[9:, 0], truth[9:, 0] == PRESENT
    assert scores[alike].mean() > scores[~alike].mean()


@each_method
def test_a_label_without_positive_examples_scores_zero(method):
    annotation = annotate(method, collection(3)[0], [[0, -1], [0, 0], [0, 0]])
    assert not annotation.scores.any()
    assert not annotation.predicted.any()


@each_method
def test_scores_are_the_same_each_time_and_whichever_works_are_asked_for(method):
    features, truth = collection(600, "networks")
    states, some = truth * (np.arange(600) % 20 == 0)[:, None], np.array([599, 20, 7])
    (alone,) = annotator(method, features)([problem(states)], some)
    assert np.allclose(alone.scores, annotate(method, features, states).scores[some], atol=1e-5)


@pytest.mark.parametrize("method", ["rw", "ss"])
def test_an_example_of_weight_two_counts_as_two_copies(method):
    build = graphs.random_walk if method == "rw" else graphs.stationary_solution
    chance, copies = np.random.default_rng(0), [0, 0, 1, 2, 3]
    edges, similarities = chance.random((4, 4)) * (1 - np.eye(4)), chance.random((2, 4))
    weighted = build(np.array([2.0, 1, 1, 1]), edges + edges.T)(similarities)
    copied = build(np.ones(5), (edges + edges.T)[np.ix_(copies, copies)])(similarities[:, copies])
    assert np.allclose(weighted, copied @ np.eye(4)[copies], rtol=1e-4)


def test_very_many_known_works_are_sampled_without_losing_rare_labels_or_the_scores():
    features, truth = collection(12_000)
    rare = np.zeros((12_000, 1), np.int8)
    rare[[5, 7001]], rare[[13, 9001]] = PRESENT, ABSENT
    states = np.hstack([truth, rare])
    examples = choose_examples(states)
    assert len(examples.works) <= MAX_EXAMPLES
    assert {5, 13, 7001, 9001} <= set(examples.works)

    tracemalloc.start()
    scores = annotate("ch", features, states).scores
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12_000**2 / 4  # bytes: a sixteenth of a works-by-works matrix
    histograms = histograms_of(features)
    similarities = overlap(histograms[:50], histograms) * (1 - np.eye(50, 12_000))
    assert np.allclose(scores[:50], similarities @ (states == PRESENT) / (similarities @ np.abs(states)), atol=0.01)


def test_a_mistyped_method_is_refused():
    with pytest.raises(PrintroomError, match="Did you mean 'svm'"):
        annotator("svn", collection(3)[0])


@each_method
@settings(derandomize=True, deadline=None, max_examples=20)
@given(
    states=arrays(np.int8, st.tuples(st.integers(0, 12), st.integers(0, 2)), elements=st.integers(-1, 1)),
    one_of=st.booleans(),
    kind=st.sampled_from(["words", "networks"]),
)
def test_any_states_give_scores_in_range_and_predictions_only_of_the_unknown(method, states, one_of, kind):
    before = states.copy()
    features = Features(kind, {"words": np.eye(4, 3, dtype=np.int8)[np.arange(len(states)) % 4]})
    annotation = annotate(method, features, states, one_of)
    assert (annotation.scores.shape, annotation.scores.dtype) == (states.shape, np.float32)
    assert ((annotation.scores >= 0) & (annotation.scores <= 1)).all()
    assert (states[annotation.predicted] == UNKNOWN).all()
    assert np.array_equal(states, before)
    if one_of:
        assert (annotation.predicted.sum(axis=1) <= 1).all()
