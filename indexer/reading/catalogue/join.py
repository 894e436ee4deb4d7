"""Join catalogue rows to pictures by file, then by inventory number, and report whatever could go two ways.

Each row claims the pictures that fit its cell best: by whole path, else by the longest path ending. A picture goes to
its strongest claim only, so the row for a missing `a/1.jpg` never takes the `b/1.jpg` that has a row of its own.
"""

import os
import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from posixpath import dirname
from typing import NamedTuple
from urllib.parse import unquote

from indexer.errors import CatalogueError
from indexer.reading.catalogue.columns import Catalogue
from indexer.reading.catalogue.headings import is_picture_name, path_in_address
from indexer.reading.catalogue.inventory import Numbers, Parts, parts_of, spelling_of, view_order

ByRow = dict[int, list[int]]  # row -> pictures
_BETWEEN_FILES = re.compile("[|;\n]")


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
    if not catalogue.roles.keys() & {"file", "inventory"}:
        raise CatalogueError(
            f"{catalogue.path} has no column of picture names or inventory numbers; head one 'file' or 'inventory'"
        )
    paths = [_tidy(path) for path in pictures]
    found, doubted = _by_file(catalogue, paths)
    views: dict[int, int] = {}
    for listed in found.values():
        if len(listed) > 1:
            listed.sort(key=lambda picture: view_order(parts_of(_name(paths[picture]))[-1:])[:2])
            views |= dict.fromkeys(listed[1:], listed[0])
    if "inventory" in catalogue.roles:
        views |= _add_by_number(catalogue, paths, found, doubted)
    joined = Join({}, [], {})
    for row in range(len(catalogue.rows)):
        if row in found:
            for picture in found[row]:
                joined.rows.setdefault(picture, []).append(row)
        elif row in doubted:
            joined.ambiguous[row] = doubted[row]
        else:
            joined.without_picture.append(row)
    # A picture that is the main one of any row is no further view.
    mains = {*views.values(), *(listed[0] for listed in found.values() if len(listed) == 1)}
    joined.views.update({view: main for view, main in views.items() if view not in mains})
    return joined


def _by_file(catalogue: Catalogue, paths: list[str]) -> tuple[ByRow, ByRow]:
    """The pictures that each row names, and those that it may mean."""
    column = catalogue.roles.get("file", "")
    listed = [_files_in(row.get(column, "")) for row in catalogue.rows]
    cells = [(row, _tidy(name)) for row, names in enumerate(listed) for name in names]
    distinct = {cell for _, cell in cells if cell}
    sole = _sole_namesakes(distinct, paths)
    folder = _tidy(os.path.abspath(catalogue.path.parent))
    finder = _Finder({picture: paths[picture] for picture in sorted({*range(len(paths))} - {*sole.values()})})
    claims = {cell: finder.best_claim(cell, folder) for cell in distinct - sole.keys()}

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

    named: ByRow = {}
    doubted: ByRow = {}
    for row, cell in cells:
        if cell in sole:
            picture = sole[cell]
        elif (claim := claims.get(cell)) is None or is_outbid(claim):
            continue
        else:
            picture = (found := finder.pictures_of(claim))[0]
            if len(found) > 1 or len(claimants.get((picture, claim.strength), ())) > 1:
                doubted[row] = found
                continue
        if picture not in named.setdefault(row, []):
            named[row].append(picture)
    return named, doubted


def _sole_namesakes(cells: Iterable[str], paths: list[str]) -> dict[str, int]:
    """The picture of each cell, where no other cell or picture has their bare name. These need no weighing."""
    pictures: dict[str, int | None] = {}
    for picture, path in enumerate(paths):
        name = _fold(_name(path))
        pictures[name] = None if name in pictures else picture
    claimants: dict[int, str | None] = {}
    for cell in cells:
        if (namesake := pictures.get(_fold(_name(cell)))) is not None:
            claimants[namesake] = None if namesake in claimants else cell
    return {cell: picture for picture, cell in claimants.items() if cell}


def _files_in(cell: str) -> list[str]:
    """A cell may list several views of its object."""
    if _BETWEEN_FILES.search(cell):
        names = [path_in_address(name.strip()) or name.strip() for name in _BETWEEN_FILES.split(cell) if name.strip()]
        if all(map(is_picture_name, names)):
            return names
    return [path_in_address(cell) or cell]


def _add_by_number(catalogue: Catalogue, paths: list[str], found: ByRow, doubted: ByRow) -> dict[int, int]:
    """Give the pictures that no row names to the rows whose number they bear, and return the further views."""
    rows_of: dict[str, list[int]] = defaultdict(list)
    for row, cells in enumerate(catalogue.rows):
        if number := cells.get(catalogue.roles["inventory"]):
            rows_of[spelling_of(number)].append(row)
    numbers = Numbers(rows_of)
    taken = {picture for listed in found.values() for picture in listed}
    certain: dict[str, dict[int, Parts]] = defaultdict(dict)
    possible: dict[str, list[int]] = defaultdict(list)
    for picture, path in enumerate(paths):
        if picture not in taken and (reading := numbers.read(_name(path))):
            for number in reading.numbers:
                possible[number].append(picture)
                if reading.is_certain:
                    certain[number][picture] = reading.view
    views: dict[int, int] = {}
    for number, pictures in possible.items():
        rows, seen = rows_of[number], certain[number]
        named = found.get(rows[0], [])
        if named:  # the row has said where its pictures are
            seen = {one: view for one, view in seen.items() if dirname(paths[one]) == dirname(paths[named[0]])}
        places = {(view, dirname(paths[picture])) for picture, view in seen.items()}
        is_in_two_folders = len(places) > len(set(seen.values()))
        if not seen or is_in_two_folders or not _are_one_object(catalogue, rows) or (rows[0] in doubted and not named):
            doubted.update({row: pictures for row in rows if row not in doubted})
            continue
        ordered = named + sorted(seen, key=lambda picture: (view_order(seen[picture]), paths[picture]))
        found.update(dict.fromkeys(rows, ordered))
        views |= dict.fromkeys(ordered[max(len(named), 1) :], ordered[0])
    return views


def _are_one_object(catalogue: Catalogue, rows: list[int]) -> bool:
    """Rows may repeat a number, as with a row for each subject, but not with another file or title."""
    files = {catalogue.rows[row].get(catalogue.roles.get("file", "")) for row in rows}
    titles = {catalogue.rows[row].get(catalogue.roles.get("title", "")) for row in rows} - {None}
    return len(files) == 1 and len(titles) <= 1


class _Finder:
    """Pictures by the last few parts of their paths. An index is built only for the lengths that cells ask about."""

    def __init__(self, paths: dict[int, str]) -> None:
        self._deepest = max((path.count("/") + 1 for path in paths.values()), default=0)
        self._spelt = {True: paths, False: {picture: _stem(path) for picture, path in paths.items()}}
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
            for picture, path in self._spelt[strength.same_suffix].items():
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


def _name(path: str) -> str:
    return _stem(path.rpartition("/")[2])
