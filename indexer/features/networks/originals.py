"""The publishers' files, pinned by revision and checksum: found in the model folder, or else downloaded."""

import hashlib
import logging
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from indexer.errors import PrintroomError
from indexer.features.networks.sessions import REMEDY
from indexer.progress import Progress

TOO_MANY_REQUESTS = 429


class Original(NamedTuple):
    repository: str
    revision: str
    name: str
    size: int
    sha256: str

    def within(self, folder: Path) -> Path:
        """Where a clone of the repository, made in `folder`, has this file."""
        return folder / self.repository.partition("/")[2] / self.name


def gather(originals: list[Original], folder: Path, downloads: Path, progress: Progress) -> dict[Original, Path]:
    """A checked copy of every original: the user's own in `folder` if there is one, else one in `downloads`."""
    paths = {original: original.within(folder) for original in originals if original.within(folder).exists()}
    for original, path in paths.items():
        if not _is_intact(original, path):
            raise PrintroomError(
                f"{path} is not the file of {original.repository} at revision {original.revision}. "
                "Copy it again, or delete it to have it downloaded."
            )
    missing = [original for original in originals if original not in paths]
    total, done = sum(original.size for original in missing), 0
    size = f"{total / 1e9:.1f} GB" if total > 1e9 else f"{total / 1e6:.0f} MB"

    def report(received: int) -> None:
        progress(f"Downloading the models ({size}, once)", min(done + received, total), total)

    for original in missing:
        report(0)
        path = paths[original] = original.within(downloads)
        if not path.exists():
            _download(original, path.parent, report)
        report(original.size)
        if not _is_intact(original, path):
            path.unlink()
            raise PrintroomError(f"{original.name} of {original.repository} arrived damaged: try again. {REMEDY}")
        done += original.size
    return paths


def _is_intact(original: Original, path: Path) -> bool:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == original.sha256


def _download(original: Original, destination: Path, report: Callable[[int], None]) -> None:
    from httpx2 import HTTPError
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.errors import HfHubHTTPError
    from tqdm import tqdm

    class Reporter(tqdm):  # type: ignore[misc]
        """A progress bar that draws nothing. Some transfers count on two bars at once: the furthest speaks."""

        furthest = 0

        def __init__(self, *, total: int | None = None, initial: int = 0, **_: Any) -> None:
            super().__init__(total=total, initial=initial, disable=True)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            Reporter.furthest = max(Reporter.furthest, int(self.n))
            report(Reporter.furthest)

    shutil.rmtree(destination / ".cache", ignore_errors=True)  # a killed download's part file is never resumed
    # The client logs its retries and advice straight to the terminal.
    logger = logging.getLogger("huggingface_hub")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        # Asked once first: on a machine that is offline, the download itself retries for half a minute.
        try:
            get_hf_file_metadata(hf_hub_url(original.repository, original.name, revision=original.revision))
        except HfHubHTTPError as error:
            if error.response.status_code != TOO_MANY_REQUESTS:  # which the download waits out
                raise
        hf_hub_download(
            original.repository, original.name, revision=original.revision, local_dir=destination, tqdm_class=Reporter
        )
    except (OSError, RuntimeError, ValueError, HTTPError) as error:  # Xet transfers and proxy settings fail so too
        cause = str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".")
        if str(TOO_MANY_REQUESTS) in cause.split() or f"'{TOO_MANY_REQUESTS} " in cause:
            cause = "it limits the requests from your address. Try again in some minutes, or set HF_TOKEN"
        raise PrintroomError(
            f"Cannot download {original.repository} from {constants.ENDPOINT}: {cause}. {REMEDY}"
        ) from error
    finally:
        logger.setLevel(level)
