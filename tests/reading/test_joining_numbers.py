from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.reading.catalogue.columns import Catalogue
from indexer.reading.catalogue.join import Join, join


def joined(rows, names):
    rows = [{"inventory": row} if isinstance(row, str) else row for row in rows]
    roles = {column: column for row in rows for column in row}
    return join(Catalogue(Path("/list.csv"), list(roles), rows, [], roles), [f"/art/{name}" for name in names])


def test_a_number_is_found_whatever_its_punctuation():
    assert joined(["RP-P-1925.10"], ["rp_p_1925_10_verso.tif", "RP-P-1925.10.jpg"]) == Join(
        {0: [0], 1: [0]}, [], {}, {0: 1}
    )


@pytest.mark.parametrize(("main", "further"), [("_recto", ""), ("", "-2"), ("-2", "-10"), ("r", "v"), ("_1", "_back")])
def test_the_main_view_is_the_front_or_unsuffixed_or_first(main, further):
    assert joined(["1925.10"], [f"1925.10{further}.jpg", f"1925.10{main}.jpg"]).views == {0: 1}


@pytest.mark.parametrize(("number", "name"), [("1925.1", "1925.10"), ("007", "7"), ("1.23", "12.3"), ("12", "12a")])
def test_a_similar_number_is_another_object(number, name):
    assert joined([number], [f"{name}.jpg"]) == Join({}, [0], {})


def test_a_part_with_its_own_row_is_no_view():
    result = joined(["1925.10", "1925.10.2"], ["1925.10.jpg", "1925.10.2.jpg", "1925.10.3.jpg"])
    assert result == Join({0: [0], 1: [1]}, [], {})


@pytest.mark.parametrize(
    ("rows", "names"),
    [
        (["1925.10", "1925.10.2"], ["1925.10-2.jpg"]),
        (["A.1", "A-1"], ["A_1.jpg"]),
        (["1925"], ["1925.10.jpg"]),
        (["7"], ["a/7.jpg", "b/7.jpg"]),
        ([{"inventory": "7", "title": "Magi"}, {"inventory": "7", "title": "Flight"}], ["7.jpg"]),
    ],
)
def test_what_could_go_two_ways_is_reported(rows, names):
    assert joined(rows, names) == Join({}, [], {row: list(range(len(names))) for row in range(len(rows))})


@pytest.mark.parametrize("ending", ["a%20b.jpg?width=9", "iiif/a%20b/full/843,/0/default.jpg"])
def test_an_address_joins_by_its_last_part(ending):
    assert joined([{"file": f"https://example.org/{ending}"}], ["default.jpg", "a b.jpg"]).rows == {1: [0]}


def test_a_named_file_outranks_a_number_and_gains_its_views():
    result = joined([{"file": "7.jpg", "inventory": "8"}, "7"], ["7.jpg", "8_verso.jpg"])
    assert result == Join({0: [0], 1: [0]}, [1], {}, {1: 0})


def test_a_cell_may_list_views():
    assert joined([{"file": "a_verso.jpg|b.jpg"}], ["a_verso.jpg", "b.jpg"]).views == {0: 1}


@pytest.mark.parametrize(
    "name",
    ["Haven, 30.9.jpg", "PS1_30.9_Fnt_DD.jpg", "30.9_0001.jpg", "30.9 Haven.jpg", "30.9/front.jpg", "x-30-9.jpg"],
)
def test_a_number_is_found_among_other_words_and_as_a_folder(name):
    assert joined(["30.9", "30"], [name]).rows == {0: [0]}


@pytest.mark.parametrize(
    ("number", "name"),
    [("7", "IMG_7"), ("12345", "IMG_12345"), ("1650", "Haven, 1650"), ("2019.10", "on_2019_10_30"), ("1", "1/23")],
)
def test_a_number_that_may_be_there_by_chance_joins_nothing(number, name):
    assert joined([number], [f"{name}.jpg"]).rows == {}


@pytest.mark.parametrize("verso", ["7v", "7 (verso)", {"inventory": "7", "side": "Verso"}])
def test_a_verso_with_a_row_of_its_own_does_not_get_the_rectos(verso):
    assert joined(["7", verso], ["7_recto.jpg", "7_verso.jpg"]) == Join({0: [0], 1: [1]}, [], {})


NUMBERS = st.from_regex(r"[12]([.-][12]0?){0,2}", fullmatch=True)


@settings(derandomize=True, deadline=None)
@given(st.lists(NUMBERS, min_size=1, unique=True), st.lists(NUMBERS, unique=True))
def test_an_exact_number_always_joins_and_a_view_shares_its_main_views_row(numbers, names):
    result = joined(numbers, [f"{name}.jpg" for name in names])
    assert all(result.rows[at] == [numbers.index(name)] for at, name in enumerate(names) if name in numbers)
    assert all(
        result.rows[view] == result.rows[main] and main not in result.views for view, main in result.views.items()
    )
