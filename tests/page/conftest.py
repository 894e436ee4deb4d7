"""The page, in a real browser, against the real server. Any error in the console fails the test."""

import base64
import shutil
from contextlib import ExitStack

import pytest
from PIL import ImageEnhance, ImageOps
from playwright.sync_api import expect

from printroom import Collection
from tests.drawing import draw_scene, draw_thing, print_room, write_catalogue
from tests.serving import serving

expect.set_options(timeout=30_000)
MARKUP = '<img src=x onerror="document.title=1"> & <b>Sons</b>'


@pytest.fixture(scope="session")
def large_room(tmp_path_factory):
    """Seventy-five works, more than one page of the grid, without the networks."""
    folder = tmp_path_factory.mktemp("large")
    rows = print_room(folder, each=25)
    rows[0]["title"] = MARKUP
    catalogue = write_catalogue(folder / "catalogue.csv", rows)
    Collection(folder / "collection").index(folder / "pictures", catalogue=catalogue, labels=["theme"], models=False)
    with serving(folder / "collection") as url:
        yield url, folder


@pytest.fixture(scope="session")
def studio(tmp_path_factory):
    """With the networks: ships, houses and trees; four compositions, one of them twice; and a reversed copy."""
    folder = tmp_path_factory.mktemp("studio")
    pictures = folder / "pictures"
    pictures.mkdir()
    for thing in ("ship", "house", "tree"):
        for seed in range(4):
            draw_thing(thing, seed).save(pictures / f"{thing}{seed}.png")
    for seed in range(4):
        draw_scene(seed).resize((2400, 2400)).save(pictures / f"scene{seed}.jpg")
    ImageEnhance.Brightness(draw_scene(0)).enhance(0.85).save(pictures / "impression.png")
    ImageOps.colorize(ImageOps.mirror(draw_scene(1)).convert("L"), "navy", "white").save(folder / "copy.png")
    Collection(folder / "collection").index(pictures)
    return folder


@pytest.fixture
def own_studio(studio, tmp_path):
    """A served copy that a test may write to."""
    with serving(shutil.copytree(studio / "collection", tmp_path / "collection")) as url:
        yield url, Collection(tmp_path / "collection")


@pytest.fixture
def own_room(large_room, tmp_path):
    with serving(shutil.copytree(large_room[1] / "collection", tmp_path / "collection")) as url:
        yield url, Collection(tmp_path / "collection")


@pytest.fixture
def console():
    errors = []
    yield errors
    assert errors == []


@pytest.fixture
def visitor(browser, console):
    """Opens a page in a browser of its own. A refusal that the page deals with is no error."""
    with ExitStack() as stack:

        def open_page(phone=False):
            size = {"width": 375, "height": 740} if phone else {"width": 1280, "height": 800}
            page = stack.enter_context(browser.new_context(viewport=size, has_touch=phone, is_mobile=phone)).new_page()
            page.on(
                "console", lambda said: said.type == "error" and "409" not in said.text and console.append(said.text)
            )
            page.on("pageerror", lambda error: console.append(str(error)))
            return page

        yield open_page


@pytest.fixture
def page(visitor):
    return visitor()


@pytest.fixture
def hand_over(page):
    """Drops or pastes a file."""

    def send(path, how):
        script = """([content, how]) => {
            const data = new DataTransfer();
            data.items.add(new File([Uint8Array.from(atob(content), (c) => c.charCodeAt(0))], "picture.png"));
            dispatchEvent(how === "drop" ? new DragEvent(how, { dataTransfer: data })
                                         : new ClipboardEvent(how, { clipboardData: data }));
        }"""
        page.evaluate(script, [base64.b64encode(path.read_bytes()).decode(), how])

    return send
