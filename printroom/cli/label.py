"""`printroom label` and its verbs."""

import os
from typing import TYPE_CHECKING

import click

from printroom.cli import options
from printroom.cli.terminal import counted, print_records, say

if TYPE_CHECKING:
    from printroom.collection import Collection

_name = click.argument("name", metavar="[COLUMN=]LABEL")


@click.group()
def label() -> None:
    """Confirm, reject, add and rename labels, and review suggestions."""


@label.command()
@_name
@options.ids
@options.who
@options.with_collection
def confirm(collection: Collection, name: str, ids: tuple[str, ...], who: str | None) -> None:
    """Say that these works have a label."""
    recorded = collection.labels.confirm(name, ids, who=who, follow=False)
    options.follow(collection, recorded, f"Confirmed {name} for {counted(recorded.count, 'work')}")


@label.command()
@_name
@options.ids
@options.who
@options.with_collection
def reject(collection: Collection, name: str, ids: tuple[str, ...], who: str | None) -> None:
    """Say that these works lack a label. It is never suggested for them again."""
    recorded = collection.labels.reject(name, ids, who=who, follow=False)
    options.follow(collection, recorded, f"Rejected {name} for {counted(recorded.count, 'work')}")


@label.command()
@_name
@click.option("--description", default="", help="What it looks like, where the name does not say, as with a code.")
@options.who
@options.with_collection
def add(collection: Collection, name: str, description: str, who: str | None) -> None:
    """Make a new label, or describe one that exists."""
    options.follow(collection, collection.labels.add(name, description, who=who, follow=False), f"Added {name}")


@label.command()
@_name
@click.argument("to", metavar="NEW")
@click.option("--column", is_flag=True, help="The names are those of label columns.")
@options.who
@options.with_collection
def rename(collection: Collection, name: str, to: str, column: bool, who: str | None) -> None:
    """Rename a label, or merge it into another."""
    renaming = collection.labels.rename_column if column else collection.labels.rename
    options.follow(collection, renaming(name, to, who=who, follow=False), f"Renamed {name} to {to}")


@label.command()
@_name
@options.who
@options.with_collection
def remove(collection: Collection, name: str, who: str | None) -> None:
    """Take a label from every work, and stop predicting it."""
    options.follow(collection, collection.labels.remove(name, who=who, follow=False), f"Removed {name}")


@label.command()
@options.batch
@options.who
@options.with_collection
def undo(collection: Collection, batch: int | None, who: str | None) -> None:
    """Take back the latest batch of decisions, or the one given."""
    recorded = collection.labels.undo(batch, who=who, follow=False)
    options.follow(collection, recorded, f"Undid {counted(recorded.count, 'decision')}")


@label.command()
@options.ids
@options.with_collection
def keep(collection: Collection, ids: tuple[str, ...]) -> None:
    """Let held decisions stand for the pictures that these works now show."""
    say(f"Kept {counted(collection.labels.keep(ids), 'decision')}.")


@label.command()
@click.argument("name", metavar="[[COLUMN=]LABEL]", required=False)
@click.option("--words", default="", help="Only among the works that these words find.")
@click.option("--unsure", is_flag=True, help="Those that would teach the most, in place of the likeliest.")
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True)
@options.output_format()
@options.with_collection
def suggest(collection: Collection, name: str | None, words: str, unsure: bool, limit: int, form: str) -> None:
    """List the suggestions most worth reviewing, with labels that the catalogue probably omits."""
    records = [
        {
            "id": one.work.id,
            "file": os.path.basename(one.work.file) if form == "table" else one.work.file,
            **{key: value for key, value in vars(one).items() if key != "work"},
            "support": one.work.support.get(one.column, {}).get(one.label, []),
        }
        for one in collection.labels.suggestions(name, limit=limit, unsure=unsure, words=words)
    ]
    print_records(form, records, "Nothing to review.")


@label.command()
@click.argument("ids", nargs=-1, metavar="[ID...]")
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True, help="Works, if none is named.")
@options.output_format()
@options.with_collection
def iconclass(collection: Collection, ids: tuple[str, ...], limit: int, form: str) -> None:
    """Suggest Iconclass notations for these works, or for those without a label."""
    records = [
        {
            "id": one.work.id,
            "file": os.path.basename(one.work.file) if form == "table" else one.work.file,
            "rank": rank,
            "column": one.column,
            "notation": notation,
            "text": text,
        }
        for one in collection.labels.notations(ids, limit=limit)
        for rank, (notation, text) in enumerate(one.notations.items(), 1)
    ]
    print_records(form, records, "Every work has a label.")


@label.command("list")
@options.output_format()
@options.with_collection
def list_labels(collection: Collection, form: str) -> None:
    """List every label, with its counts."""
    print_records(form, collection.labels.counts(), "No labels yet. Make one with `printroom label add`.")


@label.command()
@options.output_format()
@options.with_collection
def history(collection: Collection, form: str) -> None:
    """List every decision, with who made it and when."""
    records = [
        {
            **{key: getattr(one, key) for key in ("batch", "made", "who", "state", "kind", "work")},
            **{key: one.detail.get(key) for key in ("column", "label", "present", "to", "description", "old", "new")},
        }
        for one in collection.labels.history()
    ]
    print_records(form, records, "No decisions yet.")
