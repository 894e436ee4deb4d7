"""`printroom decisions` and its verbs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from printroom.cli import options
from printroom.cli.terminal import counted, notice, print_records, say

if TYPE_CHECKING:
    from printroom.collection import Collection
    from printroom.decisions.history import Event

_FILES_NAMED = 20


@click.group()
def decisions() -> None:
    """List, undo, export and import decisions, and add them to a copy of the catalogue."""


_limit = click.option("--limit", type=click.IntRange(1, 10**9), default=50, show_default=True)


@decisions.command()
@click.argument("work", metavar="[ID]", required=False)
@click.option("--who", metavar="NAME", help="Only this person's.")
@_limit
@options.output_format()
@options.with_collection
def history(collection: Collection, form: str, **asked: Any) -> None:
    """List the latest decisions of every kind."""
    print_records(form, [_record(one) for one in collection.decisions.history(**asked)], "No decisions yet.")


@decisions.command()
@_limit
@options.output_format()
@options.with_collection
def disagreements(collection: Collection, limit: int, form: str) -> None:
    """List where people differ."""
    found = enumerate(collection.decisions.disagreements(limit=limit), 1)
    records = [{"question": at, **_record(one), "stands": one is sides[-1]} for at, sides in found for one in sides]
    print_records(form, records, "Nobody disagrees.")


@decisions.command()
@click.argument("batch", type=click.IntRange(1, 2**62))
@options.who
@options.with_collection
def undo(collection: Collection, batch: int, who: str | None) -> None:
    """Take back a batch of any kind."""
    options.follow(collection, collection.decisions.undo(batch, who=who, follow=False), "Undone")


@decisions.command()
@click.argument("file")
@options.with_collection
def export(collection: Collection, file: str) -> None:
    """Write every decision and verdict to a new file, as JSON Lines."""
    say(f"Wrote {counted(collection.decisions.export(file), 'decision')} to {file}.")


@decisions.command("import")
@click.argument("file")
@options.with_collection
def import_(collection: Collection, file: str) -> None:
    """Take in exported decisions. Doing so twice changes nothing."""
    imported = collection.decisions.import_(file, follow=False)
    say(f"Imported {counted(imported.added, 'decision')}; {imported.known:,} here already.")
    if imported.undone:
        say(f"Undid {counted(imported.undone, 'decision')} that the file had taken back.")
    if imported.held:
        notice(f"Held {counted(imported.held, 'decision')} on pictures that changed. See `printroom label history`.")
    if imported.unmatched:
        left_out = counted(sum(imported.unmatched.values()), "decision")
        _name(f"{left_out} matched no work. Index the pictures and import again:", list(imported.unmatched))
    if imported.stranded:
        _name(
            "These labels have decisions and are not in the catalogue; `label rename` joins them:", [*imported.stranded]
        )
    if not collection.decisions.follow():
        notice("Predictions will follow when the run that is under way ends.")


@decisions.command()
@click.argument("file")
@click.option("--since", metavar="DATE", help="Only the inventory numbers whose decisions have changed since then.")
@options.with_collection
def catalogue(collection: Collection, file: str, since: str | None) -> None:
    """Write the catalogue to a new CSV, with columns of confirmed, rejected and predicted labels."""
    written = collection.decisions.write_catalogue(file, since)
    say(f"Wrote {counted(written.rows, 'row')} to {file}, adding {', '.join(written.columns) or 'no column'}.")
    if written.without_row:
        _name("The catalogue has no row for these, so their decisions are not in it:", written.without_row)


def _record(event: Event) -> dict[str, object]:
    told = {key: getattr(event, key) for key in ("batch", "made", "who", "said", "state", "ids")}
    return told | {"undone_by": (event.undone or {}).get("who")}


def _name(heading: str, files: Sequence[str]) -> None:
    notice(heading)
    for file in files[:_FILES_NAMED]:
        notice(f"  {file}")
    if len(files) > _FILES_NAMED:
        notice(f"  and {len(files) - _FILES_NAMED:,} more")


@click.command()
@click.argument("folder")
@options.with_collection
def backup(collection: Collection, folder: str) -> None:
    """Copy the collection to a new folder, also while it is in use."""
    say(f"Copied {counted(len(collection.backup(folder)), 'work')}, with their decisions, to {folder}.")
