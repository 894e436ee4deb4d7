"""The model folder: where it is, what it holds, and how it is filled.

Files are converted in a scratch folder and then renamed into place, so one that is there is whole.
"""

import os
import shutil
from enum import StrEnum
from pathlib import Path

from indexer.errors import PrintroomError
from indexer.progress import Progress, quietly

REMEDY = "Name a folder that holds the models with --model-folder, or do without them with --no-models."


class Converted(StrEnum):
    """The files that `prepare` leaves. A change in how one is made needs a new number in its name."""

    SUBJECT = "siglip2-pictures-1.onnx"
    SUBJECT_WEIGHTS = "siglip2-pictures-1.weights"
    TEXT = "siglip2-texts-1.onnx"
    TEXT_WEIGHTS = "siglip2-texts-1.weights"
    TOKENS = "siglip2-tokens-1.npy"
    TOKENISER = "siglip2-tokeniser-1.model"
    STRUCTURE = "dinov2-1.onnx"
    STRUCTURE_WEIGHTS = "dinov2-1.weights"
    POSITIONS = "dinov2-positions-1.onnx"
    POSITIONS_WEIGHTS = "dinov2-positions-1.weights"
    PROBE = "overflow-probe-1.onnx"


def model_folder(folder: Path | None) -> Path:
    """The folder given, else $PRINTROOM_MODELS, else one in the user's cache."""
    if named := folder or os.environ.get("PRINTROOM_MODELS"):
        return Path(named).expanduser().absolute()
    from platformdirs import user_cache_path

    return user_cache_path("printroom", appauthor=False) / "models"


def is_prepared(folder: Path | None = None) -> bool:
    """Whether every converted file is there."""
    folder = model_folder(folder)
    return all(os.path.isfile(folder / name) for name in Converted)


def prepare(folder: Path | None = None, progress: Progress = quietly) -> None:
    """Make sure that the converted models exist, downloading only the originals that the folder lacks."""
    folder = model_folder(folder)
    if is_prepared(folder):
        return
    from filelock import FileLock, Timeout

    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / ".lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            progress("Waiting for another process to prepare the models", 0, 0)
            lock.acquire()
        try:
            if not is_prepared(folder):
                _fill(folder, progress)
        finally:
            lock.release()
    except OSError as error:
        raise PrintroomError(f"Cannot prepare the models in {folder}: {error.strerror or error}. {REMEDY}") from error


def _fill(folder: Path, progress: Progress) -> None:
    from indexer.features.networks.conversion import convert
    from indexer.features.networks.originals import gather

    scratch = folder / ".preparing"
    originals = gather(folder, scratch, progress)
    convert(originals, scratch, progress)
    for name in Converted:
        with (scratch / name).open("r+b") as file:
            os.fsync(file.fileno())
        (scratch / name).replace(folder / name)
    shutil.rmtree(scratch)
