"""`printroom views`, and `printroom box` with its verbs."""

from typing import TYPE_CHECKING

import click

from printroom.cli import options
from printroom.cli.terminal import print_records, say

if TYPE_CHECKING:
    from mappings.work import Region
    from printroom.collection import Collection

_page = click.option("--page", type=click.IntRange(1), help="Its number, in a file of several.")
_region = click.argument("region", metavar="X,Y,W,H", callback=options.parse_region)


@click.command()
@click.argument("work", metavar="ID")
@options.output_format()
@options.with_collection
def views(collection: Collection, work: str, form: str) -> None:
    """List a work's object: the views of its sheet, or the pages of its album in order."""
    records = [{key: getattr(one, key) for key in ("id", "file", "page", "region")} for one in collection.views(work)]
    print_records(form, records, "")


@click.group()
def box() -> None:
    """Correct the boxes round the illustrations on pages."""


@box.command("list")
@click.argument("name", metavar="ID|FILE")
@_page
@options.output_format()
@options.with_collection
def list_boxes(collection: Collection, name: str, page: int | None, form: str) -> None:
    """List the boxes on a page."""
    print_records(form, [vars(one) for one in collection.pages.get(name, page).boxes], "The page has no box.")


@box.command()
@click.argument("name", metavar="ID|FILE")
@_region
@_page
@options.who
@options.with_collection
def add(collection: Collection, name: str, region: Region, page: int | None, who: str | None) -> None:
    """Make a work of a region of a page."""
    say(f"Added the box (batch {collection.pages.add(name, region, page=page, who=who)}).")


@box.command()
@click.argument("work", metavar="ID")
@_region
@options.who
@options.with_collection
def adjust(collection: Collection, work: str, region: Region, who: str | None) -> None:
    """Give an illustration another box."""
    say(f"Adjusted the box (batch {collection.pages.adjust(work, region, who=who)}).")


@box.command()
@click.argument("work", metavar="ID")
@options.who
@options.with_collection
def delete(collection: Collection, work: str, who: str | None) -> None:
    """Say that a box holds no illustration."""
    say(f"Deleted the box (batch {collection.pages.delete(work, who=who)}).")


@box.command()
@options.batch
@options.who
@options.with_collection
def undo(collection: Collection, batch: int | None, who: str | None) -> None:
    """Take back the latest decision on a box, or the one given."""
    say(f"Undid batch {collection.pages.undo(batch, who=who)}.")
