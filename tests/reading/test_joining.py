from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.errors import CatalogueError
from indexer.reading.catalogue.columns import Catalogue
from indexer.reading.catalogue.join import Join, join, with_file_column


def joined(cells, pictures):
    rows = [{"file": cell} if cell else {} for cell in cells]
    return join(Catalogue(Path("/art/list.csv"), ["file"], rows, [], {"file": "file"}), pictures)


@pytest.mark.parametrize(
    "cell",
    [
        "/art/scans/Dürer.jpg",
        "scans/Dürer.jpg",
        "./scans//Dürer.jpg",
        "../art/scans/Dürer.jpg",
        "D:\\old\\scans\\DÜRER.JPG",
        "file:///art/scans/D%C3%BCrer.jpg",
        "Du\u0308rer.jpg",
        "Dürer",
        "Dürer.tif",
    ],
)
def test_a_picture_is_found_however_its_name_is_written(cell):
    assert joined([cell], ["/art/scans/other.jpg", "/art/scans/Dürer.jpg"]) == Join({1: [0]}, [], {})


def test_a_path_from_the_catalogues_folder_outranks_an_ending():
    assert joined(["1.jpg"], ["/art/a/1.jpg", "/art/1.jpg"]).rows == {1: [0]}


def test_a_name_that_fits_two_pictures_is_reported():
    assert joined(["1.jpg", "2"], ["/a/1.jpg", "/b/1.jpg", "/a/2.jpg", "/a/2.tif"]) == Join(
        {}, [], {0: [0, 1], 1: [2, 3]}
    )


def test_a_missing_pictures_row_does_not_take_another_rows_picture():
    assert joined(["a/1.jpg", "b/1.jpg"], ["/x/b/1.jpg"]) == Join({0: [1]}, [0], {})
    assert joined(["a/1.jpg", "b/1.jpg", "c/1.jpg"], ["/x/b/1.jpg", "/x/c/1.jpg"]) == Join({0: [1], 1: [2]}, [0], {})
    assert joined(["1.tif", "1.jpg"], ["/x/1.jpg"]) == Join({0: [1]}, [0], {})


def test_different_files_with_equal_claims_on_one_picture_are_reported():
    assert joined(["a/1.jpg", "b/1.jpg"], ["/x/1.jpg"]) == Join({}, [], {0: [0], 1: [0]})


def test_rows_that_repeat_a_file_all_join_it():
    assert joined(["1.jpg", "", "1.JPG", "21.jpg"], ["/x/1.jpg"]) == Join({0: [0, 2]}, [1, 3], {})


def test_case_and_unicode_form_count_when_they_tell_pictures_apart():
    assert joined(["E\u0301.jpg", "e\u0301.jpg"], ["/x/é.jpg", "/x/É.jpg"]).rows == {1: [0], 0: [1]}
    assert joined(["e\u0301.jpg", "é.jpg"], ["/x/é.jpg", "/x/e\u0301.jpg"]).rows == {1: [0], 0: [1]}


def test_an_inventory_numbers_last_part_is_not_a_suffix():
    assert joined(["1925.10", "1925.1"], ["/x/1925.1.jpg", "/x/1925.10.jpg", "/x/1925.jpg"]).rows == {1: [0], 0: [1]}


def test_a_catalogue_without_file_names_is_refused():
    with pytest.raises(CatalogueError, match="no column of picture names"):
        join(Catalogue(Path("list.csv"), ["title"], [], [], {}), [])


PATHS = st.lists(st.sampled_from("abA"), min_size=1, max_size=3).map(lambda parts: "/".join(parts) + ".jpg")


@settings(derandomize=True, deadline=None)
@given(st.lists(PATHS), st.lists(PATHS, unique=True))
def test_each_row_is_accounted_for_once_and_exact_paths_always_join(cells, names):
    result = joined(cells, [f"/art/{name}" for name in names])
    rows = [row for rows in result.rows.values() for row in rows]
    assert sorted([*rows, *result.without_picture, *result.ambiguous]) == list(range(len(cells)))
    assert all(row in result.rows[names.index(cell)] for row, cell in enumerate(cells) if cell in names)


@pytest.mark.parametrize(
    ("cells", "pictures"),
    [
        (["box1/harbour.jpg"], ["/art/box2/harbour.jpg"]),
        (["prints/001.jpg"], ["/art/drawings/001.jpg"]),
        (["scans/prints/harbour.jpg"], ["/art/scans/drawings/harbour.jpg"]),
        (["2019/box/harbour.jpg"], ["/art/2020/box/harbour.jpg"]),
        (["prints/harbour.jpg", "drawings/mill.jpg"], ["/art/drawings/harbour.jpg", "/art/drawings/mill.jpg"]),
    ],
)
def test_a_row_never_goes_to_a_namesake_in_another_folder(cells, pictures):
    assert joined(cells, pictures).ambiguous == {0: [0]}


@pytest.mark.parametrize("cell", ["D:\\export\\001.jpg", "https://example.org/media/001.jpg"])
def test_another_machines_folders_say_nothing(cell):
    assert joined([cell], ["/art/scans/001.jpg"]).rows == {0: [0]}


def test_any_column_that_names_the_pictures_is_the_file_column():
    rows = [{"no": "A", "scan": "x_01", "page": "1"}, {"no": "B", "scan": "x_02", "page": "2"}]
    catalogue = Catalogue(Path("/list.csv"), ["no", "scan", "page"], rows, [], {"inventory": "no"})
    assert with_file_column(catalogue, ["/art/x_01.jpg", "/art/x_02.jpg"]).roles["file"] == "scan"
    rivals = Catalogue(Path("/list.csv"), ["a", "b"], [{"a": "1", "b": "2"}, {"a": "2", "b": "1"}], [], {})
    with pytest.raises(CatalogueError, match="both 'a' and 'b'"):
        with_file_column(rivals, ["/art/1.jpg", "/art/2.jpg"])
