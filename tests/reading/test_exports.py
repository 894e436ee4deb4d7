"""Catalogues in the shapes that museums' systems give them."""

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer.errors import CatalogueError
from indexer.reading.catalogue.columns import read_catalogue
from indexer.reading.catalogue.dates import date_of
from indexer.reading.catalogue.headings import files_in, headings_by_role
from indexer.reading.catalogue.lists import list_separators
from indexer.reading.catalogue.makers import makers_of
from mappings.fields import split_cell


def element(path, text):
    names = path.split("/")
    return "".join(f"<lido:{name}>" for name in names) + text + "".join(f"</lido:{name}>" for name in names[::-1])


def event(kind, name, year, more=""):
    actor = element("eventActor/actorInRole", element("actor/nameActorSet/appellationValue", name) + more)
    years = element("eventDate/date", element("earliestDate", year) + element("latestDate", year))
    return element("eventSet/event", element("eventType/term", kind) + actor + years)


LIDO = (
    '<lido:lido xmlns:lido="http://www.lido-schema.org">'
    + element("titleWrap/titleSet/appellationValue", "Hafen &amp; Mühle")
    + element("repositoryWrap/repositorySet/workID", "1925.10")
    + event("Erwerbung", "A Dealer", "1925")
    + event("Herstellung", "Lucas Vorsterman", "1620-03-01", element("roleActor/term", "Stecher"))
    + event("Production", "Rubens", "1620", element("attributionQualifierActor", "nach"))
    + element(
        "subjectSet/subject/subjectConcept",
        element("conceptID", "http://iconclass.org/46C223") + element("term", "harbour"),
    )
    + '<lido:resourceSet><lido:resourceRepresentation lido:type="image_thumb">'
    + element("linkResource", "small.jpg")
    + "</lido:resourceRepresentation>"
    + element("resourceRepresentation/linkResource", "a.jpg")
    + "</lido:resourceSet></lido:lido>"
)
DUBLIN_CORE = """<oai_dc:dc xmlns:oai_dc="http://www.openarchives.org/OAI/2.0/oai_dc/"
    xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>Hafen &amp; Mühle</dc:title><dc:subject>sea</dc:subject>
    <dc:subject>ships</dc:subject><dc:date>2019-03-01T10:00:00Z</dc:date><dc:date>1620</dc:date>
    <dc:identifier>https://example.org/7</dc:identifier><dc:identifier>1925.10</dc:identifier>
    <dc:identifier>a.jpg</dc:identifier></oai_dc:dc>"""


def harvested(record):
    deleted = '<record><header status="deleted"><identifier>oai:1</identifier></header></record>'
    listed = f"{deleted}<record><header/><metadata>{record}</metadata></record><resumptionToken>2</resumptionToken>"
    return f'<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/"><ListRecords>{listed}</ListRecords></OAI-PMH>'


def read(folder, text, name="export.xml", encoding="utf-8"):
    (folder / name).write_text(text, encoding)
    return read_catalogue(folder / name)


def by_role(catalogue, row=0):
    return {role: catalogue.rows[row].get(column) for role, column in catalogue.roles.items()}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1"])
@pytest.mark.parametrize("wrap", [str, harvested])
@pytest.mark.parametrize("record", [LIDO, DUBLIN_CORE], ids=["lido", "dc"])
def test_xml_gives_the_work_as_it_was_made(tmp_path, record, wrap, encoding):
    catalogue = read(tmp_path, f'<?xml version="1.0" encoding="{encoding}"?>{wrap(record)}', encoding=encoding)
    cells = by_role(catalogue)
    assert len(catalogue.rows) == 1
    assert [cells[role] for role in ("file", "inventory", "title")] == ["a.jpg", "1925.10", "Hafen & Mühle"]
    assert date_of(cells, False) == ((1620, 1620), False)
    assert len(catalogue.notes) == (wrap is harvested)


