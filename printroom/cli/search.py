"""`printroom search` and `printroom export`."""

import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import click

from printroom.cli import options
from printroom.cli.terminal import counted, notice, print_json_lines, print_rows, say

if TYPE_CHECKING:
    from printroom.collection import Collection
    from printroom.tables import Columns
    from search.query import Hit, Results

_VALUES_IN_A_LINE = 6
_scores = click.option("--scores", is_flag=True, help="Add each work's score for every label (jsonl and csv).")
_meaning = click.option("--meaning/--no-meaning", default=True, help="Whether words also find what pictures show.")
_sort = click.option("--sort", type=click.Choice(["relevance", "date", "-date", "id"]), default="relevance")


@click.command()
@click.argument("words", nargs=-1)
@click.option("--like", multiple=True, metavar="PICTURE|ID", help="Rank by likeness to this example.")
@click.option("--unlike", multiple=True, metavar="PICTURE|ID", help="Rank against this example.")
@click.option("--by", metavar="FEATURE", help="What examples are compared by, or a mix such as hue:2,lightness.")
@click.option("--colour", "--color", "colours", multiple=True, metavar="HEX[:PERCENT][@PLACE]", help="Rank by it.")
@_meaning
@options.where
@click.option("--facet", "facets", multiple=True, metavar="FIELD", help="Count this field's values.")
@click.option("--facet-limit", type=click.IntRange(1), help="Values to count in each field.")
@_sort
@click.option("--limit", type=click.IntRange(0), default=20, show_default=True, help="Works to a page.")
@click.option("--page", type=click.IntRange(1), default=1)
@_scores
@options.output_format("table", "jsonl", "csv", "json")
@options.backend
@options.with_collection
def search(
    collection: "Collection",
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
    _print_hits(collection, results.hits, form, asked["scores"])
    tell = say if form == "table" else notice
    for line in _summary(results, offset):
        tell(line)
    for line in results.notices:
        notice(line)


@click.command()
@click.argument("words", nargs=-1)
@_meaning
@options.where
@_sort
@_scores
@options.output_format(default="csv")
@options.backend
@options.with_collection
def export(collection: "Collection", words: tuple[str, ...], form: str, **asked: Any) -> None:
    """Print every work, or every match, with its catalogue, labels, predictions and colour."""
    from itertools import chain, islice

    hits = collection.export(" ".join(words), **asked)
    first = list(islice(hits, 1))  # a mistake in a filter is told before any heading is printed
    _print_hits(collection, chain(first, hits), form, asked["scores"])


def _print_hits(collection: "Collection", hits: Iterable["Hit"], form: str, scores: bool) -> None:
    if form == "jsonl":
        print_json_lines(hit.as_dict() for hit in hits)
    else:
        columns = collection.columns()
        print_rows(form, columns.rows(hits, scores) if form == "csv" else _brief_rows(columns, hits))


def _brief_rows(columns: "Columns", hits: Iterable["Hit"]) -> Iterator[list[object]]:
    roles = [role for role in ("title", "maker", "date") if role in columns.roles]
    yield ["id", "file", *roles, "labels", "predicted", "why"]
    for hit in hits:
        work = hit.work
        yield [
            work.id,
            os.path.basename(work.file) + (" (missing)" if work.missing else ""),
            *(work.catalogue.get(columns.roles[role]) for role in roles),
            *([label for labels in group.values() for label in labels] for group in (work.labels, work.predicted)),
            "; ".join(reason for reason in hit.why if reason != "in the collection"),
        ]


def _summary(results: "Results", offset: int) -> Iterator[str]:
    shown = len(results.hits)
    part = f"{offset + 1:,}–{offset + shown:,} of " if 0 < shown < results.total else ""
    left_out = f" The date filter left out {counted(results.undated, 'undated work')}." if results.undated else ""
    yield f"{part}{counted(results.total, 'work')}.{left_out}"
    width = max(map(len, results.facets), default=0)
    for name, counts in results.facets.items():
        if counts:
            yield f"  {name:<{width}}  " + " · ".join(f"{value} {count:,}" for value, count in counts.items())
