"""Chains, motifs and plates: from Python, the command line and the page."""

import csv
import shutil
from pathlib import Path

import pypdfium2
import pytest
from axe_playwright_python.sync_playwright import Axe
from lxml import etree
from PIL import Image, ImageChops, ImageOps
from playwright.sync_api import expect

from indexer.reading.pictures.parts import overlap
from printroom import Collection, PrintroomError
from tests.drawing import draw_scene, write_catalogue
from tests.families.test_family_runs import impression, recut
from tests.serving import serving

PLACES = {"panel0": (20, 30, 210), "panel1": (230, 200, 190), "panel2": (120, 10, 230)}


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trace")
    figure = ImageChops.darker(draw_scene(30), draw_scene(80)).crop((74, 79, 364, 369))
    pictures = {
        "model": draw_scene(0),
        "pull": impression(draw_scene(0), 1),
        "reverse": ImageOps.mirror(recut(draw_scene(0))),
    }
    pictures |= {
        "design": draw_scene(1),
        "print": recut(draw_scene(1)),
        "left": draw_scene(2),
        "right": recut(draw_scene(2)),
    }
    for at, (name, (x, y, side)) in enumerate(PLACES.items()):
        pictures[name] = draw_scene(10 + at)
        pictures[name].paste((ImageOps.mirror(figure) if at == 2 else figure).resize((side, side)), (x, y))
    (folder / "pictures").mkdir()
    for name, picture in pictures.items():
        picture.save(folder / f"pictures/{name}.png")
    facts = {
        "model": {"date": "1510"},
        "pull": {"date": "1550"},
        "reverse": {"date": "1600"},
        "left": {"date": "c. 1600"},
    }
    facts |= {"right": {"date": "1603"}, "design": {"artist": "Peter Paul Rubens"}, "print": {"artist": "after Rubens"}}
    rows = [{"file": f"{name}.png", "title": name, **facts.get(name, {})} for name in pictures]
    Collection(folder / "collection").index(folder / "pictures", catalogue=write_catalogue(folder / "list.csv", rows))
    return folder


@pytest.fixture
def collection(indexed, tmp_path, run):
    return Collection(shutil.copytree(indexed / "collection", tmp_path / "printroom-collection"))


@pytest.fixture
def ids(collection):
    return {hit.work.catalogue["title"]: hit.work.id for hit in collection.export()}


def edges(trace, ids):
    names = {id: name for name, id in ids.items()}
    return {(names[one.source], names[one.target]): one for chain in trace.chains for one in chain.edges}


def test_arrows_go_only_where_dates_makers_or_a_verdict_settle_them(collection, ids):
    first = collection.trace()
    found = {
        pair: (one.relation, one.basis, one.mirrored)
        for pair, one in edges(first, ids).items()
        if "panel" not in pair[0]
    }
    assert found == {
        ("model", "pull"): ("same-plate", None, False),
        ("model", "reverse"): ("copy", "dates", True),
        ("design", "print"): ("copy", "after", False),
        ("left", "right"): ("copy", None, False),
    }
    collection.verdicts.record(ids["right"], ids["left"], "version", direction="from-query", note="Squared up")
    collection.verdicts.record(ids["print"], ids["design"], "unrelated")
    again = collection.trace()
    assert (first.compared > 0, again.compared, edges(again, ids)["right", "left"].basis) == (True, 0, "verdict")
    assert ("design", "print") not in edges(again, ids)
    collection.verdicts.record(ids["left"], ids["right"], "common-model", note="Both follow a lost drawing")
    assert [one.note[:4] for one in collection.verdicts.standing(ids["left"])] == ["Squa", "Both"]
    assert edges(collection.trace(), ids)["left", "right"].basis is None


def test_one_work_is_traced_against_the_collection_or_within_a_selection(collection, ids):
    assert list(edges(collection.trace(where=f"id={ids['print']}"), ids)) == [("design", "print")]
    assert collection.trace(where=f"id={ids['print']}", within=True).chains == []
    hit = collection.sources(ids["print"]).hits[0]
    assert round(hit.score, 4) == edges(collection.trace(), ids)["design", "print"].score


def test_a_figure_in_three_panels_is_a_motif(collection, ids):
    (details,) = collection.trace().motifs
    found = {one.work: one for one in details}
    assert all(overlap(found[ids[name]].region, (x, y, side, side)) > 0.4 for name, (x, y, side) in PLACES.items())
    assert found[ids["panel0"]].mirrored == found[ids["panel1"]].mirrored != found[ids["panel2"]].mirrored


def test_the_command_line_exports_and_draws_plates(collection, ids, run, indexed):
    rows = list(csv.DictReader(run("trace", "--format", "csv").stdout.splitlines()))
    graph = etree.fromstring(run("trace", "--format", "graphml").stdout.encode())
    assert [edge.get("directed") for edge in graph.iter("{*}edge")] == [str(bool(row["basis"])).lower() for row in rows]
    assert len(list(graph.iter("{*}node"))) == len(ids)
    assert "→" in run("trace", ids["model"]).stdout
    run("plate", "family.pdf", "--family", ids["reverse"], "--aligned", "--columns", 1)
    text = " ".join(page.get_textpage().get_text_bounded() for page in pypdfium2.PdfDocument("family.pdf"))
    assert "1. model, 1510" in text and "3. reverse, 1600 (aligned to 1, shown in reverse)" in text
    run("plate", "motif.png", "--motif", 1, "--caption", "Fig. {number}: {title}")
    assert Image.open("motif.png").width == 2100
    assert "Did you mean 'title'" in run("plate", "x.png", ids["model"], "--caption", "{titel}", fails=True).stderr
    with pytest.raises(PrintroomError, match="one of your pictures"):
        collection.plate(ids["model"], indexed / "pictures/left.png")


def test_the_page_draws_chains_opens_an_edge_and_makes_a_plate(page, collection, ids, tmp_path):
    with serving(collection.folder) as url:
        page.goto(url)
        page.get_by_role("link", name="Trace").click()
        expect(page.locator(".edge .arrow")).to_have_count(2)
        page.screenshot(path=tmp_path / "trace.png", full_page=True)
        assert [
            one["id"] for one in Axe().run(page).response["violations"] if one["impact"] in ("serious", "critical")
        ] == []
        page.locator(".edge[aria-label^='left']").press("Enter")
        page.get_by_role("radio", name="Version").check()
        page.get_by_label("Which came first").select_option("from-query")
        page.get_by_role("button", name="Record verdict").click()
        expect(page.get_by_role("dialog")).to_contain_text("Recorded")
        page.keyboard.press("Escape")
        expect(page.locator(".edge[aria-label^='right → left: version']")).to_have_count(1)
        page.get_by_role("button", name="Make a plate").first.click()
        with page.expect_download() as download:
            page.get_by_role("button", name="Make it").click()
        assert Path(download.value.path()).read_bytes().startswith(b"%PDF")
        page.close()
