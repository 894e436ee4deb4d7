"""Deciding in the page, alone and beside a colleague."""

import re
import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from printroom import Collection
from tests.drawing import print_room
from tests.serving import serving


def press(page, name, **options):
    page.get_by_role("button", name=name, **options).press("Enter")


def test_two_reviewers_see_each_others_decisions_and_are_asked_before_overruling(visitor, own_room):
    url, collection = own_room
    first, second = visitor(), visitor(phone=True)
    for page, name in ((first, "curator"), (second, "intern")):
        page.goto(f"{url}/review?label=theme%3Drings&token={collection.people.add(name)}")
    work = first.get_by_role("listbox").get_by_role("option").first.get_attribute("id")
    expect(second.locator(f"#{work}")).to_be_visible()
    first.get_by_role("button", name="Confirm").dblclick()
    expect(second.locator(f"#{work}")).to_have_count(0)
    assert [(one.who, len(one.ids)) for one in collection.decisions.history()] == [("curator", 1)]

    second.goto(f"{url}/works/{work.removeprefix('card-')}")
    second.get_by_role("button", name="Reject rings").tap()
    expect(second.get_by_role("dialog")).to_contain_text("curator confirmed rings")
    second.get_by_role("button", name="Overrule").tap()
    expect(second.get_by_text("Not rings")).to_be_visible()

    first.get_by_role("link", name="History").press("Enter")
    first.get_by_role("link", name="Disagreements").press("Enter")
    expect(first.locator(".dispute")).to_contain_text(
        re.compile("Study of.*curator confirmed.*intern rejected.*stands")
    )
    press(first, "Undo: rejected")
    press(first, "Undo it")
    expect(first.locator(".state")).to_contain_text("Nobody disagrees")
    expect(second.locator(".events")).to_contain_text("Undone by curator")
    first.close()
    second.close()


def test_review_searches_goes_on_and_keeps_its_selection_and_undo(page, own_room):
    url, collection = own_room
    collection.labels.add("marks=mill")
    page.goto(f"{url}/review?label=marks%3Dmill")
    expect(page.locator(".review")).to_contain_text("Without the networks")
    page.get_by_label("Search the suggestions").fill("study")
    page.keyboard.press("Enter")
    cards = page.get_by_role("listbox").get_by_role("option")
    expect(cards).to_have_count(48)
    press(page, "More")
    expect(cards).to_have_count(74)
    cards.first.press("y")
    expect(page.locator("#toast")).to_contain_text("Confirmed")
    page.keyboard.press("Space")
    page.keyboard.press("Enter")
    expect(page.locator(".work h1")).to_be_visible()
    page.go_back()
    page.reload()
    expect(page.locator('.tile[aria-selected="true"]')).to_have_count(1)
    page.keyboard.press("u")
    expect(page.locator(".review > [role=status]")).to_contain_text("0 labelled")

    page.goto(f"{url}/review?label=theme%3Dbars&q=angels+rings")
    expect(cards.first).to_be_focused()
    page.keyboard.press("a")
    page.keyboard.press("y")
    expect(page.get_by_role("dialog")).to_contain_text("The catalogue has rings")
    page.keyboard.press("Escape")
    expect(cards).to_have_count(6)

    page.goto(f"{url}/review")
    press(page, "Rename mill")
    page.get_by_label("New name").fill("windmill")
    page.keyboard.press("Enter")
    press(page, "Remove windmill")
    press(page, "Remove", exact=True)
    expect(page.locator("tbody tr")).to_have_count(3)
    page.close()


def test_sets_are_gathered_and_ordered_and_notes_are_written_by_keyboard(page, own_room):
    url, collection = own_room

    def name_the_set(name):
        page.get_by_label("Name of the set").fill(name)
        page.keyboard.press("Enter")
        expect(page.locator("#toast")).to_contain_text(f"Added to {name}")

    page.goto(f"{url}/?q=angels")
    ids = [hit.work.id for hit in collection.search("angels").hits]
    for at in (2, 0):
        page.locator(".select input").nth(at).press("Space")
    press(page, "Add 2 selected")
    name_the_set("article")
    press(page, "Add all to a set")
    name_the_set("angels")
    press(page, "Map")
    press(page, "Draw an area")
    stage = page.locator(".stage").bounding_box()
    for share, act in ((0.01, page.mouse.down), (0.45, page.mouse.up)):
        page.mouse.move(stage["x"] + share * stage["width"], stage["y"] + share * stage["height"])
        act()
    name_the_set("corner")
    assert {name: len(found) for name, found in collection.sets.all().items()} == {
        "angels": 20,
        "article": 2,
        "corner": 6,
    }

    page.goto(f"{url}/sets?name=article")
    page.get_by_role("button", name="Later").first.press("Enter")
    expect(page.locator(".tile a").first).to_have_id(f"work-{ids[0]}")
    page.locator(".tile a").first.press("Enter")
    page.get_by_label("A new note").fill("A <b>pentimento</b>")
    press(page, "On the part in view")
    page.get_by_label("A label to add").fill("marks=gate")
    page.keyboard.press("Enter")
    expect(page.locator(".tag", has_text="gate")).to_be_visible()
    press(page, "Save note")
    expect(page.locator(".notes")).to_contain_text("A <b>pentimento</b>")
    assert collection.work(ids[0]).notes[0]["region"] == [0, 0, 200, 160]
    press(page, "Remove: A")
    expect(page.locator(".notes li")).to_have_count(0)
    page.close()


