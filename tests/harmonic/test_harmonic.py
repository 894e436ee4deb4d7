import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.annotation.features import Features
from indexer.annotation.harmonic import build_graph, harmonic, prior, propagation, supporters
from indexer.annotation.harmonic.calibration import legible
from indexer.annotation.harmonic.outsiders import belonging
from indexer.annotation.harmonic.thresholds import decide
from indexer.annotation.problem import ABSENT, PRESENT, UNKNOWN, Problem
from mappings.vectors import to_bytes, to_unit

KINDS = 10
CENTRES = np.random.default_rng(0).normal(size=(KINDS, 96))


def collection(works=400, noise=1.0):
    """Works scattered about ten subjects in turn, with the truth of each work and subject."""
    kinds = np.arange(works) % KINDS
    vectors = CENTRES[kinds] + noise * np.random.default_rng(1).normal(size=(works, 96))
    return Features("networks", {"subject": to_bytes(vectors)}), kinds[:, None] == np.arange(KINDS)


def problem_of(states, one_of=False, names=None):
    return Problem(tuple(map(str, range(states.shape[1]))), one_of, states.astype(np.int8), names)


def first_known(truth, count):
    return np.where(truth, PRESENT, ABSENT) * (np.arange(len(truth)) < count)[:, None]


def test_the_iteration_reaches_the_harmonic_solution(monkeypatch):
    monkeypatch.setattr(propagation, "STEPS", 40)
    features, truth = collection(40)
    steps, states = build_graph(features).steps, first_known(truth, 12)
    guess = np.random.default_rng(2).random(states.shape)
    walk = propagation.ONWARD * steps.toarray()
    sides = walk[12:, :12] @ truth[:12] + (1 - propagation.ONWARD) * guess[12:]
    expected = np.vstack([truth[:12], np.linalg.solve(np.eye(28) - walk[12:, 12:], sides)])
    assert propagation.harmonic_solution(steps, states, guess) == pytest.approx(expected, abs=1e-5)


def test_held_out_priors_equal_refitting_without_the_examples():
    chance = np.random.default_rng(3)
    places, works = to_unit(chance.normal(size=(30, 8))), np.arange(20)
    states = chance.choice([PRESENT, ABSENT], (20, 3))
    states[:3, 1] = states[6:, 2] = UNKNOWN
    fold = works % 4 == 0
    learnt = prior.learn_prior(places, works, states, np.zeros((30, 3)), fold[None], np.zeros(3, bool))

    def refitted(label, kept):
        kept = np.flatnonzero(kept & (states[:, label] != UNKNOWN))
        share, kernel = prior.shares_of(states)[label], prior.kernel(places, places[kept])
        targets = (states[kept, label] == PRESENT) - share
        return share + kernel @ np.linalg.solve(kernel[kept] + prior.NOISE * np.eye(len(kept)), targets)

    for label in range(3):
        alone = [refitted(label, works != work)[work] for work in range(30)]
        assert learnt.scores[:, label] == pytest.approx(alone, abs=1e-4)
        assert learnt.folded[0, :, label] == pytest.approx(refitted(label, ~fold), abs=1e-4)


@pytest.mark.parametrize("one_of", [False, True])
def test_scores_are_calibrated(one_of):
    features, truth = collection(2000, noise=3.5)
    scores = harmonic(features, [problem_of(first_known(truth, 400), one_of)])[0].scores[400:]
    for band in ((scores > 0.4) & (scores < 0.8), scores >= 0.8):
        assert band.sum() > 50
        assert truth[400:][band].mean() == pytest.approx(scores[band].mean(), abs=0.1)


def test_a_label_missing_from_a_catalogued_work_scores_high():
    features, truth = collection()
    states = first_known(truth, 200)
    states[0, 0], states[1, 0] = ABSENT, PRESENT
    (answer,) = harmonic(features, [problem_of(states)])
    assert answer.scores[0, 0] > 0.5 > answer.scores[1, 0]


def test_random_labels_do_not_leak_into_their_own_scores():
    features, _ = collection()
    truth = np.random.default_rng(4).random((400, 5)) < 0.3
    scores = harmonic(features, [problem_of(first_known(truth, 200))])[0].scores[:200]
    assert abs(scores[truth[:200]].mean() - scores[~truth[:200]].mean()) < 0.03


@pytest.mark.parametrize(("examples", "named"), [(0, True), (1, True), (1, False), (5, False)])
def test_a_name_or_a_few_positives_find_their_subject_and_little_else(examples, named):
    features, truth = collection()
    states = (truth & (np.arange(400) < examples * KINDS)[:, None])[:, :1]
    said = harmonic(features, [problem_of(states, names=CENTRES[:1] if named else None)])[0].predicted[:, 0]
    assert said[truth[:, 0]].mean() > 0.7
    assert truth[said, 0].mean() > 0.9


def test_reviewing_only_likely_works_does_not_flood_the_collection():
    features, truth = collection()
    states = np.zeros((400, 1))
    states[0:200:10], states[1:100:10] = PRESENT, ABSENT
    said = harmonic(features, [problem_of(states)])[0].predicted[:, 0]
    assert truth[said, 0].mean() > 0.9


