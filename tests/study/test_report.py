import csv

import numpy as np
import pytest
from PIL import Image

from indexer.errors import PrintroomError, QueryError
from printroom import Collection
from tests.drawing import write_catalogue

MARKUP = '=<script>alert("</style>")</script>'
SCHOOLS = {"Ember": ((110, 45, 15), 12), "Frost": ((140, 185, 235), 12), MARKUP: ((128, 128, 128), 3)}


@pytest.fixture(scope="module")
def collection(tmp_path_factory):
    """Dark orange, light blue and a few grey pictures, then fifteen green ones that belong to no school."""
    folder, random, rows = tmp_path_factory.mktemp("study"), np.random.default_rng(0), []
    (folder / "pictures").mkdir()
    for school, (colour, count) in {**SCHOOLS, "": ((60, 130, 70), 15)}.items():
        for _ in range(count):
            number = len(rows)
            pixels = (random.uniform(0.75, 1.05, (8, 8, 1)) * colour).astype(np.uint8)
            Image.fromarray(pixels).resize((96, 96)).save(folder / "pictures" / f"{number}.png")
            rows.append(
                {
                    "file": f"{number}.png",
                    "title": f"{MARKUP} {number}",
                    "school": school,
                    "date": ("1503", "1512-1516", "1400-1600", "before 1520", "", "1650")[number % 6],
                    "owner": ("Ames", "Bell", "Ames|Bell")[number % 3],
                }
            )
    write_catalogue(folder / "catalogue.csv", rows)
    made = Collection(folder / "collection")
    made.index(folder / "pictures", catalogue=folder / "catalogue.csv", labels=["school"], models=False)
    return made


@pytest.fixture(scope="module")
def study(collection, tmp_path_factory):
    return collection.study("school", output=tmp_path_factory.mktemp("report"), tiles=(3, 3))


def table(study, name):
    with study.tables[name].open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_groups_hold_catalogued_works_and_never_predicted_ones(collection, study):
    assert any(hit.work.predicted for hit in collection.export())
    assert study.groups == {name: count for name, (_, count) in SCHOOLS.items()}
    assert "Works left out for having no school: 15." in study.notices


def test_dark_warm_and_light_cold_groups_are_found_and_three_works_earn_no_claim(study):
    rows = table(study, "differences")
    more = {(row["group"], row["attribute"]) for row in rows if row["claimed"] == "True" and float(row["low"]) > 0}
    assert {("Ember", "temperature: warm"), ("Ember", "dark area"), ("Frost", "cold area")} <= more
    assert {row["group"] for row in rows} == {"Ember", "Frost"}


def test_each_distribution_adds_up_to_the_whole_picture(study):
    rows = [row for row in table(study, "distributions") if row["group"] == "Frost"]
    for axis in ("hue", "saturation", "luma"):
        assert sum(float(row["share"]) for row in rows if row["axis"] == axis) == pytest.approx(1, abs=1e-3)


def test_a_name_that_looks_like_a_formula_stays_text(study):
    assert "'" + MARKUP in [row["group"] for row in table(study, "groups")]


def test_the_report_stands_alone_shows_names_as_text_and_picks_out_a_group_on_the_map(study, browser):
    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(study.report.as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [study.report.as_uri()]
    assert page.locator("script").count() == 0
    assert page.locator(".group h3").first.inner_text().startswith(MARKUP)
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.locator(".place .tiles span").count() == 9
    assert page.locator(".confusion:visible").count() == 4
    page.locator(".legend label", has_text="Frost").click()
    opacities = page.eval_on_selector_all(".map img", "all => all.map(image => getComputedStyle(image).opacity)")
    assert (len(opacities), opacities.count("1")) == (27, 12)
    page.close()


@pytest.mark.parametrize(
    ("by", "groups"),
    [
        ("decade", {"1500 to 1509": 2, "1510 to 1519": 2, "1650 to 1659": 2}),
        ("century", {"1500 to 1599": 6, "1600 to 1699": 2}),
        ("temperature", {"warm": 12}),
    ],
)
def test_periods_leave_out_vague_dates_and_a_colour_facet_makes_groups(collection, tmp_path, by, groups):
    assert collection.study(by, where="labels.school=Ember", output=tmp_path, tiles=False).groups == groups


def test_a_work_with_two_values_counts_in_both_groups_and_is_not_predicted(collection, tmp_path):
    study = collection.study("owner", where="catalogue.school=Ember", output=tmp_path, tiles=False)
    assert (study.works, study.groups) == (12, {"Ames": 8, "Bell": 8})
    assert sum(int(row["works"]) for row in table(study, "confusion") if row["features"] == "none") == 8


def test_of_many_groups_the_report_draws_forty_and_the_tables_hold_all(collection, tmp_path):
    study = collection.study("title", output=tmp_path, tiles=False)
    assert len(table(study, "groups")) == 42
    assert study.report.read_text("utf-8").count('class="group"') == 40


@pytest.mark.parametrize(
    ("by", "where", "message"),
    [
        ("schol", (), "Did you mean 'school'"),
        ("predicted.school", (), "labels.school"),
        ("date", (), "decade"),
        ("school", "catalogue.school=", "None of the 15 works has a school"),
        ("school", "date=1900..", "no work to study"),
    ],
)
def test_a_mistake_gets_its_remedy_and_writes_nothing(collection, tmp_path, by, where, message):
    with pytest.raises(QueryError, match=message):
        collection.study(by, where=where, output=tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_a_folder_that_is_not_a_study_is_left_alone(collection, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    for output in (tmp_path, tmp_path / "report.html"):
        with pytest.raises(PrintroomError, match="is not a study"):
            collection.study("school", output=output)
    assert (tmp_path / "report.html").read_text() == "mine"


def test_the_command_replaces_an_earlier_study_and_keeps_the_notes_beside_it(collection, run, tmp_path):
    arguments = ("study", "--collection", collection.folder, "--by", "school", "--no-tiles")
    folder = tmp_path / "study-school"
    assert run(*arguments).stdout.strip() == str(folder / "report.html")
    (folder / "notes.txt").write_text("mine")
    assert (folder / "accuracy.csv").exists()
    assert "3 works in 1 group" in run(*arguments, "--where", f"labels.school={MARKUP}").stderr
    assert not (folder / "accuracy.csv").exists()
    assert (folder / "notes.txt").read_text() == "mine"
