"""`printroom people` and its verbs."""

from typing import TYPE_CHECKING

import click

from printroom.cli import options
from printroom.cli.terminal import print_records, say

if TYPE_CHECKING:
    from printroom.collection import Collection


@click.group()
def people() -> None:
    """Give colleagues links of their own to the page."""


@people.command()
@click.argument("name")
@click.option("--base", default="http://127.0.0.1:8765", show_default=True, metavar="URL", help="Where they reach it.")
@options.with_collection
def add(collection: Collection, name: str, base: str) -> None:
    """Print a new link for someone. It cannot be shown again, and replaces any that they had."""
    say(f"{base.rstrip('/')}/?token={collection.people.add(name)}")


@people.command()
@click.argument("name")
@options.with_collection
def revoke(collection: Collection, name: str) -> None:
    """Stop someone's link from working, at once."""
    collection.people.revoke(name)
    say(f"Revoked the link of {name}.")


@people.command("list")
@options.output_format()
@options.with_collection
def list_people(collection: Collection, form: str) -> None:
    """List those who have a link."""
    print_records(form, [{"name": name, "made": made} for name, made in collection.people.all().items()], "Nobody yet.")
