"""Joining judged pairs into plates and families, and choosing the pairs."""

from itertools import combinations

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.matching.families.candidates import CLOSEST, REMEMBERED, Neighbourhood
from indexer.matching.families.group import Link, Ruling, group
from mappings.vectors import to_unit

ALONE = None, None


def plate(*works):
    return [Link(first, second, 1.3, 1.5) for first, second in combinations(works, 2)]


def test_a_family_holds_whole_plates_and_each_is_named_by_its_lowest_member():
    found = group([*plate(5, 3), *plate(7, 8), Link(5, 7, 0.5, 1.5), Link(3, 8, 0.5, 1.4), Link(8, 9, 0, 0.4)], [])
    assert found == {3: (3, 3), 5: (3, 3), 7: (7, 3), 8: (7, 3), 9: ALONE}


def test_one_chance_likeness_does_not_join_two_large_groups():
    found = group([*plate(0, 1, 2), *plate(3, 4, 5), Link(2, 3, 1.2, 1.5)], [])
    assert (found[2], found[3]) == ((0, 0), (3, 3))


def test_a_picture_that_resembles_two_unlike_ones_does_not_chain_them():
    found = group([Link(0, 1, 0, 1.5), Link(1, 2, 0, 1.4), Link(0, 2, 0, 0.1)], [])
    assert found == {0: (None, 0), 1: (None, 0), 2: ALONE}


def test_a_copy_verdict_parts_a_plate_and_keeps_its_family():
    assert group(plate(0, 1, 2), [Ruling(0, 2, "copy")]) == {0: (0, 0), 1: (0, 0), 2: (None, 0)}


def test_works_ruled_apart_stay_apart_against_a_chain():
    for relation in ("partial", "unrelated"):
        assert group([*plate(0, 1), *plate(1, 2)], [Ruling(0, 2, relation)]) == {0: (0, 0), 1: (0, 0), 2: ALONE}


def test_the_oldest_of_conflicting_verdicts_gives_way():
    rulings = [Ruling(0, 1, "same-plate"), Ruling(1, 2, "same-plate"), Ruling(0, 2, "unrelated")]
    assert group([], rulings) == {0: ALONE, 1: (1, 1), 2: (1, 1)}
    assert group([], rulings[::-1]) == dict.fromkeys(range(3), (0, 0))


pairs = st.sampled_from(list(combinations(range(8), 2)))
strengths = st.floats(0, 1.5)


@settings(derandomize=True, deadline=None)
@given(
    st.dictionaries(pairs, st.tuples(strengths, strengths)),
    st.dictionaries(pairs, st.sampled_from(["same-plate", "copy", "partial", "unrelated"]), min_size=1),
)
def test_the_latest_verdict_holds_plates_nest_and_the_order_of_links_is_immaterial(measured, said):
    links = [Link(*pair, *found) for pair, found in measured.items()]
    rulings = [Ruling(*pair, relation) for pair, relation in said.items()]
    found = group(links, rulings)
    assert found == group(links[::-1], rulings)
    assert all(name is None or found[name] == (name, family) for name, family in found.values())
    first, second, relation = rulings[-1]
    shared = [one is not None and one == other for one, other in zip(found[first], found[second], strict=True)]
    assert shared == [relation == "same-plate", relation in ("same-plate", "copy")]


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(st.tuples(st.integers(0, 90), st.integers(0, 90)), min_size=1, max_size=4))
def test_the_pairs_do_not_depend_on_the_order_in_which_pictures_came_and_went(history):
    vectors = to_unit(np.random.default_rng(0).normal(size=(90, 5)))

    def step(before, keys):
        return before.updated(keys, lambda places: vectors[keys[places]])

    state, table = Neighbourhood.empty(), set()
    for ends in history:
        keys = np.arange(*sorted(ends))
        before, state = state, step(state, keys)
        dropped, added = ({*map(tuple, found.tolist())} for found in before.changes(state))
        assert dropped <= table
        assert not added & table
        table = table - dropped | added
    at_once = Neighbourhood.empty().changes(step(Neighbourhood.empty(), keys))[1]
    assert table == {*map(tuple, at_once.tolist())}
    assert len(table) <= len(keys) * REMEMBERED
    for key in keys:
        nearest = keys[np.argsort(-vectors[keys] @ vectors[key])[1 : CLOSEST + 1]]
        assert all((min(key, other), max(key, other)) in table for other in nearest)
