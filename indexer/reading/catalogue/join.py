"""Join catalogue rows to pictures by file, then by inventory number, and report whatever could go two ways.

Each row claims the pictures that fit its cell best: by whole path, else by the longest path ending. A picture goes to
its strongest claim only, so the row for a missing `a/1.jpg` never takes the `b/1.jpg` that has a row of its own. A row
that names another folder than its picture's joins only where that folder seems to be of another machine.
"""

import os
import posixpath
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import takewhile
from operator import eq
from posixpath import dirname
from typing import NamedTuple
from urllib.parse import unquote

from indexer.errors import CatalogueError
from indexer.reading.catalogue.columns import Catalogue
from indexer.reading.catalogue.headings import download_name, files_in, is_picture_name, path_in_address
from indexer.reading.catalogue.inventory import SIDES, Numbers, Parts, parts_of, spelling_of, view_order

ByRow = dict[int, list[int]]  # row -> pictures
_COUNTER = re.compile(
    r"(?:img|dsc|scan|page|p|f|image)?[-_ ]?\d{1,4}[-_ ]?(?:[rv]|recto|verso)?|recto|verso|front|back"
)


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


def with_file_column(catalogue: Catalogue, pictures: Sequence[str]) -> Catalogue:
    """A column whose values are the pictures' names is the file column, where the known columns join far fewer."""
    names = {_fold(_name(_tidy(path))) for path in pictures}

    def share(column: str) -> float:
        cells = [row[column] for row in catalogue.rows if column in row]
        found = {_fold(_name(cell)) for cell in cells} & names
        return len(found) / max(min(len(names), len(catalogue.rows)), 1) * (2 * len(set(cells)) > len(cells))

    known = [catalogue.roles[role] for role in ("file", "inventory") if role in catalogue.roles]
    if catalogue.file_is_chosen or any(share(column) > 0.5 for column in known):
        return catalogue
    shares = {column: found for column in catalogue.columns if (found := share(column)) > 0.5}
    if not shares or (known and 2 * len(join(catalogue, pictures).rows) >= min(len(names), len(catalogue.rows))):
        return catalogue
    best, *rivals = (column for column, found in shares.items() if found >= 0.9 * max(shares.values()))
    for rival in rivals:
        if any(row[best] != row[rival] for row in catalogue.rows if best in row and rival in row):
            raise CatalogueError(
                f"{catalogue.path}: both {best!r} and {rival!r} could name the pictures; choose with --column file=…"
            )
    notes = [*catalogue.notes, f"the column {best!r} names the pictures"]
    return replace(catalogue, roles=catalogue.roles | {"file": best}, notes=notes)


def _by_file(catalogue: Catalogue, paths: list[str]) -> tuple[ByRow, ByRow]:
    """The pictures that each row names, and those that it may mean."""
    cells, addresses = _cells(catalogue, paths)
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

    pairs: list[tuple[int, str, int]] = []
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
        pairs.append((row, cell, picture))

    local = [(cell, paths[picture]) for _, cell, picture in pairs if "/" in cell and cell not in addresses]
    astray = {cell: path for cell, path in local if _parting(cell, path, folder)}
    folders_count = len(astray) < len(local)  # some rows name the very folders that the pictures are in
    refused = {cell for cell, path in astray.items() if folders_count or _is_another_file(cell, path, folder)}
    named: ByRow = {}
    for row, cell, picture in pairs:
        if cell in refused:
            doubted[row] = [picture]
        elif picture not in named.setdefault(row, []):
            named[row].append(picture)
    return named, doubted


