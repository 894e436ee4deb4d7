"""`printroom search` and `printroom export`."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

import click

from printroom.cli import options
from printroom.cli.terminal import counted, notice, print_json_lines, print_rows, say
from printroom.tables import as_records
from search.query import MATCHING, Hit, Results

if TYPE_CHECKING:
    from printroom.collection import Collection
    from printroom.tables import Columns

_VALUES_IN_A_LINE = 6


@click.command()
@click.argument("words", nargs=-1)
@options.query(*MATCHING, "facets", "limit", "scores")
@options.query("facet_limit", default=None)
@click.option("--page", type=click.IntRange(1), default=1)
@options.output_format("table", "jsonl", "csv", "json")
@options.backend
@options.with_collection
def search(
    collection: Collection,
    words: tuple[str, ...],
    facets: tuple[str, ...],
    facet_limit: int | None,
    page: int,
    form: str,
    **asked: Any,
) -> None:
    """Find works by words, examples and filters."""
    offset = (page - 1) * asked["limit"]
    results = collection.search(
        " ".join(words),
        offset=offset,
        facets=facets or (None if form in ("table", "json") else ()),
        facet_limit=facet_limit or (_VALUES_IN_A_LINE if form == "table" and not facets else 20),
        **asked,
    )
    if form == "json":
        print_json_lines([results.as_dict()])
        return
    _print_hits(collection, results.hits, form, asked["scores"], bool(words))
    tell = say if form == "table" else notice
    for line in _summary(results, offset):
        tell(line)
    for line in results.notices:
        notice(line)


@click.command()
@click.argument("words", nargs=-1)
@options.query(*MATCHING, "scores")
@click.option("--columns", multiple=True, metavar="NAMES", help="Only these columns of the CSV, parted by commas.")
@options.output_format(default="csv")
@options.backend
@options.with_collection
def export(collection: Collection, words: tuple[str, ...], columns: tuple[str, ...], form: str, **asked: Any) -> None:
    """Print every work, or every match, with its catalogue, labels, predictions and colour."""
    hits = collection.export(" ".join(words), notice=notice, **asked)
    first = list(islice(hits, 1))  # a mistake in a filter is told before any heading is printed
    if not columns:
        _print_hits(collection, chain(first, hits), form, asked["scores"], bool(words))
        return
    rows = collection.columns().rows(chain(first, hits), asked["scores"], bool(words), columns)
    if form == "jsonl":
        print_json_lines(as_records(rows))
    else:
        print_rows(form, rows)


def _print_hits(collection: Collection, hits: Iterable[Hit], form: str, scores: bool, words: bool) -> None:
    if form == "jsonl":
        print_json_lines(hit.as_dict() for hit in hits)
    else:
        columns = collection.columns()
        print_rows(form, columns.rows(hits, scores, words) if form == "csv" else _brief_rows(columns, hits))


def _brief_rows(columns: Columns, hits: Iterable[Hit]) -> Iterator[list[object]]:
    roles = [role for role in ("title", "maker", "date") if role in columns.roles]
    yield ["id", "file", *roles, "labels", "predicted", "why"]
    for hit in hits:
        work = hit.work
        yield [
            work.id,
            os.path.basename(work.file)
            + f", page {work.page}" * bool(work.page)
            + (" (missing)" if work.missing else ""),
            *(work.catalogue.get(columns.roles[role]) for role in roles),
            *([label for labels in group.values() for label in labels] for group in (work.labels, work.predicted)),
            "; ".join(reason for reason in hit.why if reason != "in the collection"),
        ]


def _summary(results: Results, offset: int) -> Iterator[str]:
    shown = len(results.hits)
    part = f"{offset + 1:,}–{offset + shown:,} of " if 0 < shown < results.total else ""
    left_out = f" The date filter left out {counted(results.undated, 'undated work')}." if results.undated else ""
    matches = results.matches
    kinds = ""
    if matches.get("picture") or matches.get("weaker"):
        kinds = f": {matches['catalogue']:,} in the catalogue, {matches['picture']:,} that look like it"
    if weaker := matches.get("weaker"):
        added = results.total > matches["catalogue"] + matches["picture"]
        kinds += f", {weaker:,} weaker" if added else f" (--weaker adds {weaker:,})"
    yield f"{part}{counted(results.total, 'work')}{kinds}.{left_out}"
    width = max(map(len, results.facets), default=0)
    for name, counts in results.facets.items():
        if counts:
            yield f"  {name:<{width}}  " + " · ".join(f"{value} {count:,}" for value, count in counts.items())
