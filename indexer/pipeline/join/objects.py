"""Which files are one object, and whether they are views of a sheet or the pages of an album."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from indexer.reading.catalogue.columns import Catalogue
from indexer.reading.catalogue.inventory import FRONTS, OTHER_SIDES, parts_of, view_order
from indexer.reading.pictures.parts import reading_order
from mappings.fields import MAIN_VIEW, MAX_VALUE_LENGTH, OBJECT

MAX_VIEWS = 6  # of a sheet whose files are only numbered
OF_OBJECT = "object "  # begins the name of a cell that speaks of the whole, and not of this picture
_SIDES = FRONTS | OTHER_SIDES
_LEAF = re.compile(
    r"(?:^|[-_ .])(?:(?:f|fol|folio|p|pag|page|pl|plate|leaf)[-_ .]?\d+|0\d{3})[rv]?$|^\d+[rv]?$", re.IGNORECASE
)
Cells = dict[str, str]


def described(
    catalogue: Catalogue,
    rows_of: Mapping[int, list[int]],
    files: Sequence[str],
    mains: Mapping[int, str],
    labels: Collection[str],
) -> Iterator[tuple[int, list[Cells]]]:
    """Each file with its rows, and with what its object adds. `mains` has the main view within one row's files."""
    inventory, rows = catalogue.roles.get("inventory", ""), catalogue.rows
    objects: dict[int | str, list[int]] = defaultdict(list)
    for file, (row, *_) in rows_of.items():
        whole = catalogue.parents.get(row, row)
        number = rows[whole].get(inventory, "")
        objects[number if re.search(r"\d", number) else rows[whole].get("manifest") or whole].append(file)
    for key, members in objects.items():
        if len(members) == 1 and rows_of[members[0]][0] not in catalogue.parents:
            own = [rows[row] for row in rows_of[members[0]]]
            yield members[0], [own[0] | {OBJECT: key[:MAX_VALUE_LENGTH]} if isinstance(key, str) else own[0], *own[1:]]
            continue
        first = {file: rows[rows_of[file][0]] for file in members}
        sides = {file: _sides(files[file], first[file]) for file in members}
        members.sort(key=lambda file: (file in mains, view_order(sides[file])[:2], reading_order(files[file])))
        is_album = _is_album(catalogue, [files[file] for file in members], list(first.values()), sides.values())
        name = key if isinstance(key, str) else files[members[0]]
        shared = Counter(rows_of[file][0] for file in members)
        for file in members:
            row, cells = rows_of[file][0], first[file]
            if row in catalogue.parents:
                parent = rows[catalogue.parents[row]]
                cells = _inheriting(catalogue, cells, without_labels(parent, labels) if is_album else parent)
            if is_album and shared[row] > 1:
                cells = without_labels(cells, labels)
            if not is_album and file != members[0]:
                main = first[members[0]]
                cells = {column: main[column] for column in labels if column in main} | cells
                cells[MAIN_VIEW] = files[members[0]]
            others = [rows[row] for row in rows_of[file][1:]]
            others = [without_labels(one, labels) for one in others] if is_album and shared[row] > 1 else others
            yield file, [cells | {OBJECT: name[-MAX_VALUE_LENGTH:]}, *others]


def without_labels(cells: Cells, labels: Collection[str]) -> Cells:
    """An album's subjects are not those of each page. They stay as text, so that words find them."""
    return {OF_OBJECT * (column in labels) + column: cell for column, cell in cells.items()}


def _inheriting(catalogue: Catalogue, cells: Cells, whole: Cells) -> Cells:
    title, files = catalogue.roles.get("title", ""), [catalogue.roles.get("file"), *catalogue.further_files]
    inherited = {column: cell for column, cell in whole.items() if column not in files} | cells
    if title in whole and inherited[title] != whole[title]:
        is_side = _SIDES.issuperset(parts_of(cells[title]))
        inherited |= {title: f"{whole[title]} ({cells[title]})"} if is_side else {OF_OBJECT + title: whole[title]}
    return inherited


def _sides(file: str, cells: Cells) -> tuple[str, ...]:
    """The words for a side that end its name, or that fill a cell of its row."""
    words = (*parts_of(os.path.splitext(os.path.basename(file))[0])[1:][-2:], *map(str.casefold, cells.values()))
    return tuple(word for word in words if word in _SIDES and len(word) > 1)


def _is_album(
    catalogue: Catalogue, files: Sequence[str], rows: Sequence[Cells], sides: Collection[tuple[str, ...]]
) -> bool:
    stems = [os.path.splitext(os.path.basename(file))[0] for file in files]
    number = parts_of(rows[0].get(catalogue.roles.get("inventory", ""), ""))
    leaves = {stem.rstrip("rv") for stem in stems if _LEAF.search(stem) and parts_of(stem.rstrip("rv")) != number}
    titles = {row.get(catalogue.roles.get("title", "")) for row in rows} - {None}
    if len(leaves) > 1 or "manifest" in rows[0]:
        return not all(sides) or len(files) > 2
    return not any(sides) and (len(files) > MAX_VIEWS or len(titles) > 1)
