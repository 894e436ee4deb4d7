import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import cdist

from indexer.annotation.decisions import class_mass_confidence, decide
from indexer.annotation.examples import MOST_EXAMPLES, choose_examples
from indexer.annotation.paper import combinatorial_harmonic
from indexer.annotation.problem import ABSENT, PRESENT, UNKNOWN, Problem
from indexer.annotation.similarity import intersection, intersection_blocks


def problem(states, one_of=False):
    states = np.asarray(states, np.int8)
    return Problem(tuple(f"label {number}" for number in range(states.shape[1])), one_of, states)


def collection(works, kinds=3):
    """Histograms of works that take turns in kind, each kind favouring its own words, and their true states."""
    kind = np.arange(works) % kinds
    counts = np.random.default_rng(0).poisson(1 + 8 * (np.arange(30) % kinds == kind[:, None]))
    states = np.where(kind[:, None] == np.arange(kinds), PRESENT, ABSENT).astype(np.int8)
    return counts / counts.sum(axis=1, keepdims=True), states


def annotate(histograms, states, one_of=False):
    return combinatorial_harmonic(histograms, [problem(states, one_of)])[0]


def overlap(first, second):
    return 1 - cdist(first, second, "cityblock") / 2


def laplacian_solution(picture, known, has_label):
    """Eqs. 9 and 15 to 19, as printed."""
    to_picture = overlap(known, picture[None])
    adjacency = (has_label @ has_label.T) * overlap(known, known) * to_picture
    np.fill_diagonal(adjacency, 0)
    extended = np.block([[adjacency, to_picture], [to_picture.T, np.zeros((1, 1))]])
    laplacian = np.diag(extended.sum(axis=1)) - extended
    first_reached = -np.linalg.solve(laplacian[-1:, -1:], laplacian[:-1, -1:].T @ np.eye(len(known)))
    return (first_reached @ has_label)[0]


def test_intersection_is_one_less_half_the_l1_distance():
    histograms, _ = collection(1100)
    expected = overlap(histograms, histograms[:7])
    assert np.allclose(intersection(histograms, histograms[:7]), expected, atol=1e-6)
    found = np.zeros_like(expected)
    for rows, block in intersection_blocks(histograms, histograms[:7]):
        found[rows] += block
    assert np.allclose(found, expected, atol=1e-6)


def test_scores_solve_the_laplacian_of_each_labels_other_known_works():
    histograms, _ = collection(24)
    states = np.random.default_rng(1).integers(-1, 2, (24, 4))
    scores = annotate(histograms, states).scores
    for work, label in np.ndindex(states.shape):
        known = (states[:, label] != UNKNOWN) & (np.arange(24) != work)
        expected = laplacian_solution(histograms[work], histograms[known], (states[known] == PRESENT) * 1.0)
        assert scores[work, label] == pytest.approx(expected[label], abs=1e-6)


def test_confidence_is_the_count_times_the_score_above_the_labels_share():
    training = np.array([[1, 1], [1, -1], [1, 0], [-1, 0]], np.int8)
    confidence = class_mass_confidence(np.array([[0.95, 0.9], [0.7, 0.5]]), training)
    assert np.allclose(confidence, [[3 * 0.2, 1 * 0.4], [0, 0]])


def test_labels_need_confidence_above_a_half_and_one_of_takes_the_best_still_open():
    states = [[0, 0, 0], [0, 0, 0], [0, -1, 0], [0, 0, 1]]
    confidence = np.array([[0.6, 2, 0.1], [0.5, 0.4, 0], [0.6, 2, 0.1], [0.6, 2, 3]])
    assert decide(confidence, problem(states)).tolist() == [[1, 1, 0], [0, 0, 0], [1, 0, 0], [1, 1, 0]]
    assert decide(confidence, problem(states, one_of=True)).tolist() == [[0, 1, 0], [0, 0, 0], [1, 0, 0], [0, 0, 0]]


@pytest.mark.parametrize("one_of", [True, False])
def test_unknown_works_get_the_label_of_their_kind(one_of):
    histograms, truth = collection(90)
    states = truth * (np.arange(90) < 45)[:, None]
    assert np.array_equal(annotate(histograms, states, one_of).predicted[45:], truth[45:] == PRESENT)


def test_confirmations_alone_teach_a_one_of_column():
    histograms, truth = collection(90)
    states = (truth == PRESENT) & (np.arange(90) < 45)[:, None]
    assert np.array_equal(annotate(histograms, states, one_of=True).predicted[45:], truth[45:] == PRESENT)


@pytest.mark.parametrize("one_of", [True, False])
def test_a_label_with_positive_examples_only_ranks_their_like_first(one_of):
    histograms, truth = collection(600)
    states = np.zeros((600, 1))
    states[[0, 3, 6]] = PRESENT
    scores, alike = annotate(histograms, states, one_of).scores[9:, 0], truth[9:, 0] == PRESENT
    assert scores[alike].min() > scores[~alike].max()


def test_a_label_without_positive_examples_scores_zero():
    annotation = annotate(collection(3)[0], [[0, -1], [0, 0], [0, 0]])
    assert not annotation.scores.any()
    assert not annotation.predicted.any()


def test_columns_do_not_affect_each_other():
    histograms, truth = collection(40)
    columns = [truth * (np.arange(40) % step == 0)[:, None] for step in (2, 5)]
    together = combinatorial_harmonic(histograms, [problem(states) for states in columns])
    for states, annotation in zip(columns, together, strict=True):
        assert np.allclose(annotation.scores, annotate(histograms, states).scores)
    assert combinatorial_harmonic(histograms, []) == []


def test_very_many_known_works_are_sampled_without_losing_rare_labels_or_the_scores():
    histograms, truth = collection(12_000)
    rare = np.zeros((12_000, 1), np.int8)
    rare[[5, 7001]], rare[[13, 9001]] = PRESENT, ABSENT
    states = np.hstack([truth, rare])
    examples = choose_examples(problem(states))
    assert len(examples.works) <= MOST_EXAMPLES
    assert {5, 13, 7001, 9001} <= set(examples.works)

    tracemalloc.start()
    scores = annotate(histograms, states).scores
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12_000**2 / 4  # bytes: a sixteenth of a works-by-works matrix
    similarities = overlap(histograms[:50], histograms) * (1 - np.eye(50, 12_000))
    assert np.allclose(scores[:50], similarities @ (states == PRESENT) / (similarities @ np.abs(states)), atol=0.01)


@settings(derandomize=True, deadline=None)
@given(arrays(np.int8, st.tuples(st.integers(0, 30), st.integers(0, 4)), elements=st.integers(-1, 1)), st.booleans())
def test_any_states_give_scores_in_range_and_predictions_only_of_the_unknown(states, one_of):
    before = states.copy()
    annotation = annotate(np.eye(3)[np.arange(len(states)) % 3], states, one_of)
    assert (annotation.scores.shape, annotation.scores.dtype) == (states.shape, np.float32)
    assert ((annotation.scores >= 0) & (annotation.scores <= 1)).all()
    assert (states[annotation.predicted] == UNKNOWN).all()
    assert np.array_equal(states, before)
    if one_of:
        assert (annotation.predicted.sum(axis=1) <= ~(states == PRESENT).any(axis=1)).all()
