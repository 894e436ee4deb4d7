"""Join catalogue rows to pictures by what the file column says, and report whatever could go two ways.

Each row claims the pictures that fit its cell best: by whole path, else by the longest path ending. A picture goes to
its strongest claim only, so the row for a missing `a/1.jpg` never takes the `b/1.jpg` that has a row of its own.
"""

import os
import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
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
    ambiguous: dict[int, list[int]]  # row -> the pictures that it may mean; rows may share a list
    views: dict[int, int] = field(default_factory=dict)  # a further view of an object -> its main view


class Strength(NamedTuple):
    """How well a cell fits a picture; earlier fields count first."""

    parts: int  # how many folders and names match
    same_suffix: bool
    nothing_dropped: bool  # the cell names no folder or suffix that the picture lacks


class Claim(NamedTuple):
    """The path ending that a cell shares with one or more pictures, and how much that says."""

    ending: str
    strength: Strength


def join(catalogue: Catalogue, pictures: Sequence[str]) -> Join:
    """Join rows to absolute picture paths, in time linear in both."""
    if "file" not in catalogue.roles:
        raise CatalogueError(f"{catalogue.path} has no column of picture names; add one headed 'file'")
    cells = [_tidy(row.get(catalogue.roles["file"], "")) for row in catalogue.rows]
    folder = _tidy(os.path.abspath(catalogue.path.parent))
    finder = _Finder([_tidy(path) for path in pictures])
    claims = {cell: finder.best_claim(cell, folder) for cell in cells if cell}

    strongest: dict[int, Strength] = {}
    claimants: dict[tuple[int, Strength], set[str]] = defaultdict(set)
    for cell, claim in claims.items():
        if claim and len(found := finder.pictures_of(claim)) == 1:
            strongest[found[0]] = max(claim.strength, strongest.get(found[0], claim.strength))
            if not claim.strength.nothing_dropped:
                claimants[found[0], claim.strength].add(_fold(cell))

    @cache
    def is_outbid(claim: Claim) -> bool:
        return all(strongest.get(picture, claim.strength) > claim.strength for picture in finder.pictures_of(claim))

    joined = Join({}, [], {})
    for row, cell in enumerate(cells):
        claim = claims.get(cell)
        if claim is None or is_outbid(claim):
            joined.without_picture.append(row)
        elif len(found := finder.pictures_of(claim)) > 1 or len(claimants.get((found[0], claim.strength), ())) > 1:
            joined.ambiguous[row] = found
        else:
            joined.rows.setdefault(found[0], []).append(row)
    return joined


class _Finder:
    """Pictures by the last few parts of their paths. An index is built only for the lengths that cells ask about."""

    def __init__(self, paths: list[str]) -> None:
        self._deepest = max((path.count("/") + 1 for path in paths), default=0)
        self._spelt = {True: paths, False: [_stem(path) for path in paths]}
        self._indexes: dict[tuple[int, bool, Callable[[str], str]], dict[str, list[int]]] = {}

    def best_claim(self, cell: str, folder: str) -> Claim | None:
        """Try the path from the catalogue's folder, then ever shorter endings; each with its suffix, then without."""
        whole = posixpath.normpath(posixpath.join(folder, cell))
        parts = cell.split("/")
        for dropped, ending in enumerate((whole, *("/".join(parts[start:]) for start in range(len(parts)))), -1):
            if ending.count("/") >= self._deepest:
                continue
            for same_suffix, spelt in ((True, ending), (False, _stem(ending))):
                claim = Claim(spelt, Strength(spelt.count("/") + 1, same_suffix, dropped <= 0 and spelt == ending))
                if _fold(spelt) in self._index(claim.strength, _fold):
                    return claim
        return None

    def pictures_of(self, claim: Claim) -> list[int]:
        """The pictures with the claim's ending. Letter case, then Unicode form, only settle ties."""
        found = self._index(claim.strength, _fold)[_fold(claim.ending)]
        for spelling in (_decompose, str):
            if len(found) > 1:
                found = self._index(claim.strength, spelling).get(spelling(claim.ending)) or found
        return found

    def _index(self, strength: Strength, spelling: Callable[[str], str]) -> dict[str, list[int]]:
        key = strength.parts, strength.same_suffix, spelling
        if key not in self._indexes:
            index = self._indexes[key] = {}
            for picture, path in enumerate(self._spelt[strength.same_suffix]):
                ending = "/".join(path.split("/")[-strength.parts :])
                index.setdefault(spelling(ending), []).append(picture)
        return self._indexes[key]


def _tidy(path: str) -> str:
    if path.startswith("file://"):
        path = unquote(path.removeprefix("file://"))
    return posixpath.normpath(path.replace("\\", "/")) if path else ""


def _decompose(path: str) -> str:
    return unicodedata.normalize("NFD", path)


def _fold(path: str) -> str:
    return unicodedata.normalize("NFKD", path).casefold()


def _stem(path: str) -> str:
    return path.rpartition(".")[0] if is_picture_name(path) else path
