"""Options that several commands share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from printroom.cli.terminal import progress_bar

Command = Callable[..., None]

where = click.option(
    "--where", multiple=True, metavar="FIELD=VALUE", help="A filter. Also !=, += (required), FIELD= (empty) and A..B."
)
batch = click.argument("batch", type=click.IntRange(1, 2**62), required=False)
who = click.option("--who", metavar="NAME", help="Who decides.  [default: your login name]")
backend = click.option(
    "--backend", type=click.Choice(["embedded", "elasticsearch"]), help="Search here, whatever the collection has."
)


def output_format(*choices: str, default: str = "table") -> Callable[[Command], Command]:
    formats = click.Choice(choices or ["table", "jsonl", "csv"])
    return click.option("--format", "form", type=formats, default=default, show_default=True, help="How to print.")


def with_collection(command: Command) -> Command:
    """Adds --collection, and passes the Collection as the first argument."""

    @click.option("--collection", metavar="FOLDER", help="[default: $PRINTROOM_COLLECTION or ./printroom-collection]")
    @wraps(command)
    def opened(collection: str | None, backend: Any = None, **arguments: object) -> None:
        from printroom.collection import Collection

        try:
            command(Collection(collection, backend=backend, progress=progress_bar.show), **arguments)
        finally:
            progress_bar.clear()

    return opened
