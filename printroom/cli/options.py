"""Options that several commands share."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from printroom.cli.terminal import log_to_terminal, notice, progress_bar, say
from search.query import LISTS, PARAMETERS, Query

if TYPE_CHECKING:
    from printroom.collection import Collection
    from printroom.recorder import Recorded

Command = Callable[..., None]

batch = click.argument("batch", type=click.IntRange(1, 2**62), required=False)
ids = click.argument("ids", nargs=-1, required=True, metavar="ID...")
who = click.option("--who", metavar="NAME", help="Who decides.  [default: your login name]")
backend = click.option(
    "--backend", type=click.Choice(["embedded", "elasticsearch"]), help="Search here, whatever the collection has."
)


verbose = click.option(
    "-v",
    "--verbose",
    is_flag=True,
    expose_value=False,
    callback=lambda context, option, asked: log_to_terminal() if asked else None,
    help="Log each stage, and the details of each failure.",
)


def query(*names: str, **overrides: Any) -> Callable[[Command], Command]:
    """An option for each of these fields of the query."""

    def decorate(command: Command) -> Command:
        for name in reversed(names):
            parameter, default = PARAMETERS[name], getattr(Query, name)
            flag = "--" + (parameter.name or name).replace("_", "-")
            kind: dict[str, Any] = {"multiple": True} if name in LISTS else {"default": default}
            if isinstance(default, bool):
                flag, kind["is_flag"] = flag + f"/--no-{name}" * default, True
            elif parameter.choices or isinstance(default, int):
                kind["type"] = click.Choice(parameter.choices) if parameter.choices else click.IntRange(0)
                kind["show_default"] = True
            flags = dict.fromkeys([flag, flag.replace("colour", "color")])
            command = click.option(*flags, name, metavar=parameter.form, help=parameter.help, **kind | overrides)(
                command
            )
        return command

    return decorate


where = query("where")


def output_format(*choices: str, default: str = "table") -> Callable[[Command], Command]:
    formats = click.Choice(choices or ["table", "jsonl", "csv"])
    return click.option("--format", "form", type=formats, default=default, show_default=True, help="How to print.")


def with_collection(command: Command) -> Command:
    """Adds --collection and -v, and passes the Collection as the first argument."""

    @click.option("--collection", metavar="FOLDER", help="[default: $PRINTROOM_COLLECTION or ./printroom-collection]")
    @verbose
    @wraps(command)
    def opened(collection: str | None, backend: Any = None, **arguments: object) -> None:
        from printroom.collection import Collection

        try:
            command(Collection(collection, backend=backend, progress=progress_bar.show), **arguments)
        finally:
            progress_bar.clear()

    return opened


def parse_region(context: click.Context, option: click.Parameter, typed: str | None) -> tuple[int, ...] | None:
    parts = [part.strip() for part in (typed or "").split(",")]
    if typed is not None and (len(parts) != 4 or not all(map(str.isdecimal, parts))):
        raise click.BadParameter("write X,Y,W,H in whole pixels, such as 120,40,300,500.")
    return tuple(map(int, parts)) if typed else None


region = click.option("--region", metavar="X,Y,W,H", callback=parse_region, help="A detail of the picture, in pixels.")


def follow(collection: Collection, recorded: Recorded, done: str) -> None:
    """The decision is told first, as it stands even if Elasticsearch then proves to be down."""
    say(f"{done} (batch {recorded.batch}).")
    if recorded.overruled:
        notice(
            f"That overrules: {' '.join(recorded.overruled)} `printroom decisions undo {recorded.batch}` takes it back."
        )
    if not collection.labels.follow():
        notice("Predictions will follow when the run that is under way ends.")
