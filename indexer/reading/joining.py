"""Join catalogue rows to pictures by what the file column says, and report whatever could go two ways.

Each row claims the pictures that fit its cell best: by whole path, else by the longest path ending. A picture goes to
its strongest claim only, so the row for a missing `a/1.jpg` never takes the `b/1.jpg` that has a row of its own.
"""

import os
import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote

from indexer.errors import CatalogueError
from indexer.reading.catalogue import Catalogue
from indexer.reading.headings import is_picture_name


@dataclass(frozen=True)
class Join:
    """Indexes into the pictures and the catalogue's rows. Each row is in exactly one of the three."""

    rows: dict[int, list[int]]  # picture -> its rows
    without_picture: list[int]
    ambiguous: dict[int, list[int]]  # row -> the pictures that it may mean


class Strength(NamedTuple):
    """How well a cell fits a picture; earlier fields count first."""

    whole_path: bool
    parts: int  # how many folders and names match
    nothing_dropped: bool
    same_suffix: bool
    same_spelling: bool


class Claim(NamedTuple):
    strength: Strength
    pictures: list[int]


def join(catalogue: Catalogue, pictures: Sequence[str]) -> Join:
    """Join rows to absolute picture paths, in time linear in both."""
    if "file" not in catalogue.roles:
        raise CatalogueError(f"{catalogue.path} has no column of picture names; add one headed 'file'")
    cells = [_tidy(row.get(catalogue.roles["file"], "")) for row in catalogue.rows]
    endings = _Endings(pictures)
    folder = _tidy(os.path.abspath(catalogue.path.parent))
    claims = {cell: claim for cell in dict.fromkeys(cells) if (claim := endings.claim(cell, folder))}

    strongest: dict[int, Strength] = {}
    claimants: dict[int, set[str]] = {}
    for cell, (strength, candidates) in claims.items():
        if len(candidates) == 1:
            picture = candidates[0]
            if picture not in strongest or strength > strongest[picture]:
                strongest[picture], claimants[picture] = strength, set()
            if strength == strongest[picture]:
                claimants[picture].add(_fold(cell))

    joined = Join({}, [], {})
    for row, cell in enumerate(cells):
        if cell not in claims:
            joined.without_picture.append(row)
            continue
        strength, candidates = claims[cell]
        picture = candidates[0]
        if len(candidates) > 1:
            joined.ambiguous[row] = candidates
        elif strength < strongest[picture]:
            joined.without_picture.append(row)
        elif len(claimants[picture]) > 1 and not strength.whole_path:
            joined.ambiguous[row] = candidates
        else:
            joined.rows.setdefault(picture, []).append(row)
    return joined


class _Endings:
    """Pictures by every ending of their paths, folded and as spelt."""

    def __init__(self, pictures: Sequence[str]) -> None:
        self.paths = [_tidy(path) for path in pictures]
        self.by_ending: dict[str, list[int]] = defaultdict(list)
        for index, path in enumerate(self.paths):
            folded = _fold(path)
            for ending in (*_endings(folded), *_endings(_stem(folded))):
                self.by_ending[ending].append(index)

    def claim(self, cell: str, folder: str) -> Claim | None:
        if not cell:
            return None
        whole = posixpath.normpath(posixpath.join(folder, cell))
        for ending in (whole, *_endings(cell)):
            if found := self.by_ending.get(_fold(ending)):
                exact = [i for i in found if self.paths[i].endswith(ending) or _stem(self.paths[i]).endswith(ending)]
                strength = Strength(ending is whole, ending.count("/"), ending in (whole, cell), True, bool(exact))
                return Claim(strength, exact or found)
        return None


def _tidy(path: str) -> str:
    if path.startswith("file://"):
        path = unquote(path.removeprefix("file://"))
    return posixpath.normpath(path.replace("\\", "/")) if path else ""


def _fold(path: str) -> str:
    return unicodedata.normalize("NFD", path).casefold()


def _stem(path: str) -> str:
    return path.rpartition(".")[0] if is_picture_name(path) else path


def _endings(path: str) -> Iterator[str]:
    """The path, then what follows each of its slashes."""
    while path:
        yield path
        path = path.partition("/")[2]
