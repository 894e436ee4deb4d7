import io
import re
import struct
import subprocess
import sys

import numpy as np
import pillow_heif
import pytest
import pyvips
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps

from indexer.errors import PictureError
from indexer.reading.pictures import jpeg_of, read_picture

COLOURS = np.array([[[180, 60, 50], [70, 140, 90]], [[60, 80, 160], [220, 200, 120]]], np.uint8)
QUARTERS = COLOURS.repeat(60, axis=0).repeat(90, axis=1)
FORMATS = ["JPEG", "PNG", "TIFF", "WEBP", "AVIF", "JPEG2000", "GIF", "BMP", "HEIF"]


def encoded(pixels, kind, **options):
    image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
    file = io.BytesIO()
    if kind == "HEIF":
        pillow_heif.from_pillow(image).save(file, quality=90)
    else:
        image.save(file, kind, **options)
    return file.getvalue()


def in_vips(pixels=QUARTERS):
    return pyvips.Image.new_from_array(pixels, interpretation="srgb")


def assert_quarters(pixels, expected=COLOURS, within=4):
    height, width, _ = pixels.shape
    np.testing.assert_allclose(
        pixels[height // 4 :: height // 2, width // 4 :: width // 2].astype(int), expected, atol=within
    )


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_is_shrunk_but_never_enlarged(kind):
    content = encoded(QUARTERS, kind)
    picture = read_picture(content, longest=30)
    assert (picture.width, picture.height, picture.pixels.shape, picture.pixels.dtype) == (
        180,
        120,
        (20, 30, 3),
        np.uint8,
    )
    assert_quarters(picture.pixels, within=6)
    assert read_picture(content).pixels.shape == QUARTERS.shape


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_pictures_and_regions_are_upright(kind, orientation):
    stored = Image.fromarray(QUARTERS)
    stored.getexif()[0x0112] = orientation
    upright = np.asarray(ImageOps.exif_transpose(stored))
    content = encoded(QUARTERS, kind, exif=stored.getexif().tobytes())
    for region, expected in ((None, upright), ((10, 20, 100, 90), upright[20:110, 10:110])):
        picture = read_picture(content, region=region)
        assert (picture.height, picture.width) == upright.shape[:2]
        assert np.abs(picture.pixels.astype(int) - expected).mean() < 3


@pytest.mark.parametrize("kind", ["JPEG", "TIFF", "JPEG2000"])
def test_a_region_of_a_large_odd_sized_picture_is_placed_and_clipped(kind):
    content = encoded(COLOURS.repeat(400, axis=0).repeat(401, axis=1)[:, 1:], kind)
    assert_quarters(read_picture(content, 40, (200, 200, 400, 400)).pixels)
    assert read_picture(content, 512, (701, -50, 500, 100)).pixels.shape == (50, 100, 3)
    with pytest.raises(PictureError, match="801 × 800"):
        read_picture(content, 40, (801, 0, 10, 10))


@pytest.mark.parametrize("suffix", [".jpg[Q=98]", ".png", ".tif", ".webp[lossless]"])
def test_a_wide_gamut_profile_is_converted(suffix):
    wide = in_vips().icc_transform("p3", input_profile="srgb")
    assert np.abs(wide.numpy().astype(int) - QUARTERS).max() > 10
    assert_quarters(read_picture(wide.write_to_buffer(suffix)).pixels)


def test_a_jpeg_2000_profile_is_converted():
    wide = in_vips().icc_transform("p3", input_profile="srgb")
    plain, profile = encoded(wide.numpy(), "JPEG2000"), wide.get("icc-profile-data")
    header, colour = plain.index(b"jp2h") - 4, plain.index(b"colr") - 4
    box = struct.pack(">I4s3B", 11 + len(profile), b"colr", 2, 0, 0) + profile
    length = struct.pack(">I", colour - header + len(box))
    assert_quarters(
        read_picture(plain[:header] + length + plain[header + 4 : colour] + box + plain[colour + 15 :]).pixels
    )


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
def test_a_broken_profile_is_ignored(kind):
    assert_quarters(read_picture(encoded(QUARTERS, kind, icc_profile=b"nonsense" * 40)).pixels)


@pytest.mark.parametrize("suffix", [".jpg[Q=98]", ".jpg[Q=98,keep=none]", ".tif", ".tif[keep=none]"])
def test_cmyk_comes_back_near_its_colours_with_or_without_a_profile(suffix):
    inks = in_vips().icc_transform("cmyk", input_profile="srgb")
    assert_quarters(read_picture(inks.write_to_buffer(suffix)).pixels, within=30)  # inks print a smaller gamut


@pytest.mark.parametrize("suffix", [".tif", ".png"])
def test_sixteen_bits_keep_their_colours(suffix):
    assert_quarters(read_picture(in_vips().colourspace("rgb16").write_to_buffer(suffix), 60).pixels)


def test_lab_of_any_depth_agrees_with_littlecms():
    lab = Image.fromarray(QUARTERS).convert("LAB")
    assert_quarters(read_picture(encoded(lab, "TIFF"), 60).pixels, within=6)  # 8-bit Lab is coarser than sRGB
    values = np.dstack([np.asarray(band) for band in lab.split()]) * [100 / 255, 1, 1] - [0, 128, 128]
    for space in ("lab", "labs"):
        image = pyvips.Image.new_from_array(values.astype(np.float32), interpretation="lab").colourspace(space)
        assert_quarters(read_picture(image.tiffsave_buffer(), 60).pixels)


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "JPEG2000"])
def test_sixteen_bit_grey_is_scaled_not_clipped(kind):
    assert (read_picture(encoded(np.full((8, 8), 100 * 257, np.uint16), kind)).pixels == 100).all()


