"""`printroom set` and `printroom note`, with their verbs."""

from typing import TYPE_CHECKING, Any

import click

from printroom.cli import options
from printroom.cli.terminal import counted, print_records

if TYPE_CHECKING:
    from printroom.collection import Collection

_name = click.argument("name")


@click.group("set")
def sets() -> None:
    """Gather works into named, ordered sets."""


@sets.command()
@_name
@click.argument("ids", nargs=-1, metavar="[ID...]")
@click.option("--words", default="", help="Add every work that these words find.")
@options.where
@click.option("--before", metavar="ID", help="Put them before this member, moving those that are in the set.")
@options.who
@options.with_collection
def add(
    collection: Collection, name: str, ids: tuple[str, ...], words: str, where: tuple[str, ...], **how: Any
) -> None:
    """Add works by id, or all that a search finds."""
    found = [hit.work.id for hit in collection.export(words, where=where)] if words or where else []
    recorded = collection.sets.add(name, [*ids, *found], **how, follow=False)
    options.follow(collection, recorded, f"Put {counted(recorded.count, 'work')} in {name}")


@sets.command()
@_name
@options.ids
@options.who
@options.with_collection
def remove(collection: Collection, name: str, ids: tuple[str, ...], who: str | None) -> None:
    """Take works out of a set."""
    recorded = collection.sets.remove(name, ids, who=who, follow=False)
    options.follow(collection, recorded, f"Took {counted(recorded.count, 'work')} from {name}")


@sets.command()
@_name
@options.who
@options.with_collection
def delete(collection: Collection, name: str, who: str | None) -> None:
    """Empty a set."""
    options.follow(collection, collection.sets.remove(name, who=who, follow=False), f"Deleted {name}")


@sets.command()
@_name
@click.argument("to", metavar="NEW")
@options.who
@options.with_collection
def rename(collection: Collection, name: str, to: str, who: str | None) -> None:
    """Rename a set, or merge it into another."""
    options.follow(collection, collection.sets.rename(name, to, who=who, follow=False), f"Renamed {name} to {to}")


@sets.command("list")
@options.output_format()
@options.with_collection
def list_sets(collection: Collection, form: str) -> None:
    """List the sets. `search --where set=NAME` lists one in order."""
    records = [{"set": name, "works": len(ids)} for name, ids in collection.sets.all().items()]
    print_records(form, records, "No sets yet.")


@click.group()
def note() -> None:
    """Write notes on works and regions."""


@note.command("add")
@click.argument("work_id", metavar="ID")
@click.argument("text")
@options.region
@options.who
@options.with_collection
def add_note(collection: Collection, **said: Any) -> None:
    """Write a note."""
    options.follow(collection, collection.notes.add(**said, follow=False), "Noted")


@note.command("remove")
@click.argument("batch", type=click.IntRange(1, 2**62))
@options.who
@options.with_collection
def remove_note(collection: Collection, batch: int, who: str | None) -> None:
    """Take back a note."""
    options.follow(collection, collection.notes.remove(batch, who=who, follow=False), "Removed the note")


@note.command("list")
@click.argument("work", metavar="[ID]", required=False)
@options.output_format()
@options.with_collection
def list_notes(collection: Collection, work: str | None, form: str) -> None:
    """List every note, or those on one work."""
    notes = {work: collection.work(work).notes or []} if work else collection.notes.all()
    records = [
        {"id": work, **one, "region": one["region"] and tuple(one["region"])} for work in notes for one in notes[work]
    ]
    print_records(form, records, "No notes yet.")
