"""JSON and JSON Lines as rows: find the list of works in an export, and flatten each into cells of text.

Nested keys are joined with "." and lists with "|". A list keeps its gaps, so that the second name in one column goes
with the second qualifier in another.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from indexer.errors import CatalogueError
from indexer.reading.catalogue.headings import headings_by_role, is_picture_name

JSON_START = re.compile(r'\s*(?:(?:\[\s*)?\{\s*["}]|\[\s*\[\s*"|\[\s*\]\s*$)')
KEY_COLUMN = "key"  # holds the keys of an object that has one entry for each work
_NEXT_VALUE = re.compile(r"\S")
# Numbers never pass through a float, which would turn 1925.10 into 1925.1.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=lambda typed: typed.removesuffix(".0"), parse_constant=lambda _: None, strict=False
)


def read_json(path: Path, text: str, notes: list[str]) -> list[tuple[int, dict[str, str]]]:
    """Each work's cells, empty ones too, with its line in JSON Lines or its place in a JSON list."""
    try:
        documents = list(_documents(text))
        if len(documents) == 1:
            documents = list(enumerate(_works(documents[0][1], notes), 1))
        for place, work in documents:
            if not isinstance(work, dict):
                raise CatalogueError(f"{path}: entry {place} is not an object; give each work one, with named fields")
        return [(place, _flatten(work, "")) for place, work in documents]
    except json.JSONDecodeError as error:
        raise CatalogueError(
            f"{path}, line {error.lineno}, is not valid JSON ({error.msg}); export it again"
        ) from error
    except RecursionError as error:
        raise CatalogueError(f"{path} is nested too deeply; export a plain list of works") from error


def _documents(text: str) -> Iterator[tuple[int, Any]]:
    line, counted, end = 1, 0, 0
    while value := _NEXT_VALUE.search(text, end):
        line += text.count("\n", counted, value.start())
        counted = value.start()
        document, end = _DECODER.raw_decode(text, counted)
        yield line, document


def _works(document: Any, notes: list[str]) -> list[Any]:
    """The document is a list of works, one work, a wrapper round the list, or an object keyed by work or by column."""
    if isinstance(document, list):
        return [work for work in document if work is not None]
    if not isinstance(document, dict):
        return [document]
    roles = headings_by_role([key for key, value in document.items() if isinstance(value, str)])
    lists = dict(_lists(document, ""))
    key = max(lists, key=lambda key: (_known_headings(lists[key][0]), len(lists[key])), default="")
    if roles.keys() & {"file", "inventory"} and (not lists or len(roles) >= _known_headings(lists[key][0])):
        return [document]
    if not lists and _known_headings(document) > 1 and all(isinstance(one, dict | list) for one in document.values()):
        by_place: dict[object, dict[str, Any]] = defaultdict(dict)
        for name, column in document.items():
            for place, cell in column.items() if isinstance(column, dict) else enumerate(column):
                by_place[place][name] = cell
        return list(by_place.values())
    if all(isinstance(value, dict) for value in document.values()):
        by_picture = all(map(is_picture_name, document))
        if len(document) == 1 and not by_picture:
            return _works(next(iter(document.values())), notes)
        if by_picture or not lists or all(map(_known_headings, document.values())):
            return [{KEY_COLUMN: key} | work for key, work in document.items()]
    if not lists:
        return [] if [] in document.values() and not roles else [document]
    if len(lists) > 1:
        notes.append(f"the works were taken from {key!r}; the other lists were left out")
    return _works(lists[key], notes)


def _known_headings(work: dict[str, Any]) -> int:
    return len(headings_by_role(list(work)))


def _lists(wrapper: dict[str, Any], prefix: str) -> Iterator[tuple[str, list[Any]]]:
    for key, value in wrapper.items():
        if isinstance(value, dict):
            yield from _lists(value, f"{prefix}{key}.")
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            yield prefix + key, value


def _flatten(value: Any, name: str) -> dict[str, str]:
    if isinstance(value, dict):
        cells: dict[str, str] = {}
        for key, inner in value.items():
            for column, cell in _flatten(inner, f"{name}.{key.strip()}" if name else key.strip()).items():
                cells[column] = f"{cells[column]}|{cell}" if cells.get(column) else cell
        return cells
    if isinstance(value, list):
        items: dict[str, dict[int, str]] = defaultdict(dict)
        for place, item in enumerate(value):
            for column, cell in _flatten(item, name).items():
                items[column][place] = cell
        return {
            column: "|".join(found.get(place, "") for place in range(max(found) + 1)).rstrip("|")
            for column, found in items.items()
        }
    if isinstance(value, bool):
        return {name: str(value).lower()}
    # An escape for half a character cannot be stored as UTF-8.
    return {name: (value or "").replace("\0", "").strip().encode(errors="replace").decode()}