def _cells(catalogue: Catalogue, paths: list[str]) -> tuple[list[tuple[int, str]], set[str]]:
    """Each row with each path that it names, and the paths that come from addresses."""
    fetched = {path.rpartition("/")[2] for path in paths} if catalogue.addresses else set()
    listed = [
        [name for name in map(download_name, catalogue.addresses_in(row)) if name in fetched] for row in catalogue.rows
    ]
    cells = [
        (at, name) for at, row in enumerate(catalogue.rows) for name in listed[at] or catalogue.pictures_named(row)
    ]
    further = [
        (at, name)
        for column in catalogue.further_files
        for at, row in enumerate(catalogue.rows)
        for name in files_in(row.get(column, ""))
        if not listed[at]
    ]
    # What several rows name is another's picture, or a stand-in.
    uses = Counter(name for _, name in cells + further) if further else Counter()
    cells += [(row, name) for row, name in further if uses[name] == 1]
    remote = {name: _tidy(path) for _, name in cells if (path := path_in_address(name))}
    return [(row, remote.get(name) or _tidy(name)) for row, name in cells], set(remote.values())


def _parting(cell: str, path: str, folder: str) -> tuple[list[str], list[str]] | None:
    """The folders of each, from the innermost that they differ in outwards. None if the cell's folders all fit."""
    if _fold(dirname(posixpath.normpath(posixpath.join(folder, cell)))) == _fold(dirname(path)):
        return None
    named, real = ([part for part in _fold(dirname(one)).split("/")[::-1] if part.strip(".")] for one in (cell, path))
    shared = len(list(takewhile(bool, map(eq, named, real, strict=False))))
    return (named[shared:], real[shared:]) if shared < len(named) else None


def _is_another_file(cell: str, path: str, folder: str) -> bool:
    """Whether the folder that the cell names is here too, or is a sibling of the picture's, as box1 is of box2."""
    whole = posixpath.normpath(posixpath.join(folder, cell))
    if os.path.exists(whole):
        return not (os.path.exists(path) and os.path.samefile(whole, path))
    named, real = _parting(cell, path, folder) or ([], [])
    if named and real and re.sub(r"\d+", "", named[0]) == re.sub(r"\d+", "", real[0]):
        return True
    is_beside = len(named) > 1 and named[1:2] == real[1:2]
    in_other_folder = _fold(dirname(cell)).rpartition("/")[2] != _fold(dirname(path)).rpartition("/")[2]
    is_foreign = bool(re.match(r"[A-Za-z]:|//", cell))
    return in_other_folder and (is_beside or (not is_foreign and bool(_COUNTER.fullmatch(_fold(_name(cell))))))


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


def _add_by_number(catalogue: Catalogue, paths: list[str], found: ByRow, doubted: ByRow) -> dict[int, int]:
    """Give the pictures that no row names to the rows whose number they bear, and return the further views."""
    rows_of: dict[str, list[int]] = defaultdict(list)
    for row, cells in enumerate(catalogue.rows):
        if number := cells.get(catalogue.roles["inventory"]):
            rows_of[spelling_of(number)].append(row)
    for number in [number for number, rows in rows_of.items() if len(rows) > 1]:
        sides = [_side_of(catalogue.rows[row]) for row in rows_of[number]]
        if "verso" in sides and len(set(sides)) > 1:  # one number, and a row for each side
            for row, side in zip(rows_of.pop(number), sides, strict=True):
                rows_of[f"{number} verso" if side == "verso" else number].append(row)
    numbers = Numbers(rows_of)
    taken = {picture for listed in found.values() for picture in listed}
    wanted = {picture for listed in {id(one): one for one in doubted.values()}.values() for picture in listed}
    certain: dict[str, dict[int, Parts]] = defaultdict(dict)
    possible: dict[str, list[int]] = defaultdict(list)
    for picture, path in enumerate(paths):
        if picture not in taken and (reading := numbers.read(dirname(path).rpartition("/")[2], _name(path))):
            if reading.view and picture in wanted:  # it may have a row of its own
                continue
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


def _side_of(row: dict[str, str]) -> str | None:
    return next((SIDES[word] for cell in row.values() if (word := cell.casefold()) in SIDES), None)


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
