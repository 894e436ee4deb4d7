"""The sheets of a workbook as rows of text. Cells are read as they are stored, without their display format."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import datetime, time
from pathlib import Path
from typing import NamedTuple

from indexer.errors import CatalogueError

ZIP_START = b"PK\x03\x04"
WORKBOOK_STARTS = (ZIP_START, b"\xd0\xcf\x11\xe0")  # .xlsx, .xlsb and .ods; .xls
OPEN_DOCUMENT = b"opendocument"  # named at the start of an .ods file, whose merged cells the reader cannot list
MAX_CELLS = 50_000_000
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,7})"[^<>/]*><[vif]')
EXCEL_DIGITS = 15  # the precision to which Excel keeps a number


class Sheet(NamedTuple):
    """A sheet's cells from A1 on."""

    name: str
    rows: list[list[str]]
    decimal_columns: set[int]  # these hold numbers with a fraction, which have lost any final zeros


def read_sheets(path: Path, content: bytes, most_bytes: int) -> Iterator[Sheet]:
    """The visible worksheets, in order."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        if content.startswith(ZIP_START):
            _check_size(path, content, most_bytes)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for about in workbook.sheets_metadata:
            if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet:
                sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=OPEN_DOCUMENT not in content[:200])
                values = sheet.to_python(skip_empty_area=False)
                rows = [list(map(_text, row)) for row in values]
                # A cell merged down a column speaks for each of its rows.
                for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
                    for row in rows[top + 1 : bottom + 1]:
                        row[left : left + 1] = rows[top][left : left + 1]
                decimal = {at for row in values for at, cell in enumerate(row) if isinstance(cell, float) and cell % 1}
                yield Sheet(about.name, rows, decimal)
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise CatalogueError(f"{path} cannot be read as a workbook; save it as .xlsx, with no password") from error


def _check_size(path: Path, content: bytes, most_bytes: int) -> None:
    """The reader allocates a sheet's whole rectangle, so one stray cell far away would exhaust the memory."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = [part for part in archive.infolist() if part.filename.endswith((".xml", ".bin"))]
        if sum(part.file_size for part in parts) > most_bytes:
            raise CatalogueError(f"{path} unpacks to over {most_bytes // 10**6} MB; export fewer rows or columns")
        for part in parts:
            columns, height = set(), 0
            for cell in _FILLED_CELL.finditer(archive.read(part)):
                columns.add(cell[1])
                height = max(height, int(cell[2]))
            if height * max(map(_column_number, columns), default=0) > MAX_CELLS:
                raise CatalogueError(f"{path} has a sheet of over {MAX_CELLS:,} cells; delete any far from the table")


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else f"{value:.{EXCEL_DIGITS}g}"
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value).replace("\r\n", "\n").strip()
