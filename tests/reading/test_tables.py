import json
from datetime import date

import openpyxl
import pytest

from indexer.errors import CatalogueError
from indexer.reading.catalogue.columns import read_catalogue
from indexer.reading.catalogue.makers import makers_of

A, B = {"file": "a.jpg", "title": "Magi"}, {"file": "b.jpg", "title": "Säule"}


@pytest.fixture
def read(tmp_path):
    def read(content, name="list.json"):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
        return read_catalogue(tmp_path / name)

    return read


@pytest.mark.parametrize(
    "content",
    [
        [A, B],
        {"title": "Export", "info": {"total": 2}, "links": [{"rel": "a"}] * 3, "data": [A, B]},
        {"response": {"docs": [A, B]}},
        {"file": {"0": "a.jpg", "1": "b.jpg"}, "title": {"0": "Magi", "1": "Säule"}},
        {"file": ["a.jpg", "b.jpg"], "title": ["Magi", "Säule"]},
        f"\ufeff{json.dumps(A)}\r\n\r\n{json.dumps(B)}\r\n",
    ],
)
def test_the_works_are_found_in_any_usual_shape_of_json(read, content):
    assert read(content).rows == [A, B]


def test_an_object_keyed_by_file_name_gives_a_file_column(read):
    assert read({"a.jpg": {"title": "Magi"}}).roles == {"file": "key", "title": "title"}


def test_json_numbers_stay_as_typed(read):
    rows = read('[{"a": "007", "b": 1925.10, "c": 1925.0, "d": null, "e": true, "f": NaN}]').rows
    assert rows == [{"a": "007", "b": "1925.10", "c": "1925", "e": "true"}]


def test_a_nested_work_is_flattened_and_its_makers_keep_their_qualifiers(read):
    creators = [{"name": "Vorsterman", "qualifier": None}, {"name": "Rubens", "qualifier": "after"}]
    work = {"inv": "7", "creators": creators, "tags": ["ox", "star"], "exhibitions": [{"title": "Prints"}]}
    catalogue = read(work)
    [row] = catalogue.rows
    assert (row["tags"], row["creators.name"]) == ("ox|star", "Vorsterman|Rubens")
    assert makers_of(row[catalogue.roles["maker"]]) == [("Vorsterman", None), ("Rubens", "after")]
    assert "title" not in catalogue.roles


@pytest.mark.parametrize(
    ("text", "cause"),
    [('{"file": "a.jpg"}\n{"file": }', "line 2"), ("[1, 2]", "entry 1"), ("[]", "empty"), ("[" * 999_999, "deeply")],
    ids=["broken", "numbers", "empty", "deep"],
)
def test_unusable_json_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(CatalogueError, match=cause):
        read(text)


@pytest.mark.parametrize("headings", ["Accession No.,Medium,Keywords", "Inv.-Nr.,Technik,Schlagwörter"])
def test_inventory_medium_and_subjects_are_recognised(read, headings):
    roles = read(f"{headings}\n007,etching,ox\n", "list.csv").roles
    assert roles == dict(zip(["inventory", "medium", "subjects"], headings.split(","), strict=True))


def test_a_workbook_is_read_from_its_catalogue_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Exported from the register"])
    sheet = book.create_sheet("Works")
    for row in (
        ["Prints"],
        [],
        ["Inv. no.", "Artist", "Date"],
        ["007", "Dürer", 1925.0],
        [1925.1, None, date(1950, 3, 1)],
    ):
        sheet.append(row)
    sheet.merge_cells("B4:B5")
    book.save(tmp_path / "list.xlsx")
    catalogue = read_catalogue(tmp_path / "list.xlsx")
    assert [list(row.values()) for row in catalogue.rows] == [
        ["007", "Dürer", "1925"],
        ["1925.1", "Dürer", "1950-03-01"],
    ]
    assert catalogue.lines == [4, 5]
    assert "'Works' was read" in catalogue.notes[1]


def test_a_stray_cell_in_the_far_corner_is_refused_before_it_exhausts_the_memory(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "file", "x"
    book.save(tmp_path / "list.xlsx")
    with pytest.raises(CatalogueError, match="far from the table"):
        read_catalogue(tmp_path / "list.xlsx")
