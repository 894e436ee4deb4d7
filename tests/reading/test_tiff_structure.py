import struct
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from indexer.errors import PictureError, PrintroomError
from indexer.reading.pictures import read_picture

NOISE = np.random.default_rng(0).integers(0, 256, (32, 48, 3), np.uint8)
RGB, LAB = 2, 8


def header(shape, bits, photometric, blocks, *, order="<", big=False, more=()):
    """All of a planar TIFF but its pixels, which follow. `blocks` is (rows, columns) for tiles, or rows for strips."""
    height, width, samples = shape
    tiled = isinstance(blocks, tuple)
    rows, columns = blocks if tiled else (blocks, width)
    count, size, start = samples * (height // rows) * (width // columns), rows * columns * bits // 8, 4096
    offsets, sizes = [start + index * size for index in range(count)], [size] * count
    tags = {256: [width], 257: [height], 258: [bits] * samples, 259: [1], 262: [photometric], 277: [samples], 284: [2]}
    tags |= (
        {322: [columns], 323: [rows], 324: offsets, 325: sizes} if tiled else {273: offsets, 278: [rows], 279: sizes}
    )
    tags |= dict(more)
    word, word_bytes = ("Q", 8) if big else ("I", 4)
    head = b"II" if order == "<" else b"MM"
    head += (
        struct.pack(f"{order}HHHQQ", 43, 8, 0, 16, len(tags)) if big else struct.pack(f"{order}HIH", 42, 8, len(tags))
    )
    heap = b""
    for tag, values in sorted(tags.items()):
        field = struct.pack(f"{order}{len(values)}I", *values)
        if len(field) > word_bytes:
            heap, field = heap + field, struct.pack(order + word, 512 + len(heap))
        head += struct.pack(f"{order}HH{word}{word_bytes}s", tag, 4, len(values), field)
    return (head.ljust(512, b"\0") + heap).ljust(start, b"\0")


def planar(pixels, photometric=RGB, blocks=8, order="<", **options):
    height, width, samples = pixels.shape
    rows, columns = blocks if isinstance(blocks, tuple) else (blocks, width)
    stored = pixels.reshape(height // rows, rows, width // columns, columns, samples).transpose(4, 0, 2, 1, 3)
    start = header(pixels.shape, 8 * pixels.itemsize, photometric, blocks, order=order, **options)
    return start + stored.astype(pixels.dtype.newbyteorder(order)).tobytes()


@pytest.mark.parametrize("blocks", [8, 32, (16, 16)])
@pytest.mark.parametrize(("order", "big"), [("<", False), (">", False), ("<", True), (">", True)])
@pytest.mark.parametrize("pixels", [NOISE, NOISE.astype(np.uint16) * 257])
def test_separate_planes_give_the_same_pixels(pixels, order, big, blocks):
    content = planar(pixels, blocks=blocks, order=order, big=big)
    np.testing.assert_array_equal(read_picture(content).pixels, NOISE)
    np.testing.assert_array_equal(read_picture(content, region=(5, 9, 20, 12)).pixels, NOISE[9:21, 5:25])


def test_separate_planes_are_turned_upright():
    np.testing.assert_array_equal(read_picture(planar(NOISE, more={274: [6]})).pixels, np.rot90(NOISE, -1))


@pytest.mark.parametrize(("kind", "red"), [(1, 100), (2, 200)])
def test_a_plane_of_transparency_lies_on_white_premultiplied_or_not(kind, red):
    content = planar(np.full((8, 8, 4), [red, 0, 0, 128], np.uint8), more={338: [kind]})
    np.testing.assert_allclose(read_picture(content).pixels[4, 4], [227, 127, 127], atol=2)


@pytest.mark.parametrize("bits", [8, 16])
@pytest.mark.parametrize("colour", [(180, 60, 50), (70, 140, 90), (60, 80, 160)])
def test_lab_in_separate_planes_agrees_with_littlecms(colour, bits):
    lab = np.frombuffer(Image.new("RGB", (8, 8), colour).convert("LAB").tobytes(), np.uint8).reshape(8, 8, 3)
    stored = lab if bits == 8 else lab * np.uint16([257, 256, 256])
    np.testing.assert_allclose(read_picture(planar(stored, LAB), 4).pixels[2, 2], colour, atol=4)


@pytest.mark.parametrize(("photometric", "samples", "bits"), [(RGB, 3, 8), (LAB, 3, 8), (1, 1, 16)])
def test_large_planes_in_single_strips_are_never_held_whole(tmp_path, photometric, samples, bits):
    side, path = 8000, tmp_path / "master.tif"
    with path.open("wb") as file:
        file.truncate(file.write(header((side, side, samples), bits, photometric, side)) + 3 * side**2)
    script = """if True:
        import pathlib, sys
        from indexer.reading.pictures import read_picture
        assert read_picture(pathlib.Path(sys.argv[1])).pixels.max() == 0
        print(pathlib.Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])"""
    assert int(subprocess.check_output([sys.executable, "-c", script, path])) * 1000 < 3 * side**2


def test_an_old_libvips_is_named_and_no_picture_is_blamed(monkeypatch):
    monkeypatch.setattr("indexer.reading.pictures.vips.MIN_LIBVIPS", (99, 0))
    with pytest.raises(PrintroomError, match="too old") as refused:
        read_picture(planar(NOISE))
    assert not isinstance(refused.value, PictureError)


def test_a_tiff_past_the_limit_is_refused_from_its_header():
    with pytest.raises(PictureError, match="over the limit of 2,000 megapixels"):
        read_picture(header((32, 48, 3), 8, RGB, 32, more={256: [50_000], 257: [50_000], 278: [50_000]}))


def test_a_missing_plane_is_refused():
    with pytest.raises(PictureError, match="cut short"):
        read_picture(planar(NOISE)[:-1000])


@settings(derandomize=True, deadline=None, max_examples=80)
@given(st.booleans(), st.integers(4, 230), st.binary(min_size=1, max_size=1))
def test_a_damaged_directory_gives_a_picture_or_a_picture_error(big, at, byte):
    content = planar(NOISE, big=big)
    try:
        pixels = read_picture(content[:at] + byte + content[at + 1 :], 16).pixels
    except PictureError as error:
        assert "\n" not in str(error)
    else:
        assert pixels.shape[2] == 3