@pytest.mark.parametrize(("kind", "mode"), [("JPEG", "L"), ("PNG", "1"), ("TIFF", "1"), ("GIF", "P"), ("BMP", "1")])
def test_fine_hatching_shrinks_to_an_even_grey(kind, mode):
    lines = Image.fromarray(np.tile(np.uint8([0, 255, 255]), (600, 200))).convert(mode)
    inner = read_picture(encoded(lines, kind), 70).pixels[5:-5, 5:-5]
    assert inner.mean() == pytest.approx(170, abs=3)
    assert inner.std() < 5


@pytest.mark.parametrize(
    ("kind", "mode"), [("PNG", "RGBA"), ("PNG", "LA"), ("TIFF", "RGBA"), ("WEBP", "RGBA"), ("JPEG2000", "LA")]
)
def test_transparency_lies_on_white(kind, mode):
    black = np.zeros_like(QUARTERS)
    alpha = np.uint8([[0, 255], [128, 0]])
    image = Image.fromarray(np.dstack([black, alpha.repeat(60, axis=0).repeat(90, axis=1)])).convert(mode)
    assert_quarters(read_picture(encoded(image, kind), 60).pixels, np.dstack([255 - alpha] * 3))


def test_only_the_first_page_is_read():
    content = encoded(QUARTERS, "TIFF", save_all=True, append_images=[Image.new("RGB", (90, 60))])
    assert_quarters(read_picture(content, 30).pixels)


@pytest.mark.parametrize("subifd", [False, True])
def test_a_pyramid_reports_its_full_size(subifd):
    content = in_vips().zoom(4, 4).tiffsave_buffer(tile=True, pyramid=True, subifd=subifd)
    picture = read_picture(content, 60)
    assert (picture.width, picture.height, picture.pixels.shape) == (720, 480, (40, 60, 3))
    assert_quarters(picture.pixels)


def test_a_large_tiff_is_never_held_whole(tmp_path):
    path = tmp_path / "master[1]"
    path.write_bytes(pyvips.Image.black(10_000, 10_000, bands=3).tiffsave_buffer(compression="packbits"))
    script = """if True:
        import pathlib, sys, pyvips
        from indexer.reading.pictures import read_picture
        assert read_picture(pathlib.Path(sys.argv[1])).width == 10_000
        print(pathlib.Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])"""
    assert int(subprocess.check_output([sys.executable, "-c", script, path])) * 1000 < 10_000 * 10_000 * 3 / 2


def test_a_picture_past_the_limit_is_refused_from_its_header():
    content = bytearray(encoded(QUARTERS, "JPEG"))
    struct.pack_into(">HH", content, content.index(b"\xff\xc0") + 5, 60_000, 60_000)
    with pytest.raises(PictureError, match="over the limit of 250 megapixels"):
        read_picture(bytes(content))


NOISE = np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8)
SAMPLES = {kind: encoded(NOISE, kind) for kind in FORMATS}


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("share", [0, 0.002, 0.6])
def test_a_truncated_file_is_refused_in_one_line(kind, share):
    with pytest.raises(PictureError, match=r"\A.+\Z"):
        read_picture(SAMPLES[kind][: int(share * len(SAMPLES[kind]))], 16)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.sampled_from(FORMATS), st.integers(0, 300), st.binary(min_size=1, max_size=1))
def test_a_damaged_header_gives_a_picture_or_a_picture_error(kind, at, byte):
    try:
        pixels = read_picture(SAMPLES[kind][:at] + byte + SAMPLES[kind][at + 1 :], 16).pixels
    except PictureError as error:
        assert "\n" not in str(error)
    else:
        assert pixels.shape[2] == 3


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    for path in (tmp_path / "absent.jpg", tmp_path):
        with pytest.raises(PictureError, match=r"cannot be opened|not a file"):
            read_picture(path)


def test_a_thumbnail_fits_its_size_and_keeps_its_colours():
    pixels = read_picture(jpeg_of(QUARTERS, 90)).pixels
    assert pixels.shape == (60, 90, 3)
    assert_quarters(pixels)


@pytest.mark.parametrize("kind", ["HEIF", "AVIF"])
@pytest.mark.parametrize(
    ("primaries", "curve", "stored", "shown"),
    [
        (1, 13, (200, 60, 50), (200, 60, 50)),
        (12, 13, (234, 51, 35), (255, 0, 0)),  # sRGB's red in Display P3, as CSS Color 4 has it
        (12, 13, (128, 128, 128), (128, 128, 128)),
        (9, 16, (148, 148, 148), (255, 255, 255)),  # reference white lies at 58% of PQ (ITU-R BT.2408)
    ],
)
def test_a_gamut_that_is_named_by_code_is_converted(kind, primaries, curve, stored, shown):
    pillow_heif.register_heif_opener()
    Image.new("RGB", (32, 32), stored).save(file := io.BytesIO(), kind, quality=100, save_nclx_profile=True)
    coded = re.sub(b"(?s)colrnclx....", lambda _: b"colrnclx" + struct.pack(">HH", primaries, curve), file.getvalue())
    assert np.abs(read_picture(coded).pixels[16, 16].astype(int) - shown).max() <= 6