def test_a_code_for_a_name_changes_nothing_and_predicts_nothing_alone():
    features, truth = collection()
    states = first_known(truth, 50)
    states[:, 0] = UNKNOWN
    coded, nameless = (harmonic(features, [problem_of(states, names=n)])[0] for n in (0 * CENTRES, None))
    assert np.array_equal(coded.scores, nameless.scores)
    assert not coded.predicted[:, 0].any()


def test_a_one_of_problem_answers_none_for_works_unlike_every_example():
    features, truth = collection()
    states = first_known(truth[:, :2], 100) * truth[:, :2].any(axis=1, keepdims=True)
    said = harmonic(features, [problem_of(states, one_of=True)])[0].predicted
    assert np.array_equal(said[100:], truth[100:, :2])


def test_a_new_label_reaches_catalogued_works_of_a_one_of_column():
    features, truth = collection()
    catalogue = truth[:, :9].copy()
    catalogue[:, 8] |= truth[:, 9]
    states = np.hstack([first_known(catalogue, 400), np.zeros((400, 1))])
    states[9:40:10, 8:] = ABSENT, PRESENT
    said = harmonic(features, [problem_of(states, one_of=True)])[0].predicted[40:, 9]
    assert said[truth[40:, 9]].all()
    assert truth[40:, 9][said].mean() > 0.8


def test_labels_that_never_meet_are_not_predicted_together():
    theme = first_known(np.arange(43)[:, None] % 2 == [0, 1], 40)
    theme[41] = PRESENT, ABSENT
    kings = first_known(np.arange(43)[:, None] % 4 == 1, 40)  # only ever with the second theme
    scores = [np.tile([0.9, 0.1], (43, 1)), np.full((43, 1), 0.8)]
    scores[0][42] = 0.1, 0.9
    predicted = decide([problem_of(theme, one_of=True), problem_of(kings)], np.hstack(scores).T)
    themes, subjects = np.hsplit(predicted, [theme.shape[1]])
    assert themes[40:].tolist() == [[True, False], [False, False], [False, True]]
    assert subjects[40:, 0].tolist() == [False, False, True]


def test_supporters_are_the_nearest_other_positives():
    features, _ = collection()
    problem = problem_of(np.column_stack([np.arange(400) < 30, np.arange(400) == 5, np.zeros(400)]))
    found = supporters(build_graph(features), problem, np.array([103, 3, 7, 7]), np.array([0, 0, 1, 2]))
    assert set(found[0]) == {3, 13, 23}
    assert set(found[1, :2]) == {13, 23}
    assert found[2:].tolist() == [[5, -1, -1], [-1, -1, -1]]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(1, 40), st.integers(0, 4), st.booleans(), st.booleans(), st.integers(0, 1000))
def test_any_problem_gets_a_lawful_and_repeatable_answer(works, labels, one_of, identical, seed):
    chance = np.random.default_rng(seed)
    roots = chance.integers(0, 128, (1 if identical else works, 12), np.int8)
    features = Features("words", {"words": np.broadcast_to(roots, (works, 12))})
    problem = problem_of(
        chance.choice([PRESENT, ABSENT, UNKNOWN], (works, labels), p=chance.dirichlet([1] * 3)), one_of
    )
    (answer,), (again,) = harmonic(features, [problem]), harmonic(features, [problem], build_graph(features))
    assert ((answer.scores >= 0) & (answer.scores <= 1)).all()
    assert not (answer.predicted & ~problem.undecided()).any()
    assert not one_of or answer.predicted.sum(axis=1).max() <= 1
    assert np.array_equal(answer.scores, again.scores)


def test_near_certain_scores_keep_their_order_to_six_decimals():
    assert (np.diff(legible(np.arange(-30, 30, dtype=np.float32)).round(6)) > 0).all()


@pytest.mark.parametrize("one_of", [False, True])
def test_a_high_score_is_as_sure_among_outsiders(one_of):
    features, truth = collection(1000, noise=2.0)
    known = truth[:, :4].any(axis=1, keepdims=True) * first_known(truth[:, :4], 150)
    (answer,) = harmonic(features, [problem_of(known, one_of)])
    assert truth[150:, :4][answer.scores[150:] >= 0.9].mean() >= 0.9
    assert answer.predicted[~truth[:, :4].any(axis=1)].any(axis=1).mean() < 0.05
    assert answer.predicted[150:][truth[150:, :4]].mean() > 0.8


def test_a_collection_without_outsiders_is_not_given_any():
    features, truth = collection(noise=2.0)
    assert belonging(build_graph(features), first_known(truth, 50), np.zeros(truth.shape)).min() > 0.9


def test_no_one_rejection_makes_the_predictions_jump():
    features, truth = collection(noise=2.0)
    states, counts = np.zeros((400, 1)), []
    states[0:50:10] = PRESENT
    for work in np.random.default_rng(5).permutation(np.flatnonzero(~truth[:, 0]))[:60]:
        states[work] = ABSENT
        counts.append(harmonic(features, [problem_of(states)])[0].predicted.sum())
    assert np.abs(np.diff(counts)).max() <= 0.25 * max(counts) > 5
