from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.reading.catalogue.makers import makers_of, usual_spellings

WRITTEN = {
    "after": "After X|naar X|X (nach)|d’après X|X (da)|copia da X|según X|segundo X|X, after|possibly after X|"
    "After a design by X|prints after X|After? X|X (Kopie nach; 1577-1640)|naar ontwerp van: X|After: X|X invenit|"
    "nach einem Gemälde von X|d'après un dessin de X|da un disegno di X|X (After a drawing by)|Engraved after X",
    None: "Engraved by X|Print made by: X|prentmaker: X|X (engraver)|X, 1471-1528|X, 1471-1528, artist.|X (Stecher)|"
    "X (German, Nuremberg 1471–1528 Nuremberg)|X fecit|X, ca. 1471-1528|X 1471-1528|Etched and published by X",
    "published by": "Published by X|uitgever: X|X (éditeur)|X, 1471-1528, publisher",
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


def test_spellings_of_one_name_are_one_and_other_names_stay_apart():
    names = ["peter paul rubens"] * 2 + ["Rubens, Peter Paul", "RUBENS Peter Paul", "Rubens", "Durer", "Dürer"]
    names += ["James, Thomas", "Thomas, James", "Brueghel (1525-1569)", "Brueghel (1564-1638)"]
    usual = {"Rubens, Peter Paul": "peter paul rubens", "RUBENS Peter Paul": "peter paul rubens", "Durer": "Dürer"}
    assert usual_spellings(Counter(names)) == usual


def test_a_master_and_workshop_are_both_credited():
    assert makers_of("Rubens and workshop") == [("Rubens", None), ("Rubens", "workshop of")]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["after", "school of", "İß", " ", ",", "(", ")", "?", ";", "and"])).map("".join))
def test_no_cell_gives_an_empty_name(cell):
    assert all(name.strip() for name, _ in makers_of(cell))
