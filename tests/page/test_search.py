import csv
import re

import pytest
from playwright.sync_api import expect

from tests.drawing import print_room, save
from tests.serving import serving


@pytest.fixture
def opened(page, large_room):
    page.goto(large_room[0])
    expect(page.locator("h1")).to_have_text("75 works")
    return page


def row(page, field, value):
    return page.locator(f'[data-field="{field}"] li').filter(has=page.get_by_title(value, exact=True))


def test_the_grid_goes_on_to_the_last_work_and_back_returns_to_the_same_place(opened):
    expect(opened.locator(".tile")).to_have_count(60)
    opened.locator(".tile").last.scroll_into_view_if_needed()
    expect(opened.locator(".tile")).to_have_count(75)
    opened.locator(".tile a").last.click()
    expect(opened.locator(".work h1")).to_be_visible()
    opened.go_back()
    expect(opened.locator(".tile").last).to_be_in_viewport()


def test_facets_are_multi_select_with_true_counts_and_the_address_holds_them(opened):
    row(opened, "artist", "Albrecht Dürer").get_by_role("checkbox").click()
    expect(opened.locator("h1")).to_have_text("19 works")
    expect(row(opened, "artist", "Lucas van Leyden").locator(".count")).to_have_text("18")
    row(opened, "artist", "Lucas van Leyden").get_by_role("checkbox").press("Space")
    expect(opened.locator("h1")).to_have_text("37 works")
    expect(row(opened, "artist", "Lucas van Leyden").get_by_role("checkbox")).to_be_focused()
    opened.reload()
    expect(opened.locator("h1")).to_have_text("37 works")
    opened.go_back()
    expect(opened.locator("h1")).to_have_text("19 works")
    expect(opened.locator('[data-field="catalogue.paper"]')).not_to_have_attribute("open", "")


def test_the_wheel_the_swatches_and_the_dates_filter(opened):
    blue = opened.get_by_role("button", name=re.compile(r"^blue, \d+"))
    count = blue.get_attribute("aria-label").removeprefix("blue, ")
    blue.click()
    expect(opened.locator("h1")).to_have_text(count)
    opened.get_by_role("button", name="Remove hues blue").click()
    row(opened, "temperature", "neutral").locator(".swatch").click()
    expect(opened).to_have_url(re.compile("temperature%3Dneutral"))
    opened.go_back()
    expect(opened.locator("h1")).to_have_text("75 works")
    opened.locator(".histogram button").last.click()
    expect(opened.locator("h1")).to_have_text("12 works")
    expect(opened.locator(".facets")).to_contain_text("Leaves out 12 undated")


def test_predictions_are_marked_and_can_be_left_out(opened):
    row(opened, "theme", "rings").get_by_role("checkbox").click()
    expect(opened.locator(".tile .flag")).to_have_count(9)
    opened.get_by_label("Which theme labels count").select_option("labels")
    expect(opened.locator("h1")).to_have_text("16 works")


@pytest.mark.parametrize("how", ["drop", "paste"])
def test_a_picture_is_an_example_and_shows_its_predicted_subjects(opened, hand_over, tmp_path, how):
    hand_over(save(tmp_path / "stars.png", "stars", 99), how)
    expect(opened.locator(".about-upload .predicted")).to_contain_text("stars")
    expect(opened.locator(".tile").first).to_contain_text("Study of stars")


def test_more_and_less_like_this(opened):
    first = opened.locator(".tile").nth(3)
    target = first.locator("a").get_attribute("href")
    first.hover()
    first.get_by_role("button", name="More like this").click()
    expect(opened.locator(".tile a").first).to_have_attribute("href", target)
    opened.locator(".tile").nth(1).get_by_role("button", name="Less like this").press("Enter")
    expect(opened.locator(".chip img")).to_have_count(2)


