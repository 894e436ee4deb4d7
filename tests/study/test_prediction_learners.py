import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_mutual_info_score

from printroom.study.prediction.learners import one_r, regress_networks
from printroom.study.prediction.pgn import pgn
from printroom.study.prediction.sampling import deal_folds, stratified
from printroom.study.prediction.significance import significance_of
from printroom.study.prediction.table import Condition, Rule, Table, category, cut_shares
from printroom.study.prediction.trials import LEARNERS
from printroom.study.prediction.wording import best_rules


def table_of(codes, size=3):
    codes = np.array(codes)
    return Table([category(f"x{number}", "abc"[:size]) for number in range(codes.shape[1])], codes)


def test_one_r_gets_ten_of_quinlans_fourteen_days_right_by_the_outlook():
    days = "0000 0001 1000 2100 2210 2211 1211 0100 0210 2110 0111 1101 1010 2101"
    table, play = table_of([list(map(int, day)) for day in days.split()]), np.array(list("00111010111110"), int)
    model = one_r(table, play)
    assert (model.predict(table) == play).sum() == 10
    assert [(rule.conditions[0].attribute, rule.group) for rule in model.rules] == [(0, 0), (0, 1), (0, 1)]


@pytest.mark.parametrize("name", ["RIPPER-style", "decision tree", "PGN-style"])
def test_conjunctions_are_learnt_from_among_irrelevant_attributes(name):
    codes = np.random.default_rng(0).integers(3, size=(900, 6))
    truth = np.select([(codes[:, 0] == 0) & (codes[:, 1] == 1), (codes[:, 0] == 2) & (codes[:, 2] == 0)], [1, 2])
    model = LEARNERS[name](table_of(codes[:600]), truth[:600])
    assert (model.predict(table_of(codes[600:])) == truth[600:]).all()
    (rule,) = (rule for rule in model.rules if rule.group == 1)
    assert (table_of(codes).meets(rule.conditions) == (truth == 1)).all()


def test_ripper_finds_no_rules_in_noise():
    random = np.random.default_rng(0)
    table, truth = table_of(random.integers(3, size=(600, 10))), random.integers(3, size=600)
    assert LEARNERS["RIPPER-style"](table, truth).rules == []


def test_pgn_keeps_only_the_most_general_rules_without_exceptions():
    model = pgn(table_of([[0, 0, 0], [0, 1, 0], [0, 2, 1], [1, 0, 0]]), np.array([0, 0, 0, 1]))
    assert [rule.conditions for rule in model.rules if rule.group == 0] == [(Condition(0, frozenset([0])),)]
    assert model.predict(table_of([[0, 0, 2], [1, 0, 2], [2, 2, 2]])).tolist() == [0, 1, 0]


@pytest.mark.parametrize("name", LEARNERS)
@given(st.lists(st.tuples(*[st.integers(0, 2)] * 3), min_size=1, max_size=8))
def test_tiny_or_constant_tables_give_a_group_that_was_seen(name, works):
    works = np.array(works)
    model = LEARNERS[name](table_of(works[:, :2]), works[:, 2])
    assert set(model.predict(table_of(list(np.ndindex(3, 3))))) <= set(works[:, 2])


def test_cuts_ignore_the_held_out_works():
    learning = np.arange(202) < 101
    table = cut_shares(np.r_[np.linspace(0, 0.5, 101), np.ones(101)][:, None], ["blues"], learning)
    said = [table.attributes[0].words(frozenset(values)) for values in ([0], [1, 2], [4])]
    assert said == ["blues cover under 10%", "blues cover 10–30%", "blues cover 40% or more"]


def test_one_held_out_work_has_no_say_in_the_networks_verdict_on_another():
    random = np.random.default_rng(0)
    block, truth, learning = random.integers(-99, 99, (120, 8)), random.integers(3, size=120), np.arange(120) < 40
    before = regress_networks([block], truth, learning)
    block[80:], truth[40:] = 127, 0
    assert (regress_networks([block], truth, learning)[:40] == before[:40]).all()


def test_a_rules_figures_come_from_held_out_works():
    table, truth = table_of([[0]] * 6 + [[1]] * 6 + [[0]] * 4 + [[1]] * 2), np.repeat([0, 1, 0, 1, 0], [6, 6, 3, 1, 2])
    rule = Rule((Condition(0, frozenset([0])),), 0)
    assert best_rules([rule], table, truth, np.arange(18) < 12, ["Baroque", "Cubism"]) == [
        "Baroque, if x0 is a. Right for 3 of the 4 held-out works that it fits (75%); finds 3 of the group's 5."
    ]


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 9)), min_size=1))
def test_a_plate_lies_in_one_fold_even_if_its_impressions_differ_in_group(works):
    truth, plates = np.array(works).T
    plates = np.unique(plates, return_inverse=True)[1]
    folds = deal_folds(truth, plates, 3)
    assert len(set(zip(plates, folds, strict=True))) == len(set(plates))
    assert len(set(folds)) == min(3, len(set(plates)))


def test_each_fold_has_its_share_of_each_group():
    truth = np.repeat([0, 1, 2], [3, 30, 60])
    folds = deal_folds(truth, np.arange(93), 3)
    assert [np.bincount(truth[folds == fold]).tolist() for fold in range(3)] == [[1, 10, 20]] * 3


def test_a_large_collection_is_sampled_in_proportion_and_keeps_its_small_groups():
    truth = np.repeat([0, 1, 2], [75_000, 24_995, 5])
    assert np.bincount(truth[stratified(truth, 3)]).tolist() == [2250, 749, 3]
    assert stratified(truth[-500:], 3).tolist() == list(range(500))


def test_significance_lies_where_the_group_shows_and_is_corrected_for_chance():
    random = np.random.default_rng(0)
    truth, labels = random.integers(4, size=300), random.integers(16, size=(300, 4, 4))
    labels[:, :, 0] = 4 * truth[:, None] + random.integers(4, size=(300, 4))
    found = significance_of({"edges": labels.reshape(300, 16)}, truth, (4, 4))
    assert np.abs(found.overall[:, 1:]).max() < 0.04
    assert found.overall[0, 0] == pytest.approx(0.94, abs=0.02)
    noise = adjusted_mutual_info_score(truth, labels[:, 0, 1], average_method="min")
    assert found.overall[0, 1] == pytest.approx(noise, abs=0.01)
    signs = {name: (low > 0) - (high < 0) for name, _, low, high in found.contrasts}
    assert signs == {"left minus right": 1, "upper minus lower": 0, "centre minus border": -1}


def test_a_grid_is_compared_only_in_the_ways_that_it_allows():
    found = significance_of({"edges": np.zeros((6, 2), int)}, np.arange(6) % 2, (1, 2))
    assert found.contrasts == [("left minus right", 0, 0, 0)]
