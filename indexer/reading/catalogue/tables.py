"""Tables as people save them: find the format, the separator and the header, and lose no cell.

Every cell stays text. Whatever is set aside or looks wrong is told in a note.
"""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from indexer.errors import CatalogueError
from indexer.reading.catalogue.delimited import Record, split_records, swallowing
from indexer.reading.catalogue.headings import headings_by_role, is_picture_name
from indexer.reading.catalogue.json_rows import JSON_START, read_json
from indexer.reading.catalogue.workbooks import WORKBOOK_STARTS, read_sheets

SEPARATORS = "\t,;|"  # in order of preference when two fit equally well
SAMPLE_ROWS = 200
MAX_TITLE_ROWS = 30
MAX_BYTES = 500_000_000
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
HEAD_BYTES = 1_000_000
SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".xlsb", ".ods", ".xml", *JSON_SUFFIXES)
_XML_START = re.compile(rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*<(?:[?!]|[\w:-]+(?:\s+xmlns|>\s*<))")
_NOT_A_TABLE = re.compile(r"%PDF|SQLite format|\x1f|[^\n]{0,200}[\x01-\x08\x1a]")
_GARBLED = re.compile(r"[a-z][ŽŸŠŒ]|[A-Z][ŽŸŠ][a-z]|[A-Za-z][‡ˆ‰‹˜›™¿][a-z]")  # as in DŸrer and DorŽ
_LIDO = re.compile(rb"<(?:\w+:)?lido[\s>]")


@dataclass(frozen=True)
class Table:
    """Rows by heading, without their empty cells; `lines` holds the line on which each starts."""

    columns: list[str]
    rows: list[dict[str, str]]
    lines: list[int]
    notes: list[str]
    decimal_columns: set[str] = field(default_factory=set)  # where a workbook stores numbers with a fraction


def read_table(path: Path) -> Table:
    """Read CSV, TSV, Excel, JSON, JSON Lines or XML."""
    try:
        with path.open("rb") as file:
            head = file.read(HEAD_BYTES).replace(b"\0", b"")  # enough to tell XML in UTF-16 too
        if _XML_START.match(head):
            return _from_xml(path, bool(_LIDO.search(head)))
        if path.stat().st_size > MAX_BYTES:
            raise CatalogueError(f"{path} is over the limit of {MAX_BYTES // 10**6} MB; export fewer rows or columns")
        content = path.read_bytes()
    except OSError as error:
        raise CatalogueError(f"{path} cannot be opened ({error.strerror}); check its path and permissions") from error
    if content.startswith(WORKBOOK_STARTS):
        return _from_workbook(path, content)
    notes: list[str] = []
    text = _decode(path, content, notes)
    is_json = JSON_START.match(text) or path.suffix.lower() in JSON_SUFFIXES
    table = _from_json(path, text, notes) if is_json else _from_delimited(text, notes)
    return _not_empty(path, table)


def _not_empty(path: Path, table: Table | None) -> Table:
    if table is None or not table.columns:
        raise CatalogueError(f"{path} is empty; give it a row of headings and a row for each work")
    return table


def _from_workbook(path: Path, content: bytes) -> Table:
    """The first of the sheets with most known headings, so that a cover sheet is passed over."""
    tables = {}
    for sheet in read_sheets(path, content, MAX_BYTES):
        records = [Record(line, cells) for line, cells in enumerate(sheet.rows, 1) if any(cells)]
        if table := _from_records(records, []):
            names = _name_columns(records[_find_header(records[:SAMPLE_ROWS])].cells)
            tables[sheet.name] = replace(table, decimal_columns={names[at] for at in sheet.decimal_columns})
    best = max(tables, key=lambda name: len(headings_by_role(tables[name].columns)), default="")
    if others := [repr(name) for name in tables if name != best]:
        tables[best].notes.append(f"sheet {best!r} was read, and not {', '.join(others)}")
    return _not_empty(path, tables.get(best))


def _from_xml(path: Path, is_lido: bool) -> Table:
    from indexer.reading.catalogue.xml_rows import read_xml

    table = Table([], [], [], [])
    for line, row in read_xml(path, is_lido, table.notes):
        table.lines.append(line)
        table.rows.append(row)
    return _not_empty(path, replace(table, columns=list(dict.fromkeys(column for row in table.rows for column in row))))


def _from_json(path: Path, text: str, notes: list[str]) -> Table:
    works = [(line, work) for line, work in read_json(path, text, notes) if any(work.values())]
    keys = list(dict.fromkeys(key for _, work in works for key in work))
    # A null in place of a nested object makes no column.
    unused = {key.rpartition(".")[0] for key in keys} - {key for _, work in works for key in work if work[key]}
    keys = [key for key in keys if key not in unused]
    names = dict(zip(keys, _name_columns(keys), strict=True))
    rows = [{names[key]: cell for key, cell in work.items() if cell} for _, work in works]
    return Table(list(names.values()), rows, [line for line, _ in works], notes)


def _from_delimited(text: str, notes: list[str]) -> Table | None:
    lines = list(io.StringIO(text, newline=None))
    csv.field_size_limit(MAX_BYTES)
    if declared := re.fullmatch(r'"?sep=(.)"?[,;\t]*\s*', lines[0] if lines else "", re.IGNORECASE):
        separator, lines[0] = declared[1], "\n"
    else:
        separator = max(SEPARATORS, key=lambda candidate: _fit(lines, candidate))
    stray_quotes: list[int] = []
    records = list(split_records(lines, separator, stray_quotes))
    _note(notes, stray_quotes, "a quotation mark does not enclose its cell, and was kept as text")
    _note(notes, swallowing(records, separator), "a quoted cell seems to hold whole rows; check its quotation marks")
    return _from_records(records, notes)


def _from_records(records: list[Record], notes: list[str]) -> Table | None:
    if not any(cell.strip(SEPARATORS) for record in records for cell in record.cells):
        return None
    start = _find_header(records[:SAMPLE_ROWS])
    if start:
        notes.append(f"the headings are on line {records[start].line}; the lines above them were left out")
    if any(map(is_picture_name, records[start].cells)):
        notes.append("there are no headings, so the columns are numbered")
        return _tabulate([], records[start:], notes)
    return _tabulate(records[start].cells, records[start + 1 :], notes)


def _decode(path: Path, content: bytes, notes: list[str]) -> str:
    import rs_chardet
    import webencodings

    accented = b"".join(islice((line for line in io.BytesIO(content) if not line.isascii()), SAMPLE_ROWS))
    try:
        text, encoding = webencodings.decode(content, rs_chardet.detect_rs_enc_name(accented), "strict")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise CatalogueError(f"{path}, line {line}, is not readable text; save it as CSV in UTF-8") from error
    if _NOT_A_TABLE.match(text):
        raise CatalogueError(f"{path} is not CSV, TSV, Excel, JSON or XML; save it as CSV in UTF-8")
    if not (encoding.name.startswith("utf") or text.isascii()):
        if garbled := _GARBLED.search(text):
            raise CatalogueError(f"{path} reads {garbled[0]!r}, as Mac Roman would; save it as CSV in UTF-8")
        notes.append(f"read as {encoding.name}; if accents look wrong, save it as CSV in UTF-8")
    return str(text).replace("\0", "")  # fixed-width exports pad with NUL


def _note(notes: list[str], lines: list[int], remark: str) -> None:
    if lines:
        others = f" and {len(lines) - 1} more" if len(lines) > 1 else ""
        notes.append(f"line {lines[0]}{others}: {remark}")


def _fit(lines: list[str], separator: str) -> tuple[int, float, int]:
    """How well a separator explains the first rows: known headings, then rows as wide as the header, then width."""
    sample = list(islice(split_records(lines, separator, []), SAMPLE_ROWS))
    if not sample:
        return 0, 0, 0
    header, *rows = sample[_find_header(sample) :]
    width = len(header.cells)
    regular = sum(len(row.cells) == width for row in rows) / len(rows) if rows else 1
    return len(headings_by_role(header.cells)), regular if width > 1 else regular / 10, width


def _find_header(sample: list[Record]) -> int:
    """The header is the first row that is about as full as the table, unless a later one has more known headings."""
    usual_fill = sorted(record.filled for record in sample)[len(sample) // 2]
    first_full = None
    for index, record in enumerate(sample[:MAX_TITLE_ROWS]):
        roles = headings_by_role(record.cells)
        is_full = 2 * record.filled > usual_fill
        if is_full and any(map(is_picture_name, record.cells)):
            return index if first_full is None else first_full
        if len(roles) > 1 or ("file" in roles and (is_full or record.filled == 1)):
            return index
        if is_full and first_full is None:
            first_full = index
    return first_full or 0


def _tabulate(headings: list[str], records: list[Record], notes: list[str]) -> Table:
    overlong = [record.line for record in records if headings and any(record.cells[len(headings) :])]
    _note(notes, overlong, "more cells than headings; put quotation marks round a cell that holds the separator")
    _note(notes, [record.line for record in records if record.cells == headings], "the headings again, left out")
    records = [record for record in records if record.cells != headings]
    width = max((len(record.cells) for record in records), default=0)
    headings = headings + [""] * (width - len(headings))
    names = _name_columns(headings)
    rows = [{name: cell for name, cell in zip(names, record.cells, strict=False) if cell} for record in records]
    used = set().union(*rows)
    columns = [name for name, heading in zip(names, headings, strict=True) if heading or name in used]
    return Table(columns, rows, [record.line for record in records], notes)


def _name_columns(headings: list[str]) -> list[str]:
    """An empty heading becomes "column 3", and a second "subject" becomes "subject 2"."""
    typed = [" ".join(heading.split()) for heading in headings]
    taken = set(typed)
    uses: Counter[str] = Counter()
    names = []
    for position, heading in enumerate(typed, 1):
        name = base = heading or f"column {position}"
        uses[base] += 1
        if not heading or uses[base] > 1:
            while name in taken:
                name = f"{base} {max(uses[base], 2)}"
                uses[base] += name in taken
        taken.add(name)
        names.append(name)
    return names
