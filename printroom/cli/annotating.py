"""`printroom annotate`."""

from typing import TYPE_CHECKING

import click

from printroom.cli import options
from printroom.cli.terminal import counted, notice

if TYPE_CHECKING:
    from printroom.collection import Collection


@click.command()
@click.option("--method", type=click.Choice(["ch"]), help="Remembered for later runs.")
@click.option("--features", type=click.Choice(["words"]), help="Remembered for later runs.")
@options.with_collection
def annotate(collection: "Collection", method: str | None, features: str | None) -> None:
    """Predict labels for every work from those that are known."""
    count = collection.annotate(method, features)
    notice(f"Annotated {counted(count, 'work')}." if count else "No labels to learn from. Index with --labels COLUMN.")
