"""Figures for publication."""

from pathlib import Path

from indexer.errors import PrintroomError
from indexer.reading.pictures.parts import file_of
from indexer.store import Snapshot

FORMATS = (".png", ".pdf", ".svg", ".tif", ".tiff")
DOTS_PER_INCH = 300


def check_target(snapshot: Snapshot, path: Path, *others: object) -> None:
    """A figure never replaces an indexed picture, nor one of the `others`."""
    if path.suffix.lower() not in FORMATS:
        raise PrintroomError(f"{path}: a figure's name ends in one of {', '.join(FORMATS)}.")
    if path.exists():
        pictures = {*map(file_of, [*snapshot.records.files(), *(record.path for record in snapshot.records.all())])}
        if str(path.resolve()) in pictures | {str(one.resolve()) for one in others if isinstance(one, Path)}:
            raise PrintroomError(f"{path}: is one of your pictures. Give the figure another name.")
