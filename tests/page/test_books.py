"""Illustrations and their boxes, views of a sheet, and Iconclass: from Python, the command line and the page."""

import json
import re
import shutil

import pytest
from PIL import Image
from playwright.sync_api import expect

from indexer.reading.pictures.parts import overlap
from printroom import Collection
from tests.drawing import bind, draw_page, save, write_catalogue
from tests.serving import serving

PAGES = [draw_page(0, 1), draw_page(), draw_page(0)]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    bind(folder / "books/a.pdf", [image for image, _ in PAGES[:2]], quality=95)
    PAGES[2][0].save(folder / "books/b.png")
    save(folder / "loose/print.png")
    Collection(folder / "collection").index(folder / "books", illustrations=True)
    Collection(folder / "collection").index(folder / "loose")
    return folder


@pytest.fixture
def books(library, tmp_path):
    return Collection(shutil.copytree(library / "collection", tmp_path / "printroom-collection"))


def cut_outs(collection):
    works = [hit.work for hit in collection.export() if hit.work.region]
    return sorted(works, key=lambda work: (work.file, work.page, work.region[1]))


def test_illustrations_are_cut_from_that_source_alone_and_a_block_is_found_in_another_book(books):
    found = cut_outs(books)
    assert ([work.page for work in found], len(books)) == ([1, 1, None], 4)
    assert all(overlap(work.region, box) > 0.85 for work, box in zip(found, PAGES[0][1] + PAGES[2][1], strict=True))
    assert found[0].plate == found[2].plate != found[1].plate


def test_a_persons_boxes_keep_ids_and_labels_outlast_indexing_and_travel(books, library, run, tmp_path):
    colleague = Collection(shutil.copytree(library / "collection", tmp_path / "other"))
    first, second, _ = cut_outs(books)
    books.labels.confirm("iconclass=49D3", first.id, follow=False)
    run("box", "adjust", first.id, "140,110,300,320")
    run("box", "delete", second.id)
    run("box", "add", first.file, "--page", 2, "50,50,300,200")
    books.index()
    found = cut_outs(books)
    assert [work.region for work in found[:2]] == [(140, 110, 300, 320), (50, 50, 300, 200)]
    assert (len(found), found[0].id, found[0].labels) == (3, first.id, {"iconclass": ["49D3"]})
    books.decisions.export("said.jsonl")
    colleague.decisions.import_("said.jsonl")
    colleague.index()
    assert [work.region for work in cut_outs(colleague)] == [work.region for work in found]
    run("box", "undo")
    run("box", "undo")
    assert [work.id for work in cut_outs(books)][:2] == [first.id, second.id]


def test_a_box_is_deleted_brought_back_and_drawn_in_the_page(page, books):
    with serving(books.folder) as url:
        page.goto(f"{url}/works/{cut_outs(books)[0].id}")
        page.get_by_role("link", name="change its boxes").click()
        boxes = page.locator(".boxes li")
        page.get_by_role("button", name="Delete").last.dblclick()
        expect(boxes).to_have_count(1)
        page.get_by_role("button", name="Undo").click()
        expect(boxes).to_have_count(2)
        page.get_by_role("link", name="Next page").click()
        expect(page.locator("h1")).to_contain_text("page 2")
        stage = page.locator(".stage").bounding_box()
        for share, act in ((0.2, page.mouse.down), (0.6, page.mouse.up)):
            page.mouse.move(stage["x"] + share * stage["width"], stage["y"] + share * stage["height"])
            act()
        page.get_by_role("button", name="Add as an illustration").click()
        expect(boxes).to_have_count(1)
        page.close()
    assert overlap(cut_outs(books)[2].region, (140, 200, 280, 400)) > 0.9


def test_a_sheet_is_one_card_and_the_notations_are_a_tree(page, tmp_path):
    for seed, name in enumerate(("P-1_recto", "P-2")):
        save(tmp_path / f"scans/{name}.png", "rings", seed)
    Image.new("RGB", (200, 160), "linen").save(tmp_path / "scans/P-1_verso.png")
    rows = [{"inventory": "P-1", "iconclass": "73A52"}, {"inventory": "P-2", "iconclass": "73B57"}]
    listed = write_catalogue(tmp_path / "list.csv", rows)
    Collection(tmp_path / "collection").index(tmp_path / "scans", catalogue=listed, labels=["iconclass"], models=False)
    with serving(tmp_path / "collection") as url:
        page.goto(url)
        expect(page.locator(".tile")).to_have_count(2)
        page.get_by_role("button", name="Within 73", exact=True).click()
        page.get_by_role("checkbox", name=re.compile("^73A ")).check()
        expect(page.locator(".tile")).to_contain_text(["2 views"])
        expect(page.locator(".tile")).to_have_count(1)
        page.locator(".tile a").click()
        expect(page.locator(".tag")).to_contain_text("73A52 the Annunciation")
        expect(page.locator(".views a")).to_have_count(2)
        page.close()


def test_notations_are_suggested_for_unlabelled_works_and_confirmed_with_one_press(page, own_studio, run):
    url, collection = own_studio
    ship = collection.search("ship0", meaning=False).hits[0].work.id
    listed = run("label", "iconclass", ship, "--collection", collection.folder, "--format", "jsonl").stdout
    assert json.loads(listed.splitlines()[0])["notation"].startswith("46C2")  # traffic on water
    page.goto(f"{url}/iconclass")
    chosen = page.locator(f".proposals li:has(a[href$='{ship}']) button").first
    chosen.dblclick()
    expect(chosen).to_have_attribute("aria-pressed", "true")
    assert [hit.work.id for hit in collection.export(where="labels.iconclass=46C")] == [ship]
    assert ship not in [one.work.id for one in collection.labels.notations()]
    page.close()
