"""`printroom sources`, `compare` and `verdict`."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from mappings.work import Direction, Relation
from printroom.cli import options
from printroom.cli.terminal import notice, print_json_lines, print_records, print_rows, say

if TYPE_CHECKING:
    from printroom.collection import Collection
    from search.sources.trace import Sources


_query = click.argument("query", metavar="PICTURE|ID")
_source = click.argument("source", metavar="SOURCE-ID")


@click.command()
@click.argument("pictures", nargs=-1, required=True, metavar="PICTURE|ID...")
@options.region
@options.where
@click.option("--before", type=int, metavar="YEAR", help="Only works that may be of this year or earlier.")
@click.option("--earlier", is_flag=True, help="Only works that may be earlier than the indexed work given.")
@click.option("--limit", type=click.IntRange(1), default=10, show_default=True)
@click.option("--collapse/--no-collapse", default=True, help="One hit for each family, or for each work.")
@options.output_format()
@options.backend
@options.with_collection
def sources(collection: Collection, pictures: tuple[str, ...], earlier: bool, form: str, **asked: Any) -> None:
    """Find the works that a picture was copied from, reversed or not, whole or in part."""
    asked["before"] = earlier or asked["before"]
    answers = (collection.sources(picture, **asked) for picture in pictures)
    if form == "jsonl":
        print_json_lines(answer.as_dict() for answer in answers)
    elif form == "csv":
        print_rows(form, _rows(answers, None))
    else:
        title = collection.columns().roles.get("title", "")
        for answer in answers:
            say(f"{answer.query}:" + ("" if answer.convincing else " nothing convincing. The nearest works are:"))
            print_rows(form, _rows([answer], title))


def _rows(answers: Iterable[Sources], title: str | None) -> Iterator[list[object]]:
    """With the column of titles, a table to be read; without, every field in full."""
    brief = title is not None
    yield [
        "query",
        "id",
        "file",
        "title",
        "score",
        "convincing",
        "mirrored",
        "region",
        "query_region",
        "verdict",
        "family",
    ]
    for answer in answers:
        for hit in answer.hits:
            yield [
                None if brief else answer.query,
                hit.work.id,
                os.path.basename(hit.work.file) if brief else hit.work.file,
                hit.work.catalogue.get(title or ""),
                hit.score,
                *("yes" if flag else "no" for flag in (hit.convincing, hit.mirrored)),
                *(",".join(map(str, region)) for region in (hit.region, hit.query_region)),
                hit.verdict,
                f"{len(hit.family)} more" if brief and hit.family else [work.id for work in hit.family],
            ]


@click.command()
@_query
@_source
@options.region
@click.option("--figure", required=True, metavar="FILE", help="Where to write it: .pdf, .svg, .png or .tif.")
@options.backend
@options.with_collection
def compare(collection: Collection, query: str, source: str, region: Any, figure: str) -> None:
    """Write a figure of a pair, side by side and overlaid."""
    match = collection.compare(query, source, region=region, figure=figure)
    say(f"Wrote {figure}: score {match.score:.2f}{', mirrored' if match.mirrored else ''}.")


@click.group()
def verdict() -> None:
    """Record, list and undo verdicts on pairs."""


@verdict.command()
@_query
@_source
@click.argument("relation", type=click.Choice(get_args(Relation)))
@click.option("--direction", type=click.Choice(get_args(Direction)), help="Which the other was made from.")
@click.option("--note", help="[default: that of an earlier verdict on the pair]")
@options.region
@options.who
@options.with_collection
def record(collection: Collection, **said: Any) -> None:
    """Say how a picture stands to a work. Later hits and families obey."""
    options.follow(collection, collection.verdicts.record(**said, follow=False), "Recorded")


@verdict.command()
@options.batch
@options.who
@options.with_collection
def undo(collection: Collection, batch: int | None, who: str | None) -> None:
    """Take back the latest verdict, or the one given."""
    say(f"Undid batch {collection.verdicts.undo(batch, who=who, follow=False).batch}.")
    collection.verdicts.follow()


@verdict.command("list")
@click.option("--photographs", type=click.Path(file_okay=False, path_type=Path), help="Write the photographs here.")
@options.output_format()
@options.with_collection
def list_verdicts(collection: Collection, photographs: Path | None, form: str) -> None:
    """Export the verdicts that stand."""
    standing = collection.verdicts.standing()
    print_records(form, [vars(one) for one in standing], "No verdicts yet.")
    if photographs:
        photographs.mkdir(parents=True, exist_ok=True)
        for digest in {one.photograph for one in standing if one.photograph}:
            (photographs / f"{digest}.jpg").write_bytes(collection.verdicts.photograph(digest))
        notice(f"The photographs are in {photographs}, named by their digests.")
