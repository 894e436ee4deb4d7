"""Files of several pages."""

import shutil
from pathlib import Path

import numpy as np
import pypdfium2
import pytest
from matplotlib.figure import Figure
from PIL import Image

from indexer.reading.pictures import read_picture
from printroom import Collection
from tests.drawing import bind, draw, save


@pytest.fixture
def book(run):
    def index(name, pages=3, **options):
        path = bind(Path("scans", name), [draw("rings", seed) for seed in range(pages)], **options)
        Collection().index("scans", models=False)
        return path

    return index


def ids_by_page():
    return {hit.work.page: hit.work.id for hit in Collection().export(where="missing=no")}


@pytest.mark.parametrize(("name", "options"), [("a.pdf", {"resolution": 150}), ("a.tif", {"compression": "tiff_lzw"})])
def test_each_page_is_a_work_as_large_as_its_scan_and_leafed_through_in_order(book, name, options):
    path = book(name, 11, **options)
    views = Collection().views(ids_by_page()[4])
    assert [(one.page, one.width, one.height) for one in views] == [(page, 200, 160) for page in range(1, 12)]
    assert {one.file for one in views} == {str(path.resolve())}
    shown = read_picture(Collection().image(views[9].id)).pixels
    assert np.abs(shown.astype(int) - np.asarray(draw("rings", 9))).mean() < 8


def test_a_page_keeps_its_id_and_decisions_when_moved_and_when_saved_again_in_another_order(book):
    path, before = book("a.pdf"), ids_by_page()
    Collection().labels.add("mill")
    Collection().labels.confirm("mill", before[2])
    moved = shutil.move(path, path.with_name("b.pdf"))
    Collection().index()
    assert ids_by_page() == before
    again = pypdfium2.PdfDocument.new()
    again.import_pages(pypdfium2.PdfDocument(moved.read_bytes()), [1, 2, 0])
    again.save(moved)
    Collection().index()
    assert ids_by_page() == {1: before[2], 2: before[3], 3: before[1]}
    assert [hit.work.page for hit in Collection().export(where="labels.subjects=mill")] == [1]


def test_a_tiff_saved_with_another_compression_keeps_its_ids(book):
    book("a.tif")
    before = ids_by_page()
    book("a.tif", compression="tiff_lzw")
    assert ids_by_page() == before


def test_a_tiffs_own_thumbnail_is_no_page(run):
    scan = draw(size=(1000, 800))
    bind(Path("scans/a.tif"), [scan, scan.resize((125, 100))])
    assert Collection().index("scans", models=False).works == 1


def test_a_text_layer_is_searched(run):
    figure = Figure()
    figure.text(0.1, 0.5, "Romance del Conde Alarcos")
    figure.savefig("ballad.pdf")
    Collection().index("ballad.pdf", models=False)
    assert [hit.work.page for hit in Collection().export("alarcos")] == [1]


def test_a_locked_or_damaged_book_gets_one_line_and_the_run_goes_on(book, run):
    whole = book("a.pdf").read_bytes()
    lock = b"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <%s> /U <%s> >> /Root" % (b"ab" * 32, b"cd" * 32)
    Path("scans/locked.pdf").write_bytes(whole.replace(b"/Root", lock))
    Path("scans/cut.pdf").write_bytes(whole[:200])
    save(Path("scans/z.png"))
    summary = Collection().index()
    causes = {Path(path).name: cause for path, cause in summary.findings.skipped.items()}
    assert (summary.works, len(causes)) == (4, 2)
    assert "encrypted" in causes["locked.pdf"] and "damaged" in causes["cut.pdf"]


def test_a_blank_page_is_marked_and_comes_last(run):
    bind(Path("scans/a.pdf"), [Image.new("RGB", (200, 160), (240, 235, 220)), draw(), draw("bars")])
    Collection().index("scans", models=False)
    assert [hit.work.blank for hit in Collection().search().hits] == [False, False, True]
