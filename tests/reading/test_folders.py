import os

from indexer.reading.pictures.folders import find_pictures


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"12345")


def test_pictures_are_listed_with_size_and_time_and_litter_is_ignored(tmp_path):
    pictures = ["a.JPG", "北斎/b.tiff"]
    make(
        tmp_path,
        *pictures,
        "._a.JPG",
        ".cache/c.png",
        "a.JPG.xmp",
        "Thumbs.db",
        "@eaDir/d.jpg",
        "__MACOSX/e.jpg",
        "png",
    )
    listing = find_pictures(tmp_path)
    assert listing.files == {str(tmp_path / name): (5, (tmp_path / name).stat().st_mtime_ns) for name in pictures}
    assert not listing.skipped


def test_links_are_followed_loops_end_and_real_folders_come_first(tmp_path):
    make(tmp_path, "in/z/real/a.jpg", "out/b.jpg")
    for link, target in {"in/alias": "in/z/real", "in/z/up": "in", "in/more": "out", "in/c.jpg": "out/b.jpg"}.items():
        (tmp_path / link).symlink_to(tmp_path / target)
    expected = {str(tmp_path / "in" / name) for name in ("z/real/a.jpg", "more/b.jpg", "c.jpg")}
    assert set(find_pictures(tmp_path / "in").files) == expected


def test_what_is_passed_over_is_given_a_reason(tmp_path):
    make(tmp_path, "raw.CR2")
    (tmp_path / "drive").symlink_to(tmp_path / "unplugged")
    (tmp_path / "self.jpg").symlink_to(tmp_path / "self.jpg")
    os.mkfifo(tmp_path / "pipe.jpg")
    listing = find_pictures(tmp_path)
    assert not listing.files
    reasons = {"raw.CR2": "CR2", "drive": "broken link", "self.jpg": "broken link", "pipe.jpg": "not an ordinary"}
    assert all(reason in listing.skipped[str(tmp_path / name)] for name, reason in reasons.items())


def test_a_name_that_is_not_unicode_is_reported_in_printable_form(tmp_path):
    make(tmp_path, os.fsdecode(b"D\xfcrer.jpg"))
    assert "Unicode" in find_pictures(tmp_path).skipped[f"{tmp_path}/D\\xfcrer.jpg"]


def test_a_file_named_directly_is_listed_whatever_its_suffix(tmp_path):
    make(tmp_path, ".scan.dat")
    assert list(find_pictures(tmp_path / ".scan.dat").files) == [str(tmp_path / ".scan.dat")]
    assert list(find_pictures(tmp_path / "absent").skipped) == [str(tmp_path / "absent")]


def test_names_in_any_script_and_unicode_form_are_listed_as_they_are_stored(tmp_path):
    make(tmp_path, "D\u00fcrer 1.jpg", "Du\u0308rer 2.jpg", "مخطوطة.png", "Ρόδος/🎨 [1].tif")
    assert set(find_pictures(tmp_path).files) == {str(path) for path in tmp_path.rglob("*.*")}