def test_export_has_every_result(opened):
    with opened.expect_download() as download:
        opened.get_by_role("link", name="CSV").click()
    assert len(list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))) == 75


def test_catalogue_text_stays_text(opened):
    opened.get_by_role("searchbox").fill("sons")
    opened.keyboard.press("Enter")
    expect(opened.locator("h1")).to_have_text("1 work")
    opened.locator(".tile a").click()
    expect(opened.locator("h1")).to_contain_text("<b>Sons</b>")


def test_empty_results_and_mistakes_say_what_to_do(page, large_room, console):
    page.goto(large_room[0] + "/?q=zebra")
    expect(page.locator(".state")).to_contain_text("Try fewer words")
    page.goto(large_room[0] + "/?where=theme%3Drigns")
    expect(page.locator(".state")).to_contain_text("Did you mean 'rings'")
    page.get_by_role("button", name="Remove theme rigns").click()
    expect(page.locator("h1")).to_have_text("75 works")
    assert "Failed to load resource" in console.pop()


def test_a_phone_has_the_filters_in_a_drawer_and_nothing_overflows(opened):
    opened.set_viewport_size({"width": 360, "height": 740})
    opened.get_by_role("button", name="Filters").click()
    row(opened, "artist", "Albrecht Dürer").get_by_role("checkbox").click()
    opened.get_by_role("button", name="Show the works").click()
    expect(opened.locator("h1")).to_have_text("19 works")
    assert opened.evaluate("document.documentElement.scrollWidth") <= 360


def test_works_appear_in_the_open_page_as_they_are_indexed(page, tmp_path):
    print_room(tmp_path, each=50)
    with serving(tmp_path / "collection", tmp_path / "pictures", "--no-models") as url:
        page.goto(url)
        expect(page.locator("h1")).to_have_text("150 works")
        expect(page.locator("#progress")).to_be_hidden()
        page.close()


def test_a_colour_with_a_place_ranks_the_grid(opened, large_room):
    opened.get_by_role("button", name="Add vermilion").click()
    expect(opened.locator(".chip")).to_contain_text("vermilion")
    opened.get_by_label("Where vermilion lies").select_option("top")
    expect(opened.locator(".why").first).to_have_text(re.compile(r"[1-9]\d*% #b52e24 at the top"))
    opened.get_by_role("button", name="Remove colour").click()
    expect(opened).to_have_url(large_room[0] + "/")


def test_sliders_mix_the_ways_of_comparing(opened):
    opened.get_by_role("button", name="More like this").first.press("Enter")
    opened.get_by_text("Mix the ways of comparing").click()
    opened.get_by_role("slider", name="hue").fill("3")
    expect(opened.locator(".why").first).to_contain_text("by hue")
    opened.get_by_role("slider", name="lightness").fill("1")
    expect(opened).to_have_url(re.compile("by=(hue%3A3%2Clightness%3A1|lightness%3A1%2Chue%3A3)"))


def test_the_map_zooms_and_a_click_opens_the_work(opened):
    opened.get_by_role("button", name="Map").click()
    expect(opened.locator(".map img")).to_have_count(75)
    for _ in range(3):
        opened.get_by_label("Zoom in").click()
    expect(opened.locator(".map img")).not_to_have_count(75)
    opened.locator(".map .viewer").click()
    expect(opened.locator(".work h1")).to_be_visible()
    opened.go_back()
    expect(opened.locator(".map .viewer")).to_be_visible()


def test_the_reference_lists_every_route_and_loads_nothing_from_elsewhere(page, large_room):
    url, asked = large_room[0], []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(url + "/api/docs")
    for path in page.request.get(url + "/api/openapi.json").json()["paths"]:
        expect(page.locator(f'[data-path="{path}"]').first).to_be_visible()
    page.locator('[data-path="/api/search"]').click()
    expect(page.get_by_text("Rank by this colour.")).to_be_visible()
    assert all(address.startswith((url, "data:")) for address in asked)
