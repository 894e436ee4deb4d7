"""Printing: results to standard output, progress and notices to standard error."""

import re
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from rich.progress import Progress

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_SECONDS_PER_LOG_LINE = 30


def printable(text: str) -> str:
    """On one line, and without the characters by which a catalogue could give orders to a terminal."""
    return _CONTROL.sub(" ", text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


class _ProgressBar:
    """A bar on a terminal; elsewhere, such as in a log, a line now and then."""

    def __init__(self) -> None:
        self._bar: Progress | None = None
        self._stage = ""
        self._logged = time.monotonic()

    def show(self, stage: str, done: int, total: int) -> None:
        if not sys.stderr.isatty():
            announcement = stage.startswith("Downloading") and stage != self._stage
            if announcement or time.monotonic() - self._logged > _SECONDS_PER_LOG_LINE:
                click.echo(f"{stage}: {done:,} of {total:,}" if total else stage, err=True)
                self._stage, self._logged = stage, time.monotonic()
            return
        if self._bar is None or stage != self._stage:
            from rich import console, progress

            self.clear()
            count = progress.DownloadColumn() if stage.startswith("Downloading") else progress.MofNCompleteColumn()
            columns = [progress.BarColumn(), count, progress.TimeRemainingColumn()] if total else []
            self._stage, stderr = stage, console.Console(stderr=True)
            self._bar = progress.Progress(progress.SpinnerColumn(), stage, *columns, console=stderr, transient=True)
            self._bar.add_task(stage)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=done, total=total or None)

    def clear(self) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = None


progress_bar = _ProgressBar()


def log_to_terminal(*loggers: str) -> None:
    import logging

    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %X")
    for package in loggers or ("indexer", "search", "printroom"):
        logging.getLogger(package).setLevel(logging.INFO)


def say(line: str = "") -> None:
    progress_bar.clear()
    click.echo(printable(line))


def notice(line: str) -> None:
    progress_bar.clear()
    click.echo(printable(line), err=True)


def print_json_lines(records: Iterable[object]) -> None:
    import orjson

    progress_bar.clear()
    sys.stdout.writelines(orjson.dumps(record).decode() + "\n" for record in records)


def print_rows(form: str, rows: Iterable[Sequence[object]]) -> None:
    """Headings, then rows, as `csv` or as a `table`."""
    progress_bar.clear()
    if form == "csv":
        from printroom.tables import csv_lines

        sys.stdout.writelines(csv_lines(rows))
        return
    texts = [[_cell_text(cell) for cell in row] for row in rows]
    columns = [column for column in zip(*texts, strict=True) if any(column[1:])]
    if not sys.stdout.isatty():  # whole, for grep and its kin
        padded = ([text.ljust(width) for text in column] for column in columns for width in [max(map(len, column))])
        sys.stdout.writelines("  ".join(row).rstrip() + "\n" for row in zip(*padded, strict=True))
    elif columns:
        from rich.console import Console
        from rich.table import Column, Table

        table = Table(
            *(Column(column[0], no_wrap=column[0] == "id", overflow="fold") for column in columns),
            box=None,
            pad_edge=False,
        )
        for row in list(zip(*columns, strict=True))[1:]:
            table.add_row(*row)
        Console(markup=False, emoji=False, highlight=False).print(table)


def print_records(form: str, records: Sequence[Mapping[str, object]], if_none: str) -> None:
    if not records:
        notice(if_none)
    elif form == "jsonl":
        print_json_lines(records)
    else:
        print_rows(form, [list(records[0]), *(list(record.values()) for record in records)])


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.2f}"
    return printable(", ".join(cell) if isinstance(cell, list) else "" if cell is None else str(cell))
