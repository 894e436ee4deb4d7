"""A solution that follows a change, beside one made from scratch."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.annotation.features import Features
from indexer.annotation.harmonic import build_graph, parts, prior
from indexer.annotation.harmonic.solution import solve
from indexer.annotation.problem import ABSENT, PRESENT, UNKNOWN, Problem
from indexer.matching.neighbours import nearest_neighbours, neighbours_after
from indexer.store.arrays import spilled
from mappings.vectors import to_bytes, to_unit

WORKS, KINDS, KNOWN = 3000, 8, 400
CHANCE = np.random.default_rng(0)
TRUTH = (np.arange(WORKS) % KINDS)[:, None] == np.arange(KINDS)
VECTORS = TRUTH @ CHANCE.normal(size=(KINDS, 192)) + 4.5 * CHANCE.normal(size=(WORKS, 192))
FEATURES = Features("networks", {"subject": to_bytes(VECTORS)})
STATES = (np.where(TRUTH, PRESENT, ABSENT) * (np.arange(WORKS) < KNOWN)[:, None]).astype(np.int8)


@pytest.fixture(scope="module")
def graph():
    return build_graph(FEATURES)


def solved(graph, states, one_of=False, before=None, origins=None):
    problem = Problem(tuple(map(str, range(states.shape[1]))), one_of, states)
    return solve(graph, problem, lambda: np.zeros(states.shape, np.float32), before, origins)


def test_a_decision_leaves_the_other_labels_alone_and_raises_the_works_like_it(graph):
    before, states = solved(graph, STATES), STATES.copy()
    work = KNOWN + before.scores[KNOWN:, 0].argmin()
    states[work, 0] = PRESENT
    after = solved(graph, states, before=before)
    assert [after.labels[label] is one for label, one in before.labels.items()] == [False] + [True] * (KINDS - 1)
    assert after.labels["0"].evidence.updates == 1
    around = [one for one in graph.neighbours[work] if one >= KNOWN]
    assert (after.scores[around, 0] > before.scores[around, 0]).all()


@pytest.mark.parametrize("one_of", [False, True])
def test_many_small_steps_end_near_the_solution_from_scratch(graph, one_of):
    solution, states = solved(graph, STATES, one_of), STATES.copy()
    start = solution.scores
    for work in range(KNOWN, KNOWN + 30):
        states[work] = np.where(TRUTH[work], PRESENT, ABSENT)
        solution = solved(graph, states.copy(), one_of, solution)
    assert solution.labels["0"].evidence.updates == 30
    scratch = solved(graph, states, one_of).scores
    assert np.abs(solution.scores - scratch)[KNOWN + 30 :].mean() < np.abs(start - scratch)[KNOWN + 30 :].mean() / 3


def test_a_nudged_prior_is_the_gaussian_process_on_the_new_examples(graph):
    states = STATES.copy()
    states[[3, 1000, 1001], 0] = UNKNOWN, PRESENT, ABSENT
    states[8, 0] = ABSENT
    found = solved(graph, states, before=solved(graph, STATES)).labels["0"].evidence
    known, vectors = np.flatnonzero(states[:, 0]), graph.vectors(np.arange(WORKS))
    kernel = prior.kernel(vectors, vectors[known])
    gram, targets = kernel[known] + prior.NOISE * np.eye(len(known)), (states[known, 0] == PRESENT) - found.share
    expected = found.share + kernel @ np.linalg.solve(gram, targets)
    assert found.prior[states[:, 0] == UNKNOWN][1:] == pytest.approx(expected[states[:, 0] == UNKNOWN][1:], abs=0.005)


def test_taking_a_decision_back_restores_the_scores(graph):
    before, states = solved(graph, STATES), STATES.copy()
    states[1001, 0] = PRESENT
    undone = solved(graph, STATES, before=solved(graph, states, before=before))
    assert undone.scores == pytest.approx(before.scores, abs=0.005)


@pytest.mark.parametrize("one_of", [False, True])
@pytest.mark.parametrize("gone", [2000, 5], ids=["an unknown work", "an example"])
def test_newcomers_score_as_if_they_had_always_been_there(one_of, gone):
    old, now = np.arange(WORKS - 100), np.delete(np.arange(WORKS), gone)
    first, origins = build_graph(FEATURES.of(old)), np.where(now < len(old), now, -1)
    later = first.after(origins, FEATURES.of(now[origins < 0]))
    followed = solved(later, STATES[now], one_of, solved(first, STATES[old], one_of), origins).scores
    assert np.abs(followed - solved(later, STATES[now], one_of).scores)[-100:].mean() < 0.01


def test_a_new_label_is_learnt_without_touching_the_others(graph):
    before, states = solved(graph, STATES[:, :-1]), STATES.copy()
    states[:, -1] = np.where(np.arange(WORKS) < 160, TRUTH[:, -1], UNKNOWN)
    after = solved(graph, states, before=before)
    assert after.labels["0"] is before.labels["0"]
    assert np.abs(after.scores - solved(graph, states).scores)[KNOWN:, -1].max() < 0.05


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(1, 30), st.integers(0, 1000))
def test_neighbours_after_works_come_and_go_are_those_of_a_fresh_search(works, seed):
    chance = np.random.default_rng(seed)
    vectors = to_unit(chance.normal(size=(2 * works, 5)))
    now = chance.permutation(2 * works)[:works]
    origins = np.where(now < works, now, -1)
    found, _ = neighbours_after(origins, *nearest_neighbours(vectors[:works], 4), lambda some: vectors[now[some]])
    assert found.tolist() == nearest_neighbours(vectors[now], 4)[0].tolist()


@pytest.mark.parametrize("one_of", [False, True])
def test_a_column_solved_in_parts_on_disk_ranks_as_one_solved_whole(graph, one_of, tmp_path, monkeypatch):
    whole, kept = solved(graph, STATES, one_of), []

    def keep(array):
        kept.append(array.shape)
        return spilled(tmp_path, array)

    monkeypatch.setattr(parts, "MAX_CELLS", 3 * WORKS)
    problem, names = Problem(tuple("abcdefgh"), one_of, STATES), lambda: np.zeros(STATES.shape, np.float32)
    parted = solve(graph, problem, names, keep=keep)
    assert (3, WORKS) in kept and not any(tmp_path.iterdir())
    assert np.abs(parted.scores - whole.scores).mean() < 0.005
    followed = solve(graph, problem, names, parted, np.arange(WORKS), keep)
    assert np.abs(followed.scores - parted.scores).mean() < 0.005