def test_lido_tells_makers_from_dealers_and_models(tmp_path):
    catalogue = read(tmp_path, LIDO)
    assert makers_of(by_role(catalogue)["maker"]) == [("Lucas Vorsterman", None), ("Rubens", "after")]
    assert catalogue.rows[0]["iconclass"] == "46C223"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (harvested(LIDO)[:-30], "not whole"),
        ("<?xml version='1.0'?><table><row/></table>", "no LIDO or Dublin Core"),
        ('<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/"><error code="badVerb"/></OAI-PMH>', "badVerb"),
        ('<!DOCTYPE a [<!ENTITY x "y">]>' + DUBLIN_CORE.replace("sea", "&x;"), "entities"),
        ('<!DOCTYPE a [<!ENTITY x SYSTEM "other.txt">]>' + LIDO.replace("Hafen", "&x;"), "entities"),
    ],
)
def test_xml_that_cannot_be_trusted_is_refused(tmp_path, text, cause):
    with pytest.raises(CatalogueError, match=cause):
        read(tmp_path, text)


@pytest.mark.parametrize(
    "headings",
    [
        "Dublin Core:Title,Dublin Core:Creator,Dublin Core:Date",
        "dcterms:title,dcterms:creator,dcterms:created",
        "dc.title[en],dc.contributor.author,dc.date.issued",
        "dcTitle,dcCreator,dcDate",
        ",".join(f"http://purl.org/dc/elements/1.1/{name}" for name in ("title", "creator", "date")),
        "TITR,AUTR,MILL",
        "Titre,Auteur,Millesime_de_creation",
        "SGTT,AUTN,Cronologia",
        "Título,Autor(es),Datação",
    ],
)
def test_headings_of_collection_systems_are_known(headings):
    names = headings.split(",")
    assert headings_by_role(names) == {"title": names[:1], "maker": names[1:2], "date": names[2:]}


@pytest.mark.parametrize(
    ("number", "form", "shown"),
    [
        (1925.1, "0.00", "1925.10"),
        (7, "0000", "0007"),
        (12345, "000", "12345"),
        (7, '"RP-"000', "RP-007"),
        (192510, r"0000\-00", "1925-10"),
        (1925.125, "0.00", "1925.125"),
        (1925.1, "General", "1925.1"),
    ],
)
def test_an_excel_number_is_read_as_shown_and_no_digit_is_lost(tmp_path, number, form, shown):
    book = openpyxl.Workbook()
    book.active["B2"], book.active["B3"] = "inventory", number
    book.active["B3"].number_format = form
    book.save(tmp_path / "list.xlsx")
    assert read_catalogue(tmp_path / "list.xlsx").rows == [{"inventory": shown}]


def test_begin_and_end_columns_count_unless_they_are_the_artists_life(tmp_path):
    works = read(tmp_path, "file,date,Begin Date,End Date\na.jpg,n.d.,-50,20\nb.jpg,ca. 1615,1605,1625\n", "a.csv")
    assert [date_of(by_role(works, row), False) for row in (0, 1)] == [((-50, 20), False), ((1605, 1625), False)]
    lives = read(tmp_path, "file,Date,BeginDate,EndDate\na.jpg,c. 1875,(1843),(1942)\n", "b.csv")
    assert date_of(by_role(lives), False) == ((1875, 1875), True)
    assert date_of({"date": "n.d.", "begin": "0", "end": "0"}, False) == (None, False)


def test_lists_are_parted_and_prose_is_not():
    assert list_separators(["etching; engraving", "woodcut"], None, "") == ";"
    assert list_separators(["Signed in the plate at the lower left of the sheet; trimmed"], None, "") == ""
    assert list_separators(["Harbour; evening"], "title", "") == ""
    assert list_separators(["Blake, William$Linnell, John"], "maker", "$,") == "$"
    assert split_cell("61B2(BALTHASAR; king); ink &amp; wash", "|;") == ["61B2(BALTHASAR; king)", "ink &amp; wash"]


@given(st.text("ab(;|&) ", max_size=20))
def test_parting_a_cell_loses_no_word(cell):
    assert {*"".join(split_cell(cell, "|;"))} >= {*cell} - {*"|; "}


def test_a_cell_may_list_addresses_that_hold_commas():
    sized = "https://example.org/iiif/a/full/843,/0/default.jpg"
    assert files_in(f"{sized}, https://example.org/get?id=2") == [sized, "https://example.org/get?id=2"]
    assert files_in("Haven, 1901.jpg") == ["Haven, 1901.jpg"]


def test_further_file_columns_are_views_but_thumbnails_and_other_works_are_not(tmp_path):
    catalogue = read(tmp_path, "recto,verso,thumb,related image\na.jpg,b.jpg,c.jpg,d.jpg\n", "a.csv")
    assert (catalogue.roles["file"], catalogue.further_files) == ("recto", ["verso"])
