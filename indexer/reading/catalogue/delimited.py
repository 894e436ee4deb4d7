"""Split delimited text into cells, so that a stray quotation mark costs no row."""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

from indexer.reading.catalogue.headings import is_picture_name


class Record(NamedTuple):
    """A row that holds something, and the line on which it starts."""

    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def split_records(lines: list[str], separator: str, stray_quotes: list[int]) -> Iterator[Record]:
    """The rows that hold something. A line that breaks CSV's rules of quoting spoils no other."""
    start = 0
    while start < len(lines):
        first = start
        rest = map(lines.__getitem__, range(first, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                if any(cells := [cell.strip() for cell in cells]):
                    yield Record(start + 1, cells)
                start = first + reader.line_num
        except csv.Error:
            cells, has_stray = _split_leniently(lines[start], separator)
            start += 1
            stray_quotes.extend([start] * has_stray)
            if any(cells):
                yield Record(start, cells)


def _split_leniently(line: str, separator: str) -> tuple[list[str], bool]:
    """Unquote only the cells that are wholly quoted, where `csv` would drop the marks from `"Ecce Homo" (detail)`."""
    mark = re.escape(separator)
    found = re.findall(rf' *"((?:[^"]|"")*+)" *{mark}|([^{mark}]*){mark}', line.rstrip("\n") + separator)
    cells = [(quoted.replace('""', '"') or plain).strip() for quoted, plain in found]
    return cells, any('"' in plain for _, plain in found)


def swallowing(records: list[Record], separator: str) -> list[int]:
    """Lines where two stray quotation marks have paired up: a later line of the cell names a picture."""
    return [
        record.line
        for record in records
        for cell in record.cells
        if "\n" in cell
        and separator in cell
        and any(map(is_picture_name, re.split(f"[\n{re.escape(separator)}]", cell)))
    ]
