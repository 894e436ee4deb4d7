"""The study's folder. Only what an earlier study wrote there is ever replaced."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from indexer.errors import PrintroomError
from mappings.text import fold
from printroom.tables import csv_lines
from search.query import PathLike

REPORT = "report.html"
SIGNATURE = '<meta name="generator" content="printroom study">'
TABLES = (
    "groups",
    "distributions",
    "hue-luma",
    "qualities",
    "differences",
    "accuracy",
    "confusion",
    "rules",
    "tiles",
    "tile-contrasts",
    "map",
)
_HEAD_BYTES = 400
_MAX_NAME_LENGTH = 60


def folder_for(output: PathLike | None, by: str) -> Path:
    """The folder to write in, if it is new, empty or an earlier study."""
    default = "study-" + re.sub(r"\W+", "-", fold(by))[:_MAX_NAME_LENGTH]
    folder = Path(default if output is None else output).expanduser().resolve()
    if (folder.is_file() or any(folder.glob("[!.]*"))) and not _is_study(folder):
        raise PrintroomError(f"{folder}: is there already, and is not a study. Name a new or empty folder.")
    return folder


def _is_study(folder: Path) -> bool:
    if not (folder / REPORT).is_file():
        return False
    with (folder / REPORT).open("rb") as report:
        return SIGNATURE.encode() in report.read(_HEAD_BYTES)


def write_files(folder: Path, page: str, tables: Mapping[str, Iterable[Sequence[object]]]) -> dict[str, Path]:
    """Write everything before replacing anything, and leave no table of an earlier study. Returns the tables."""
    paths = {name: folder / f"{name}.csv" for name in TABLES}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".", dir=folder) as draft:
            Path(draft, REPORT).write_text(page, "utf-8")
            for name, rows in tables.items():
                with Path(draft, paths[name].name).open("w", encoding="utf-8-sig", newline="") as table:
                    table.writelines(csv_lines(rows))
            Path(draft, REPORT).replace(folder / REPORT)
            for name, path in paths.items():
                if name in tables:
                    Path(draft, path.name).replace(path)
                else:
                    path.unlink(missing_ok=True)
    except OSError as error:
        raise PrintroomError(f"{folder}: cannot be written ({error.strerror}). Name another folder.") from error
    return {name: paths[name] for name in tables}
