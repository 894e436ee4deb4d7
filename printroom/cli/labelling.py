"""`printroom label` and its verbs."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import click

from printroom.cli import options
from printroom.cli.terminal import counted, notice, print_json_lines, print_rows, say

if TYPE_CHECKING:
    from printroom.collection import Collection
    from printroom.labels import Recorded

_name = click.argument("name", metavar="[COLUMN=]LABEL")
_ids = click.argument("ids", nargs=-1, required=True, metavar="ID...")


@click.group()
def label() -> None:
    """Confirm, reject, add and rename labels, and review suggestions."""


@label.command()
@_name
@_ids
@options.who
@options.with_collection
def confirm(collection: "Collection", name: str, ids: tuple[str, ...], who: str | None) -> None:
    """Say that these works have a label."""
    recorded = collection.labels.confirm(name, ids, who=who, follow=False)
    _follow(collection, recorded, f"Confirmed {name} for {counted(recorded.count, 'work')}")


@label.command()
@_name
@_ids
@options.who
@options.with_collection
def reject(collection: "Collection", name: str, ids: tuple[str, ...], who: str | None) -> None:
    """Say that these works lack a label. It is never suggested for them again."""
    recorded = collection.labels.reject(name, ids, who=who, follow=False)
    _follow(collection, recorded, f"Rejected {name} for {counted(recorded.count, 'work')}")


@label.command()
@_name
@click.option("--description", default="", help="What it looks like, where the name does not say, as with a code.")
@options.who
@options.with_collection
def add(collection: "Collection", name: str, description: str, who: str | None) -> None:
    """Make a new label, or describe one that exists."""
    _follow(collection, collection.labels.add(name, description, who=who, follow=False), f"Added {name}")


@label.command()
@_name
@click.argument("to", metavar="NEW")
@options.who
@options.with_collection
def rename(collection: "Collection", name: str, to: str, who: str | None) -> None:
    """Rename a label, or merge it into another."""
    _follow(collection, collection.labels.rename(name, to, who=who, follow=False), f"Renamed {name} to {to}")


@label.command()
@click.argument("batch", type=click.IntRange(1, 2**62), required=False)
@options.with_collection
def undo(collection: "Collection", batch: int | None) -> None:
    """Take back the latest batch of decisions, or the one given."""
    recorded = collection.labels.undo(batch, follow=False)
    _follow(collection, recorded, f"Undid {counted(recorded.count, 'decision')}")


@label.command()
@_ids
@options.with_collection
def keep(collection: "Collection", ids: tuple[str, ...]) -> None:
    """Let held decisions stand for the pictures that these works now show."""
    say(f"Kept {counted(collection.labels.keep(ids), 'decision')}.")


@label.command()
@click.argument("name", metavar="[[COLUMN=]LABEL]", required=False)
@click.option("--unsure", is_flag=True, help="Those that would teach the most, in place of the likeliest.")
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True)
@options.output_format()
@options.with_collection
def suggest(collection: "Collection", name: str | None, unsure: bool, limit: int, form: str) -> None:
    """List the suggestions most worth reviewing, with labels that the catalogue probably omits."""
    records = [
        {
            "id": one.work.id,
            "file": os.path.basename(one.work.file) if form == "table" else one.work.file,
            **{key: value for key, value in vars(one).items() if key != "work"},
            "support": one.work.support.get(one.column, {}).get(one.label, []),
        }
        for one in collection.labels.suggestions(name, limit=limit, unsure=unsure)
    ]
    _print(records, form, "Nothing to review.")


@label.command("list")
@options.output_format()
@options.with_collection
def list_labels(collection: "Collection", form: str) -> None:
    """List every label, with its counts."""
    _print(collection.labels.counts(), form, "No labels yet. Make one with `printroom label add`.")


@label.command()
@options.output_format()
@options.with_collection
def history(collection: "Collection", form: str) -> None:
    """List every decision, with who made it and when."""
    records = [
        {
            **{key: getattr(one, key) for key in ("batch", "made", "who", "state", "kind", "work")},
            **{key: one.detail.get(key) for key in ("column", "label", "present", "to", "description")},
        }
        for one in collection.labels.history()
    ]
    _print(records, form, "No decisions yet.")


def _follow(collection: "Collection", recorded: "Recorded", done: str) -> None:
    """The decision is told first, as it stands even if Elasticsearch then proves to be down."""
    say(f"{done} (batch {recorded.batch}).")
    if not collection.labels.follow():
        notice("Predictions will follow when the run that is under way ends.")


def _print(records: Sequence[Mapping[str, object]], form: str, if_none: str) -> None:
    if not records:
        notice(if_none)
    elif form == "jsonl":
        print_json_lines(records)
    else:
        print_rows(form, [list(records[0]), *(list(record.values()) for record in records)])
