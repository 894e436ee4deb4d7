"""`printroom evaluate`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from printroom.cli import options
from printroom.cli.terminal import counted, notice, print_json_lines, print_rows

if TYPE_CHECKING:
    from printroom.collection import Collection


@click.command()
@click.option(
    "--method",
    "methods",
    multiple=True,
    metavar="NAME",
    help="harmonic, ch, lp, rw, ss, svm or rf; lp5 has five neighbours. May be repeated.  [default: all]",
)
@click.option("--features", multiple=True, type=click.Choice(["networks", "words"]), help="[default: all that it has]")
@click.option("--labels", "columns", multiple=True, metavar="COLUMN", help="A label column.  [default: all]")
@click.option("--group", metavar="COLUMN", help="Keep works with the same value on one side of each split.")
@click.option("--folds", default=10, show_default=True, help="How many parts the labelled works are split into.")
@click.option("--per-label", is_flag=True, help="Give the figures of each label.")
@click.option("--plot", metavar="FILE", help="Draw the learning curve into a .png, .svg or .pdf file.")
@options.output_format()
@options.with_collection
def evaluate(collection: Collection, per_label: bool, plot: str | None, form: str, **asked: Any) -> None:
    """Measure how well each method finds the collection's own labels."""
    from printroom.evaluation.results import HEADINGS, plot_file

    path = None if plot is None else plot_file(plot)
    evaluation = collection.evaluate(curve=path is not None, **asked)
    figures = evaluation.per_label if per_label else evaluation.table
    records = [asdict(one) for one in figures]
    if form == "jsonl":
        print_json_lines(records)
    elif form == "csv":
        print_rows(form, [list(records[0]), *(list(record.values()) for record in records)])
    else:
        names = ["method", "features", *(["column", "label", "examples"] if per_label else [])]
        rows = ([*(getattr(one, name) for name in names), *map(one.text, HEADINGS)] for one in figures)
        print_rows(form, [[*names, *HEADINGS.values()], *rows])
    notice(f"Mean ± standard deviation over {evaluation.folds} folds of {counted(evaluation.works, 'labelled work')}.")
    for line in evaluation.notices:
        notice(line)
    if path is not None:
        evaluation.plot(path)
        notice(f"Drew the learning curve in {path}.")
