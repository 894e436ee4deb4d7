import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.reading.catalogue.makers import makers_of

WRITTEN = {
    "after": "After X|naar X|X (nach)|d’après X|X (da)|copia da X|según X|segundo X|X, after|possibly after X",
    "workshop of": "Workshop of X|X-Werkstatt|Werkstatt X|atelier van X|X (atelier de)|bottega di X|oficina de X",
    "attributed to": "attributed to X|X zugeschrieben|toegeschreven aan X|X (attribué à)|atribuído a X|X, attr.",
    "circle of": "circle of X (Flemish, 1577-1640)|X (Umkreis)|omgeving van X|cerchia di X|X, círculo de",
    "formerly attributed to": "Formerly attributed to X|X, formerly attributed to",
    "possibly": "X (?)|X?|[possibly] X",
}


@pytest.mark.parametrize(
    ("qualifier", "form"), [(q, form) for q, forms in WRITTEN.items() for form in forms.split("|")]
)
@pytest.mark.parametrize("name", ["Dürer, Albrecht", "Anthony van Dyck"])
def test_a_qualifier_is_found_on_either_side_and_given_in_english(qualifier, form, name):
    assert makers_of(form.replace("X", name)) == [(name, qualifier)]


@pytest.mark.parametrize(
    "name", ["Blake, Robert", "Studio Alchimia", "Italian School", "da Vinci", "Segundo Matilla", "Gilbert & George"]
)
def test_a_name_that_looks_like_a_qualifier_stays_whole(name):
    assert makers_of(name) == [(name, None)]


@pytest.mark.parametrize("joint", [" after X", ", after X", "; after X", "|X (after)", " (after X)", " nach X"])
def test_an_engraver_is_told_from_the_painter(joint):
    assert makers_of("Vorsterman" + joint.replace("X", "Rubens")) == [("Vorsterman", None), ("Rubens", "after")]


def test_a_master_and_workshop_are_both_credited():
    assert makers_of("Rubens and workshop") == [("Rubens", None), ("Rubens", "workshop of")]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["after", "school of", "İß", " ", ",", "(", ")", "?", ";", "and"])).map("".join))
def test_no_cell_gives_an_empty_name(cell):
    assert all(name.strip() for name, _ in makers_of(cell))
