"""`printroom decisions` and its verbs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from printroom.cli import options
from printroom.cli.terminal import counted, notice, say

if TYPE_CHECKING:
    from printroom.collection import Collection

_FILES_NAMED = 20


@click.group()
def decisions() -> None:
    """Export and import decisions, and add them to a copy of the catalogue."""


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


def _name(heading: str, files: Sequence[str]) -> None:
    notice(heading)
    for file in files[:_FILES_NAMED]:
        notice(f"  {file}")
    if len(files) > _FILES_NAMED:
        notice(f"  and {len(files) - _FILES_NAMED:,} more")
