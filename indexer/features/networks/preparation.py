"""Filling the model folder. Files are converted in a scratch folder and then renamed, so one that is there is whole."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from indexer.errors import PrintroomError
from indexer.features.networks.network import Network
from indexer.features.networks.originals import gather
from indexer.features.networks.sessions import REMEDY, model_folder
from indexer.progress import Progress, no_progress


def unprepared(networks: Sequence[Network], folder: Path) -> list[Network]:
    return [one for one in networks if not all(os.path.isfile(folder / name) for name in one.files)]


def prepare(networks: Sequence[Network], folder: Path | None = None, progress: Progress = no_progress) -> None:
    """Make sure that the converted models exist, downloading only the originals that the folder lacks."""
    folder = model_folder(folder)
    if not unprepared(networks, folder):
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
            if lacking := unprepared(networks, folder):
                _fill(lacking, folder, progress)
        finally:
            lock.release()
    except OSError as error:
        raise PrintroomError(f"Cannot prepare the models in {folder}: {error.strerror or error}. {REMEDY}") from error


def _fill(networks: list[Network], folder: Path, progress: Progress) -> None:
    from indexer.features.networks.conversion import convert

    scratch = folder / ".preparing"
    originals = gather([one for network in networks for one in network.originals], folder, scratch, progress)
    convert(networks, originals, scratch, progress)
    for name in [name for network in networks for name in network.files]:
        with (scratch / name).open("r+b") as file:
            os.fsync(file.fileno())
        (scratch / name).replace(folder / name)
    shutil.rmtree(scratch)
