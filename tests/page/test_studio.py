"""A work's page, sources and review."""

import re

from playwright.sync_api import expect

from printroom import Collection


def id_of(collection, name):
    return collection.search(name, meaning=False).hits[0].work.id


def test_a_works_page_keeps_predictions_apart_and_shows_their_support(page, large_room):
    url, folder = large_room
    work = Collection(folder / "collection").search(where=["predicted.theme=rings", "hues=blue"]).hits[0].work
    page.goto(f"{url}/works/{work.id}")
    expect(page.locator(".predictions .tag.predicted")).to_contain_text("rings")
    expect(page.locator(".tag:not(.predicted)")).to_have_count(0)
    expect(page.locator(".palette span")).to_have_count(len(work.colour["palette"]))
    expect(page.locator(".harmony .vertex")).to_have_count(len(work.colour["hues"]))
    expect(page.locator(".graph a").nth(10)).to_be_visible()
    page.locator(".predictions .strip a").first.click()
    expect(page.locator(".tag:not(.predicted)")).to_have_text("rings")


def test_zooming_fetches_the_scan_in_full_detail_and_the_family_is_shown(page, own_studio):
    url, collection = own_studio
    page.goto(f"{url}/works/{id_of(collection, 'scene0')}")
    expect(page.locator(".grid.small .title")).to_have_text("impression")
    for _ in range(5):
        page.locator(".viewer").press("+")
    expect(page.locator(".detail")).to_have_attribute("src", re.compile("region="))
    page.close()


def test_a_dropped_copy_is_traced_compared_and_judged(page, own_studio, studio, hand_over):
    url, collection = own_studio
    page.goto(f"{url}/sources")
    expect(page.locator(".state")).to_contain_text("What was this copied from?")
    hand_over(studio / "copy.png", "drop")
    first = page.locator(".hit").first
    expect(first).to_contain_text(re.compile("scene1.*reversed"))
    expect(first.locator(".outline")).to_be_visible()

    first.get_by_role("button", name="Compare").click()
    panes = page.locator(".panes")
    expect(panes.locator(".viewer")).to_have_count(2)
    panes.get_by_label("Zoom in").first.click()
    widths = [stage.bounding_box()["width"] for stage in panes.locator(".stage").all()]
    assert abs(widths[0] - widths[1]) < 2 < widths[0] - panes.locator(".viewer").first.bounding_box()["width"]
    page.get_by_role("button", name="Overlay").click()
    expect(panes.locator(".layer").last).to_have_css("opacity", "0.5")
    below, above = (layer.locator("img").first.bounding_box() for layer in panes.locator(".layer").all())
    assert all(abs(below[side] - above[side]) < 0.03 * below["width"] for side in below)
    page.get_by_role("button", name="Blink").click()
    expect(panes.locator(".layer").last).to_have_css("animation-name", "blink")

    page.get_by_role("radio", name="Copy").check()
    page.get_by_label("Note").fill("In reverse")
    page.get_by_role("button", name="Record verdict").click()
    expect(first).to_contain_text("verdict: copy")
    assert [(one.source, one.note) for one in collection.verdicts.standing()] == [
        (id_of(collection, "scene1"), "In reverse")
    ]

    page.keyboard.press("Escape")
    box = page.locator(".query .stage").bounding_box()
    for share, act in ((0.1, page.mouse.down), (0.7, page.mouse.up)):
        page.mouse.move(box["x"] + share * box["width"], box["y"] + share * box["height"])
        act()
    expect(page).to_have_url(re.compile(r"region=4\d%2C4\d%2C2[67]\d%2C2[67]\d"))
    expect(first).to_contain_text("scene1")
    page.close()


def test_a_label_is_named_and_reviewed_by_keyboard_with_undo(page, own_studio):
    url, collection = own_studio
    page.goto(f"{url}/review")
    page.get_by_label("Label", exact=True).fill("sailing ship")
    page.keyboard.press("Enter")
    cards, tally = page.get_by_role("listbox").get_by_role("option"), page.locator(".review > [role=status]")
    expect(cards.first).to_contain_text("ship")
    expect(cards.first).to_be_focused()
    for key in ("Shift+ArrowRight", "Shift+ArrowRight", "y"):
        page.keyboard.press(key)
    expect(tally).to_contain_text("3 labelled")
    assert all("ship" in hit.work.file for hit in collection.export(where="labels.subjects=sailing ship"))

    expect(tally).to_have_text(re.compile(r"3 labelled, 1 predicted, 0 rejected\. $"))
    page.keyboard.press("ArrowRight")
    page.keyboard.press("n")
    expect(tally).to_contain_text("1 rejected")
    expect(cards).to_have_count(13)
    page.keyboard.press("u")
    page.keyboard.press("u")
    expect(tally).to_contain_text(re.compile("0 labelled.*0 rejected"))
    expect(cards).to_have_count(17)
    page.close()


def test_look_alikes_are_counted_and_marked_and_can_be_left_out(page, own_studio):
    page.goto(own_studio[0] + "/?q=boat+OR+tree0")
    expect(page.locator(".matches")).to_contain_text("1 in the catalogue")
    expect(page.locator(".tile").nth(1).get_by_text("looks like it")).to_be_visible()
    page.get_by_role("link", name="Catalogue only").click()
    expect(page.locator(".tile")).to_have_count(1)
    page.go_back()
    expect(page.locator(".matches")).to_be_visible()
