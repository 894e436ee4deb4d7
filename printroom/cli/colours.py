"""`printroom colours`."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import click

from printroom.cli import options
from printroom.cli.terminal import notice, print_json_lines, print_rows


@click.command()
@click.argument("pictures", nargs=-1, required=True, metavar="PICTURE...")
@options.output_format()
def colours(pictures: tuple[str, ...], form: str) -> None:
    """Describe the colour of pictures, or folders of them. Needs no collection and no model."""
    from mappings.colour import VALUES
    from printroom.colours import colours_of
    from printroom.tables import colour_cells

    failed = []

    def described() -> Iterator[dict[str, Any]]:
        for path, colour in colours_of(pictures):
            if isinstance(colour, dict):
                yield {"file": str(path), "colour": colour}
            else:
                failed.append(path)
                notice(str(colour))

    if form == "jsonl":
        print_json_lines(described())
    else:
        shown = click.format_filename
        rows = ([shown(one["file"], shorten=form == "table"), *colour_cells(one["colour"])] for one in described())
        print_rows(form, chain([["file", *VALUES]], rows))
    if failed:
        raise SystemExit(1)
