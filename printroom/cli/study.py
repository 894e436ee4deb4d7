"""`printroom study`."""

from typing import TYPE_CHECKING, Any

import click

from printroom.cli import options
from printroom.cli.terminal import counted, notice, say

if TYPE_CHECKING:
    from printroom.collection import Collection


@click.command()
@click.option("--by", required=True, metavar="COLUMN", help="A column, a colour facet, decade or century.")
@options.where
@click.option("--output", metavar="FOLDER", help="A new folder, or an earlier study.  [default: ./study-COLUMN]")
@click.option("--tiles/--no-tiles", default=None, help="Describe the pictures' tiles, if need be.  [default: tiles]")
@click.option("--map-by", metavar="FEATURE", help="What the map lays the works out by.")
@options.with_collection
def study(collection: Collection, by: str, **asked: Any) -> None:
    """Compare the colour of groups of works, in a report and its tables."""
    written = collection.study(by, **asked)
    for line in written.notices:
        notice(line)
    notice(f"Studied {counted(written.works, 'work')} in {counted(len(written.groups), 'group')}.")
    say(str(written.report))
