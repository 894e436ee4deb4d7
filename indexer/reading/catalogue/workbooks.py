"""The sheets of a workbook as rows of text. Numbers keep the zeros that an .xlsx shows, as in 1925.10 and 0007."""

import io
import re
import warnings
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
_PADDING_STYLE = re.compile(rb'<xf [^>]*numFmtId="2"|formatCode="[^"#]*0[^"#]*"')
_FORMAT_PIECE = re.compile(r'"[^"]*"|\\.|[-0./ ]')
EXCEL_DIGITS = 15  # the precision to which Excel keeps a number


class Sheet(NamedTuple):
    """A sheet's cells from A1 on."""

    name: str
    rows: list[list[str]]
    decimal_columns: set[int]  # these hold numbers with a fraction, which may have lost final zeros


def read_sheets(path: Path, content: bytes, most_bytes: int) -> Iterator[Sheet]:
    """The visible worksheets, in order."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        padded = None
        if content.startswith(ZIP_START):
            _check_size(path, content, most_bytes)
            padded = _padded_numbers(content)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for about in workbook.sheets_metadata:
            if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet:
                sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=OPEN_DOCUMENT not in content[:200])
                values = sheet.to_python(skip_empty_area=False)
                rows = [list(map(_text, row)) for row in values]
                for (down, across), shown in (padded or {}).get(about.name, {}).items():
                    rows[down][across] = shown
                # A cell merged down a column speaks for each of its rows.
                for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
                    for row in rows[top + 1 : bottom + 1]:
                        row[left : left + 1] = rows[top][left : left + 1]
                decimal = {at for row in values for at, cell in enumerate(row) if isinstance(cell, float) and cell % 1}
                yield Sheet(about.name, rows, decimal if padded is None else set())
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise CatalogueError(f"{path} cannot be read as a workbook; save it as .xlsx, with no password") from error


def _padded_numbers(content: bytes) -> dict[str, dict[tuple[int, int], str]] | None:
    """By sheet, row and column, the numbers that are shown otherwise than stored. None unless it is an .xlsx.

    The quick reader knows no formats, so a slower one goes over the workbooks that have such a format.
    """
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return None
        if "xl/styles.xml" not in archive.namelist() or not _PADDING_STYLE.search(archive.read("xl/styles.xml")):
            return {}
    from openpyxl import load_workbook

    padded: dict[str, dict[tuple[int, int], str]] = {}
    with warnings.catch_warnings(action="ignore"):  # of features that it would drop on saving
        for sheet in load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()
            numbers = (cell for row in sheet.iter_rows() for cell in row if type(cell.value) in (int, float))
            padded[sheet.title] = {
                (cell.row - 1, cell.column - 1): shown
                for cell in numbers
                if (shown := _as_shown(cell.value, cell.number_format))
            }
    return padded


def _as_shown(number: float, number_format: str) -> str | None:
    """For a format of zeros and fixed text, such as `0.00` or `"RP-"0000`. None if it would hide a digit."""
    pieces = _FORMAT_PIECE.findall(section := number_format.partition(";")[0])
    if number < 0 or "0" not in pieces or pieces.count(".") > 1 or "".join(pieces) != section:
        return None
    places = pieces[pieces.index(".") :].count("0") if "." in pieces else 0
    if float(_text(float(number))) != round(number, places):
        return None
    digits = list(f"{number:.{places}f}".replace(".", "").zfill(pieces.count("0")))
    shown = ""
    for at, piece in reversed(list(enumerate(pieces))):
        if piece != "0":
            shown = piece.strip('"').removeprefix("\\") + shown
        else:  # the first zero takes all that are left
            shown = ("".join(digits) if at == pieces.index("0") else digits.pop()) + shown
    return shown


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
