"""The pages of a PDF, through PDFium. A page is as large as its scan, and only one is held at a time."""

import hashlib
import math
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import batched
from typing import Any, BinaryIO

import numpy as np
import pypdfium2 as pdfium
from PIL import Image
from pypdfium2 import raw

from indexer.errors import PictureError
from indexer.reading.pictures.frames import MAX_PAGES, Box, Decoded, check_size, damaged, plan_frame, too_many_pages

MAX_PIXELS = 250_000_000
MAX_TEXT = 20_000  # characters of a page
DRAWN_SCALE = 300 / 72  # pixels to a point, on a page that is no scan
DRAWN_SIDE = 10_000  # pixels, at most, of such a page
MIN_SCAN_SHARE = 0.25  # of the page
_PAGES_PER_OPENING = 20  # PDFium keeps whatever it has parsed until the file is closed
_LOCK = threading.Lock()  # PDFium cannot be used from two threads


def decode_page(file: BinaryIO, number: int, longest: int, region: Box | None) -> Decoded:
    with _opened(file) as document:
        if number > len(document):
            raise PictureError(f"has no page {number}; run `printroom index` again")
        page = document[number - 1]
        points = page.get_size()
        scale = _scale(page)
        size = max(round(points[0] * scale), 1), max(round(points[1] * scale), 1)
        frame = plan_frame(size, 1, longest, region)
        # Drawn larger and then shrunk, as PDFium's own shrinking leaves moiré in hatching.
        zoom = min(2 / frame.shrink, 1)
        left, top, width, height = (round(length * zoom) for length in frame.box)
        bitmap = pdfium.PdfBitmap.new_native(max(width, 1), max(height, 1), raw.FPDFBitmap_BGR, rev_byteorder=True)
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, bitmap.width, bitmap.height)
        whole = max(round(size[0] * zoom), 1), max(round(size[1] * zoom), 1)
        raw.FPDF_RenderPageBitmap(bitmap, page, -left, -top, *whole, 0, raw.FPDF_REVERSE_BYTE_ORDER)
        return np.array(bitmap.to_pil().resize(frame.target, Image.Resampling.LANCZOS)), size, {}


def list_pages(file: BinaryIO) -> Iterator[tuple[str, str]]:
    """Each page's digest and text. The digest of a scan outlasts saving the file again, also with a text layer."""
    with _opened(file) as document:
        if (count := len(document)) > MAX_PAGES:
            raise too_many_pages()
    for numbers in batched(range(count), _PAGES_PER_OPENING, strict=False):
        with _opened(file) as document:
            found = [_identified(document[number]) for number in numbers]
        yield from found


@contextmanager
def _opened(file: BinaryIO) -> Iterator[Any]:
    with _LOCK:
        try:
            with closing(pdfium.PdfDocument(file)) as document:
                yield document
        except pdfium.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise PictureError("the PDF is encrypted; save a copy without a password") from error
            raise damaged(str(error)) from error


def _scans(page: Any) -> Iterator[tuple[Any, float]]:
    """Its pictures, each with the area that it covers in square points."""
    for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
        area, inner = 1.0, picture
        while inner is not None:  # a picture may lie within a form, which has a scale of its own
            a, b, c, d, _, _ = inner.get_matrix().get()
            area, inner = area * abs(a * d - b * c), inner.container
        yield picture, area


def _scale(page: Any) -> float:
    scales = []
    for picture, area in _scans(page):
        check_size(size := picture.get_px_size(), MAX_PIXELS, "save its pages smaller")
        if area >= MIN_SCAN_SHARE * math.prod(page.get_size()) > 0:
            scales.append(math.sqrt(math.prod(size) / area))
    return float(max(scales, default=min(DRAWN_SCALE, DRAWN_SIDE / max(*page.get_size(), 1))))


def _identified(page: Any) -> tuple[str, str]:
    text = " ".join(page.get_textpage().get_text_bounded().replace("\x02", "").replace("\0", "").split())
    content, covered = hashlib.sha256(f"{page.get_rotation()} {np.round(page.get_size())}".encode()), 0.0
    for picture, area in _scans(page):
        content.update(bytes(picture.get_data()) + f"{np.round(picture.get_bounds())}".encode())
        covered += area
    if covered < (1 - MIN_SCAN_SHARE) * math.prod(page.get_size()):  # what is drawn on it counts too
        content.update(page.render(scale=256 / max(*page.get_size(), 1)).to_numpy().tobytes())
    return content.hexdigest(), text[:MAX_TEXT].encode(errors="replace").decode()
