"""The command that sets up Kibana."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from printroom.cli import options
from printroom.cli.terminal import notice, say

if TYPE_CHECKING:
    from printroom.collection import Collection


@click.command()
@click.argument("url", required=False)
@click.option(
    "--base", metavar="URL", help="Where viewers' browsers reach `printroom serve`.  [default: http://127.0.0.1:8765]"
)
@click.option(
    "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write an NDJSON file to import by hand instead."
)
@options.with_collection
def kibana(collection: Collection, url: str | None, base: str | None, output: Path | None) -> None:
    """Install a data view, a saved search and dashboards in Kibana.

    URL is Kibana's address, with any base path and /s/SPACE. A second install replaces the first.
    """
    from printroom.kibana import DEFAULT_BASE, ndjson

    base = DEFAULT_BASE if base is None else base
    if url and not output:
        for link in collection.kibana(url, base=base):
            say(link)
    elif output and not url:
        output.write_bytes(ndjson(collection.kibana_objects(base=base)))
        notice(f"Wrote {output}. Import it in Kibana under Stack Management, Saved Objects.")
    else:
        raise click.UsageError("Give either Kibana's URL or --output FILE.")
    notice(f"Thumbnails and links need `printroom serve` running at {base}.")
