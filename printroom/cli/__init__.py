"""The command line. Each command is a thin call on Collection, and imports what it needs only when it runs."""

import errno
import io
import sys
from typing import Any

import click

from indexer.errors import PrintroomError
from printroom.cli import (
    annotate,
    colours,
    decisions,
    evaluate,
    index,
    kibana,
    label,
    options,
    pages,
    people,
    search,
    serve,
    sets,
    sources,
    study,
    trace,
)
from printroom.cli.terminal import printable


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except PrintroomError as error:
            raise click.ClickException(printable(str(error))) from error
        except OSError as error:
            if error.errno in (None, errno.EPIPE):  # click ends quietly when a pipe closes
                raise
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(printable(f"{place}{error.strerror}. Mend that and run this again.")) from error


@click.group(
    cls=_Commands,
    commands=[
        serve.serve,
        index.index,
        search.search,
        sources.sources,
        sources.compare,
        sources.verdict,
        trace.trace,
        trace.plate,
        annotate.annotate,
        label.label,
        sets.sets,
        sets.note,
        people.people,
        pages.box,
        pages.views,
        decisions.decisions,
        decisions.backup,
        evaluate.evaluate,
        study.study,
        colours.colours,
        search.export,
        kibana.kibana,
        index.status,
        index.remove,
        index.restore,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@options.verbose
@click.version_option(package_name="printroom")
def main() -> None:
    """Index and search collections of prints and paintings."""
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="")


for _command in main.commands.values():  # so that the list of commands wraps their summaries, and does not cut them
    _command.short_help = _command.get_short_help_str(limit=200)
