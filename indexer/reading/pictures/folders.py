"""List the pictures under a folder without opening any: one `stat` each is all that an unchanged re-index costs."""

import os
import stat
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

PICTURE_SUFFIXES = frozenset(
    "jpg jpeg jpe jfif png tif tiff ptif ptiff jp2 j2k j2c jpf jpx webp avif heic heif hif gif bmp".split()  # noqa: SIM905
)
UNREAD_SUFFIXES = frozenset(
    "3fr arw cr2 cr3 crw djvu dng eip eps exr fff iiq jxl jxr nef nrw orf pbm pcd pct pcx pef pgm pict pnm ppm psb "  # noqa: SIM905
    "psd raf raw rw2 sid srw svg tga x3f xcf".split()
)
# Folders in which operating systems, file servers and Capture One keep thumbnails and deleted files.
LITTER_FOLDERS = frozenset(
    {
        "__macosx",
        "@eadir",
        "@recycle",
        "#recycle",
        "#snapshot",
        "$recycle.bin",
        "system volume information",
        "lost+found",
    }
)


@dataclass(frozen=True)
class Listing:
    """Pictures by absolute path, with (size, mtime_ns), and what was passed over, with the reason."""

    files: dict[str, tuple[int, int]] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    sidecars: dict[str, tuple[str, int, int]] = field(default_factory=dict)  # by picture: its XMP file, size and time


def suffix_of(name: str) -> str:
    """A name's suffix in lower case, without the dot; empty if it has none."""
    _, dot, suffix = name.rpartition(".")
    return suffix.lower() if dot else ""


def find_pictures(source: Path) -> Listing:
    """List an absolute folder, or a single file whatever its suffix. Each folder is entered once, however linked."""
    listing = Listing()
    if not os.path.isdir(source):
        _add_file(str(source), listing)
        _add_sidecar(
            str(source), lambda name: source.with_name(name) if source.with_name(name).exists() else None, listing
        )
        return listing
    entered: set[tuple[int, int] | str] = set()
    folders = deque([str(source)])
    while folders:
        folder = folders.popleft()
        try:
            status = os.stat(folder)
            # Some network drives number every folder 0.
            identity = (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(folder)
            if identity not in entered:
                entered.add(identity)
                _scan(folder, listing, folders)
        except OSError as error:
            _skip(folder, f"the folder cannot be read ({error.strerror})", listing)
    return listing


def _scan(folder: str, listing: Listing, folders: deque[str]) -> None:
    with os.scandir(folder) as entries:
        visible = {entry.name: entry for entry in entries if entry.name[0] != "."}
    sidecars = {name.lower(): entry for name, entry in visible.items() if suffix_of(name) == "xmp"}
    for name in sorted(visible):
        entry = visible[name]
        is_link = entry.is_symlink()
        if os.path.isdir(entry) if is_link else entry.is_dir():
            if name.lower() not in LITTER_FOLDERS:
                # Links wait until last, so that a picture is listed under its real folder if it can be.
                (folders.append if is_link else folders.appendleft)(entry.path)
        elif (
            (suffix := suffix_of(name)) in PICTURE_SUFFIXES
            or suffix == "pdf"
            or (is_link and not os.path.exists(entry))
        ):
            _add_file(entry.path, listing)
            if sidecars:
                _add_sidecar(entry.path, lambda name: sidecars.get(name.lower()), listing)
        elif suffix in UNREAD_SUFFIXES:
            _skip(entry.path, f"{suffix.upper()} files are not read; export it as TIFF or JPEG", listing)


def _add_file(path: str, listing: Listing) -> None:
    try:
        status = os.stat(path)
        path.encode()
    except UnicodeEncodeError:
        _skip(path, "the name is not valid Unicode; rename it", listing)
    except OSError as error:
        _skip(path, f"{'broken link' if os.path.islink(path) else 'cannot be read'} ({error.strerror})", listing)
    else:
        if stat.S_ISREG(status.st_mode):
            listing.files[path] = (status.st_size, status.st_mtime_ns)
        else:
            _skip(path, "not an ordinary file", listing)


def _add_sidecar(picture: str, beside: Callable[[str], os.PathLike[str] | None], listing: Listing) -> None:
    """darktable and digiKam write a.jpg.xmp, and Adobe's programs a.xmp."""
    name = os.path.basename(picture)
    if picture in listing.files and (found := beside(f"{name}.xmp") or beside(f"{name.rpartition('.')[0]}.xmp")):
        with suppress(OSError):
            if stat.S_ISREG((status := os.stat(found)).st_mode):
                listing.sidecars[picture] = (os.fspath(found), status.st_size, status.st_mtime_ns)


def _skip(path: str, reason: str, listing: Listing) -> None:
    """Stray bytes in a name are escaped, so that it can be printed and stored."""
    listing.skipped[os.fsencode(path).decode(errors="backslashreplace")] = reason
