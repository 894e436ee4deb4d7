"""`printroom annotate`."""

import os
from typing import TYPE_CHECKING, Any

import click

from printroom.cli import options
from printroom.cli.terminal import counted, notice, print_json_lines, print_rows

if TYPE_CHECKING:
    from printroom.collection import Collection


@click.command()
@click.argument("pictures", nargs=-1, metavar="[PICTURE]...")
@click.option("--method", metavar="harmonic|ch|lp|rw|ss|svm|rf", help="[default: harmonic]")
@click.option("--features", metavar="networks|words", help="[default: the best that the collection has]")
@click.option("--neighbours", "--neighbors", type=click.IntRange(1), help="Of label propagation.  [default: 10]")
@options.output_format()
@options.with_collection
def annotate(collection: Collection, pictures: tuple[str, ...], form: str, **method: Any) -> None:
    """Predict labels for every work, remembering the method; or label PICTUREs without indexing them."""
    if not pictures:
        count = collection.annotate(**method)
        notice(f"Annotated {counted(count, 'work')}." if count else "No labels to learn. Index with --labels COLUMN.")
        return
    predictions = zip(pictures, collection.predict(*pictures, **method), strict=True)
    found = [{"file": os.path.abspath(picture), **prediction} for picture, prediction in predictions]
    if form == "jsonl":
        print_json_lines(found)
        return
    rows: list[list[object]] = [["file", "column", "predicted", "score", "support"]]
    for picture, one in zip(pictures, found, strict=True):
        rows += [
            [picture, column, label, one["scores"][column][label], one["support"][column][label]]
            for column, labels in one["predicted"].items()
            for label in labels
        ] or [[picture, None, "(none)" if form == "table" else None, None, None]]
    print_rows(form, rows)