def test_a_verdict_shows_on_its_work_opens_after_a_restart_and_can_be_undone(page, studio, tmp_path):
    collection = Collection(shutil.copytree(studio / "collection", tmp_path / "collection"))
    source = collection.search("scene1", meaning=False).hits[0].work.id
    collection.verdicts.record(studio / "copy.png", source, "copy", note="In reverse")
    with serving(collection.folder) as url:
        page.goto(f"{url}/works/{source}")
        expect(page.locator(".verdicts")).to_contain_text("In reverse")
        page.get_by_role("link", name="copy.png").click()
        page.locator(".hit").first.get_by_role("button", name="Compare").click()
        expect(page.get_by_label("Note")).to_have_value("In reverse")
        page.get_by_role("radio", name="Unrelated").check()
        page.get_by_role("button", name="Record verdict").dblclick()
        expect(page.get_by_role("dialog")).to_contain_text("Recorded")
        page.keyboard.press("Escape")
        expect(page.locator(".verdicts")).to_contain_text(re.compile("Unrelated to scene1.*In reverse"))
        press(page, "Undo: verdict")
        expect(page.locator(".verdicts")).to_contain_text("Copy of scene1")
        page.close()


def test_skipped_files_stay_listed(page, tmp_path):
    print_room(tmp_path, each=1)
    (tmp_path / "pictures/torn.jpg").write_text("no picture")
    Collection(tmp_path / "collection").index(tmp_path / "pictures", models=False)
    with serving(tmp_path / "collection") as url:
        page.goto(url)
        page.get_by_role("link", name="1 file could not be indexed").click()
        expect(page.locator(".events")).to_contain_text("torn.jpg")
        page.close()


@pytest.mark.parametrize(("phone", "scheme"), [(False, "light"), (True, "dark")])
def test_no_view_has_a_serious_fault_of_access_or_overflows(visitor, own_studio, phone, scheme, tmp_path):
    (url, collection), page = own_studio, visitor(phone)
    page.emulate_media(color_scheme=scheme)
    first, second, ship = (
        collection.search(name, meaning=False).hits[0].work.id for name in ("scene0", "impression", "ship0")
    )
    collection.labels.add("ship", follow=False)
    collection.labels.reject("ship", ship, who="intern", follow=False)
    collection.labels.confirm("ship", ship, who="curator", follow=False)
    collection.sets.add("article", [first, ship], follow=False)
    collection.notes.add(first, "Retouched", region=(200, 200, 900, 700), follow=False)
    collection.verdicts.record(second, first, "same-plate", note="A later pull")
    paths = [
        "/?q=boat&colour=35599c",
        "/?show=map",
        f"/works/{first}",
        "/review",
        "/review?label=ship",
        "/iconclass",
        "/sets",
    ]
    paths += [
        "/sets?name=article",
        "/history",
        "/history?show=disagreements",
        "/skipped",
        "/sources",
        f"/sources?picture={second}",
    ]
    faults = []
    for at, path in enumerate([*paths, None]):
        page.goto(url + path) if path else page.get_by_role("button", name="Compare").first.click()
        expect(page.locator("main > div")).to_be_visible()
        expect(page.locator(".waiting")).to_have_count(0)
        page.screenshot(path=tmp_path / f"{at:02}.png")
        found = [one for one in Axe().run(page).response["violations"] if one["impact"] in ("serious", "critical")]
        faults += [(path, one["id"], node["html"]) for one in found for node in one["nodes"][:2]]
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"], path
    page.close()
    assert faults == []


def test_the_public_page_works_without_paths_and_offers_no_decision(page, large_room):
    with serving(large_room[1] / "collection", "--read-only", "--show-where", "theme=rings") as url:
        page.goto(url)
        expect(page.locator("h1")).to_have_text("25 works")
        page.locator(".tile a").first.click()
        expect(page.locator(".graph a").first).to_be_visible()
        assert not re.search("png|Reject|History|laid|wove", page.locator("body").inner_text())
        page.close()
