import numpy as np
import pytest
from scipy import stats

from indexer.store.postings import Postings
from printroom.study.differences import Sums, find_differences, mean_interval, share_interval
from printroom.study.groups import Grouping
from printroom.study.paints import HUE, LUMA, bin_colours, patches


def claims(amounts, traits, members):
    found = find_differences(amounts, traits, members)
    return {(one.group, one.attribute) for differences in found.values() for one in differences if one.claimed}


def test_equal_groups_get_the_textbook_standard_error_with_cautious_degrees_of_freedom():
    inside = np.arange(10.0)[:, None]
    low, high = mean_interval(Sums.of(inside + 3), Sums.of(inside), 0.05)
    margin = 2.2622 * np.sqrt(2 * 9.16667 / 10)  # Student's table, at nine degrees of freedom
    assert (low[0], high[0]) == pytest.approx((3 - margin, 3 + margin), abs=1e-3)


def test_all_against_none_has_the_closed_form_of_the_exact_limits():
    low, high = share_interval(Sums.of(np.ones((10, 1))), Sums.of(np.zeros((10, 1))), 0.05)
    assert (low[0], high[0]) == pytest.approx((1 - np.sqrt(2) * (1 - 0.025**0.1), 1))


def test_a_share_among_very_many_others_has_its_own_exact_interval():
    low, high = share_interval(Sums.of((np.arange(20) < 7)[:, None] * 1.0), Sums.of(np.zeros((10**6, 1))), 0.05)
    assert (low[0], high[0]) == pytest.approx(tuple(stats.binomtest(7, 20).proportion_ci()), abs=1e-4)


def test_the_rest_has_the_mean_and_variance_of_the_works_outside_the_group():
    table = np.random.default_rng(0).beta(0.3, 3, (200, 4))
    rest = Sums.of(table).without(Sums.of(table[:30]))
    assert np.allclose([rest.mean, rest.variance], [table[30:].mean(axis=0), table[30:].var(axis=0, ddof=1)])


def test_a_planted_difference_is_claimed_and_noise_is_not():
    random, first = np.random.default_rng(0), np.arange(120) < 40
    amounts = {"planted": random.normal(0.4, 0.1, 120) + 0.2 * first, "noise": random.random(120)}
    traits = {"planted trait": first ^ (random.random(120) < 0.1), "coin": random.random(120) < 0.5}
    assert claims(amounts, traits, {"a": np.arange(40)}) == {("a", "planted"), ("a", "planted trait")}


def test_groups_drawn_at_random_seldom_earn_any_claim_even_from_skewed_areas():
    random = np.random.default_rng(1)
    amounts = {f"area {number}": random.beta(0.3, 3, 200) for number in range(15)}
    traits = {f"trait {number}": random.random(200) < 0.04 * number for number in range(1, 15)}
    splits = (dict(zip("abcd", np.split(random.permutation(200), [10, 25, 80]), strict=True)) for _ in range(100))
    assert sum(bool(claims(amounts, traits, members)) for members in splits) <= 5


@pytest.mark.parametrize("size", [1, 9, 91, 100])
def test_nothing_is_said_of_a_handful_of_works_nor_against_a_handful(size):
    assert find_differences({"stark": (np.arange(100) < size) * 1.0}, {}, {"a": np.arange(size)}) == {}


def test_four_works_make_no_claim_however_rare_their_trait():
    rare = np.arange(50_000) < 4
    assert not claims({"flat": np.zeros(50_000)}, {"rare": rare}, {"a": np.arange(10)})


def test_impressions_of_one_plate_count_once_in_each_group():
    grouping = Grouping("maker", "catalogue.maker", np.arange(10, 16), {"a": np.arange(4), "b": np.arange(4, 6)}, 0)
    single = grouping.one_per_plate(Postings(["plate"], np.array([0, 4]), np.array([10, 11, 12, 14])))
    assert {name: single.rows[at].tolist() for name, at in single.members.items()} == {"a": [10, 13], "b": [14, 15]}


def test_each_bin_is_drawn_at_its_own_luma():
    assert np.allclose(bin_colours() @ [0.299, 0.587, 0.114], [0.1, 0.3, 0.5, 0.7, 0.9], atol=1e-3)


def test_a_picture_of_pure_blue_is_drawn_as_one_blue_patch():
    histogram = np.zeros((13, 5, 5))
    histogram[8, 4, 1] = 1
    (patch,) = patches(histogram, HUE, LUMA)
    red, green, blue = bytes.fromhex(patch.colour[1:])
    assert (patch.across, patch.within, patch.share) == (8, 1, 1)
    assert blue > 2 * max(red, green)
