import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.errors import CatalogueError, PrintroomError
from indexer.reading.catalogue.columns import read_catalogue

ROWS = [
    {"file": "a.jpg", "title": "Mary, Queen; of Heaven", "artist": "Albrecht Dürer", "number": "007"},
    {"file": "b.jpg", "title": 'Große "Säule"\nmit Engeln', "number": "1925.10"},
]


def written(rows, separator=",", newline="\n"):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(ROWS[0]), delimiter=separator, lineterminator=newline)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("catalogue") / "list.csv"

    def read(text, encoding="utf-8", **roles):
        path.write_bytes(text.encode(encoding))
        return read_catalogue(path, roles)

    return read


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_cells_stay_as_typed_in_any_separator_and_encoding(read, separator, encoding):
    catalogue = read(written(ROWS, separator, "\r\n"), encoding)
    assert (catalogue.rows, catalogue.lines) == (ROWS, [2, 3])
    assert bool(catalogue.notes) == (encoding == "cp1252")


def test_an_accent_far_down_the_file_is_read(read):
    assert read("file,artist\n" + "a.jpg,Rubens\n" * 30_000 + "b.jpg,Dürer\n").rows[-1]["artist"] == "Dürer"


@pytest.mark.parametrize(
    "above", ["sep=;\n", "Prints, 1500-1600;;;\n;;;\n", "Prints\nDate:;2024-01-05\n\n", "All *.jpg\n"]
)
def test_what_stands_above_the_headings_is_passed_over(read, above):
    catalogue = read(above + written(ROWS, ";") + ";;;\n")
    assert (catalogue.rows, catalogue.lines[0]) == (ROWS, above.count("\n") + 2)


def test_repeated_empty_and_missing_headings_lose_no_cell(read):
    catalogue = read(",file,tag,tag,tag 2,,\n0,a.jpg,x,y,z,,,extra\n1,b.jpg\n")
    assert catalogue.columns == ["column 1", "file", "tag", "tag 3", "tag 2", "column 8"]
    assert list(catalogue.rows[0].values()) == ["0", "a.jpg", "x", "y", "z", "extra"]
    assert catalogue.rows[1] == {"column 1": "1", "file": "b.jpg"}
    assert "line 2: more cells than headings" in catalogue.notes[0]


def test_a_single_column_is_not_split(read):
    assert read("file\nMary, Queen.jpg\nb;c.jpg\n").rows == [{"file": "Mary, Queen.jpg"}, {"file": "b;c.jpg"}]


def test_a_table_without_headings_keeps_its_first_row(read):
    catalogue = read("Magi;a.jpg\nFlight;b.jpg\n")
    assert (catalogue.lines, catalogue.roles) == ([1, 2], {"file": "column 2"})


def test_stray_quotation_marks_are_kept_and_spoil_no_other_row(read):
    catalogue = read('file,title\na.jpg,"Ecce Homo" (detail)\nb.jpg,"Open\nc.jpg,"x, y" \nd.jpg,Last\n')
    assert [row["title"] for row in catalogue.rows] == ['"Ecce Homo" (detail)', '"Open', "x, y", "Last"]
    assert catalogue.notes[0].startswith("line 2 and 1 more")


def test_rows_swallowed_by_two_stray_marks_are_reported(read):
    assert "whole rows" in read('file,title\na.jpg,"Open\nb.jpg,Sheet of 12"\n').notes[0]


def test_a_very_long_cell_is_whole(read):
    assert len(read("file,text\na.jpg," + "x" * 300_000).rows[0]["text"]) == 300_000


@pytest.mark.parametrize(
    "headings",
    [
        "File_Name,TITLE,Artist,Year",
        "Datei,Titel,Kuenstler,Datierung",
        "Fichier,Titre,Auteur,Année",
        "x,Título,Autor,Fecha",
    ],
)
def test_usual_headings_are_recognised(read, headings):
    roles = read(f"{headings}\na.jpg,Magi,Rubens,1609\n").roles
    assert roles == dict(zip(["file", "title", "maker", "date"], headings.split(","), strict=True))


def test_picture_names_outrank_a_misleading_heading(read):
    assert read("image,scan\nyes,a.tif\n").roles == {"file": "scan"}


def test_the_user_can_choose_roles_and_is_told_of_near_names(read):
    assert read(written(ROWS), title="Number").roles["title"] == "number"
    with pytest.raises(CatalogueError, match="Did you mean 'number'"):
        read(written(ROWS), title="numbr")


@pytest.mark.parametrize("text", ["", "\n,,\n", "%PDF-1.7", "PK\x03\x04\x14\0\0"])
def test_what_is_not_a_table_is_refused_by_name(read, text):
    with pytest.raises(CatalogueError, match=r"list\.csv"):
        read(text)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text('ab ,;\t|"\né', max_size=12), min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_whatever_a_csv_writer_writes_is_read_back(read, titles, separator):
    rows = read(written([{"file": "a.jpg", "title": title} for title in titles], separator)).rows
    assert [row.get("title", "") for row in rows] == [title.strip() for title in titles]


@pytest.mark.parametrize(
    ("title", "encoding"),
    [("Бурлаки на Волге", "cp1251"), ("神奈川沖浪裏の図", "cp932"), ("Niño de Vallecas", "cp1252")],
)
def test_one_line_among_plain_ones_tells_the_encoding(read, title, encoding):
    plain = "".join(f"{number}.jpg,Landscape\n" for number in range(500))
    assert read(f"file,title\n{plain}last.jpg,{title}\n", encoding).rows[-1]["title"] == title


def test_mac_roman_is_refused_by_name(read):
    with pytest.raises(PrintroomError, match="Mac Roman"):
        read("file,maker\na.jpg,Gustave Doré\n", "mac-roman")
