"""Input is never disturbed, and the reader's place is never lost."""

import re

import pytest
from playwright.sync_api import expect

from tests.drawing import save


@pytest.fixture
def opened(page, large_room):
    page.goto(large_room[0])
    expect(page.locator("h1")).to_have_text("75 works")
    return page


def tick(page, name):
    return page.get_by_role("checkbox", name=re.compile(f"^{name}"))


def test_years_typed_over_others_arrive_as_typed_and_the_next_click_counts(page, large_room):
    page.goto(large_room[0] + "/?where=work.date%3D1400..1900")
    page.get_by_label("From year").fill("1490")
    page.keyboard.press("Tab")
    page.keyboard.type("1540", delay=150)
    tick(page, "Albrecht").click(delay=250)
    expect(page).to_have_url(re.compile(r"1490\.\.1540&where=artist"))
    page.go_back()
    page.go_back()
    expect(page.get_by_label("To year")).to_have_value("1900")


def test_typed_words_outlast_a_tick_and_clearing_clears(opened):
    opened.locator("#words").fill("rings")
    tick(opened, "Albrecht").click()
    expect(opened.locator("h1")).to_have_text("19 works")
    opened.locator("#words").press("Enter")
    expect(opened.locator("h1")).to_have_text("7 works")
    opened.locator("#words").press("Escape")
    expect(opened.locator("h1")).to_have_text("19 works")


def test_show_all_stays_open(page, own_room):
    url, collection = own_room
    for at, hit in enumerate(collection.search(limit=9).hits):
        collection.sets.add(f"box {at}", hit.work.id, follow=False)
    page.goto(url)
    page.locator('[data-field="set"]').get_by_role("button", name="Show all").click()
    page.get_by_label("Find in set").fill("box")
    tick(page, "box 8").click()
    expect(page.locator("h1")).to_have_text("1 work")
    expect(page.get_by_label("Find in set")).to_have_value("box")
    expect(page.locator('[data-field="set"] li')).to_have_count(9)
    page.close()


def test_scroll_focus_and_query_outlast_reloading_and_leaving(page, large_room):
    page.goto(large_room[0] + "/?q=study")
    page.locator(".tile").nth(59).scroll_into_view_if_needed()
    last = page.locator(".tile").nth(72)
    last.locator("a").press("Enter")
    expect(page.get_by_role("link", name="Back to the search")).to_have_attribute("href", "/?q=study")
    expect(page.locator("#words")).to_have_value("study")
    page.go_back()
    expect(last.locator("a")).to_be_focused()
    page.reload()
    expect(last).to_be_in_viewport()
    last.get_by_role("button", name="More like this").press("Enter")
    expect(page.locator(".chip img")).to_be_in_viewport()
    page.go_back()
    expect(last).to_be_in_viewport()


def test_the_first_filter_is_a_few_tabs_away_and_back_closes_a_dialog(opened):
    opened.locator("#theme").focus()
    for _ in range(3):
        opened.keyboard.press("Tab")
    expect(opened.get_by_label("From year")).to_be_focused()
    tick(opened, "Albrecht").press("Space")
    opened.get_by_role("button", name="Add all to a set").press("Enter")
    expect(opened.get_by_role("dialog")).to_be_visible()
    opened.go_back()
    expect(opened.get_by_role("dialog")).to_have_count(0)


def test_a_phone_offers_examples_and_shows_a_failure_that_came_with_its_filters_open(visitor, large_room, console):
    phone = visitor(phone=True)
    phone.goto(large_room[0])
    phone.get_by_role("button", name="Less like this").first.tap()
    expect(phone.locator(".why").first).to_contain_text("least like")
    phone.get_by_role("button", name="Filters").tap()
    phone.context.set_offline(True)
    tick(phone, "Albrecht").tap()
    expect(phone.locator(".results .state")).to_contain_text("does not answer")
    phone.context.set_offline(False)
    phone.get_by_role("button", name="Try again").tap()
    expect(phone.locator("h1")).to_have_text("19 works")
    phone.close()
    assert all("Failed to load" in console.pop() for _ in list(console))


def test_an_expired_upload_gives_way_and_mistakes_are_told_in_words(page, large_room, hand_over, tmp_path, console):
    page.goto(f"{large_room[0]}/?like=upload-{'0' * 32}")
    expect(page.locator(".state")).to_contain_text("no longer on the server")
    hand_over(save(tmp_path / "stars.png", "stars", 99), "drop")
    expect(page.locator(".tile").first).to_contain_text("Study of stars")
    for path in ("/works/nonsense", "/?sort=size", "/nowhere", "/api/export?like=x"):
        page.goto(large_room[0] + path)
        expect(page.locator("main")).to_contain_text("That did not work")
        assert not re.search(r"[{}^$]|Input should|pattern", page.locator("main").inner_text())
    page.close()
    assert all("Failed to load" in console.pop() for _ in list(console))
