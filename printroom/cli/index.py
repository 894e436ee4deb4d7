"""`printroom index`, `status` and `remove`."""

import gc
import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import click

from printroom.cli import options
from printroom.cli.terminal import counted, notice, print_json_lines, print_records, say

if TYPE_CHECKING:
    from indexer.pipeline.run import Summary
    from printroom.collection import Collection

_EXAMPLES = 5
_OBJECTS_BETWEEN_COLLECTIONS = 200_000  # at the default, a third of reading a large catalogue goes on seeking garbage
_FINDINGS = {
    "skipped": "Skipped",
    "rows_without_picture": "Rows without a picture",
    "ambiguous_rows": "Rows whose picture is in doubt, and that joined none",
    "pictures_without_row": "Pictures without a row",
    "unread_dates": "Dates kept as text only",
    "notes": "Notes on the catalogue",
    "left_out": "Files of removed works, left out until `printroom restore`",
    "stranded": "Labels that have decisions and are not in the catalogue (`label rename` or `label add` settles them)",
}
_PARAMETERS = (
    click.argument("sources", nargs=-1, metavar="[SOURCE]..."),
    click.option(
        "--catalogue", "--catalog", multiple=True, metavar="FILE", help="A table with a row for each picture."
    ),
    click.option("--no-catalogue", "--no-catalog", is_flag=True, help="Forget the catalogue."),
    click.option(
        "--column", "roles", multiple=True, metavar="ROLE=COLUMN", help="Which holds file, title, maker or date."
    ),
    click.option("--labels", multiple=True, metavar="COLUMN", help="A column of labels to learn and predict."),
    click.option("--one-of", multiple=True, metavar="COLUMN", help="A label column in which a work has one label."),
    click.option("--any-of", multiple=True, metavar="COLUMN", help="A label column in which it may have several."),
    click.option("--separators", metavar="CHARACTERS", help="What parts the values in a cell.  [default: |;]"),
    click.option(
        "--illustrations/--no-illustrations", default=None, help="Cut the pictures out of these sources' pages."
    ),
    click.option("--models/--no-models", default=None, help="Whether to use the neural networks."),
    click.option(
        "--network", type=click.Choice(["base", "large"]), help="Large is more accurate, and takes four times as long."
    ),
    click.option("--model-folder", metavar="FOLDER", help="Where the models are, for a machine that is offline."),
    click.option("--tiles", metavar="ROWSxCOLUMNS", help="Add the MPEG-7-style descriptors, with tiles such as 4x4."),
    click.option("--no-tiles", is_flag=True, help="Switch those descriptors off."),
    click.option(
        "--elasticsearch", multiple=True, metavar="URL", help="Keep a copy here and search it; repeat for more nodes."
    ),
    click.option("--no-elasticsearch", is_flag=True, help="Forget the server."),
    click.option("--index-name", metavar="NAME", help="The alias in Elasticsearch.  [default: printroom]"),
    click.option("--shards", type=click.IntRange(1)),
    click.option("--replicas", type=click.IntRange(0)),
    click.option("--rebuild", is_flag=True, help="Fill a new Elasticsearch index, and swap it in."),
    click.option("--fetch-from", multiple=True, metavar="HOST", help="A private host that a catalogue may lead to."),
    click.option("--cluster", metavar="ADDRESS", help="Describe the pictures on this Dask scheduler's workers."),
    click.option("--device", metavar="cpu|cuda", default="cpu", help="Run the networks there; cuda is an NVIDIA GPU."),
    click.option("--allow-loss", is_flag=True, help="Go on although many works lose their files or rows."),
    click.option("--refit", is_flag=True, help="Fit the vocabulary anew, and try unreadable files again."),
)


def with_index_options(command: options.Command) -> options.Command:
    for parameter in reversed(_PARAMETERS):
        command = parameter(command)
    return command


@click.command()
@with_index_options
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
@options.output_format("table", "json")
@options.with_collection
def index(collection: Collection, sources: tuple[str, ...], form: str, **given: Any) -> None:
    """Add folders, files, IIIF addresses or a catalogue of addresses, and bring the collection up to date."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    index_and_report(collection, sources, index_options(given), form)


def index_and_report(
    collection: Collection, sources: tuple[str, ...], chosen: dict[str, Any], form: str = "table"
) -> str:
    """Returns the last line that it printed, which sums the run up."""
    from indexer.pipeline.jobs import NotSentError

    try:
        summary = collection.index(*sources, **chosen)
    except NotSentError as error:
        _report(error.summary, form)
        raise
    return _report(summary, form, chosen.get("dry_run", False))


def parse_tiles(typed: str | None) -> tuple[int, int] | None:
    if typed is None:
        return None
    found = re.fullmatch(r"(\d{1,6}) ?[x×] ?(\d{1,6})", typed.strip().lower())
    if not found:
        raise click.BadParameter("write ROWSxCOLUMNS, such as 4x4.", param_hint="--tiles")
    return int(found[1]), int(found[2])


def index_options(given: dict[str, Any]) -> dict[str, Any]:
    if not all("=" in pair for pair in given["roles"]):
        raise click.BadParameter("write ROLE=COLUMN, such as file=Scan.", param_hint="--column")
    given |= {name: given[name] or None for name in ("catalogue", "elasticsearch", "fetch_from")}
    given["tiles"] = parse_tiles(given["tiles"])
    for name in ("catalogue", "elasticsearch", "tiles"):
        if given.pop(f"no_{name}"):
            given[name] = False
    kinds = {column: kind for kind in ("one-of", "any-of") for column in given.pop(kind.replace("-", "_"))}
    roles = dict(pair.split("=", 1) for pair in given["roles"])
    return given | {"kinds": kinds, "roles": roles, "labels": given["labels"] or None}


def _report(summary: Summary, form: str = "table", dry_run: bool = False) -> str:
    settings = summary.settings
    if settings.roles:
        notice("Columns: " + ", ".join(f"{role} = {column}" for role, column in settings.roles.items()))
    for column, how in settings.labels.items():
        notice(f"Labels: {column} is {'one-of' if how.one_of else 'any-of'}, split on {' or '.join(how.separators)}")
    if lists := [f"{column} ({' '.join(marks[1:])})" for column, marks in settings.lists.items()]:
        notice(f"Lists: {', '.join(lists)}")
    for line in _finding_lines(vars(summary.findings), _EXAMPLES):
        notice(line)
    for change in summary.respelt:
        notice(f"In the catalogue, {change}. Decisions follow; `printroom label undo BATCH` keeps the two apart.")
    if summary.repaired:
        notice(f"Rebuilt what was damaged or gone: {', '.join(summary.repaired)}.")
    for source in summary.absent_sources:
        notice(f"{source} is not there. Its works stay, marked missing, until you run `printroom remove --missing`.")
    if summary.held:
        notice(f"{counted(summary.held, 'decision')} held, as its file shows another picture: see `label history`.")
    counts = {"added": summary.added, "changed": summary.changed, "moved": summary.moved, "missing": summary.missing}
    counts["skipped"] = len(summary.findings.skipped)
    further = {"recatalogued": summary.recatalogued, "annotated": summary.annotated, "sent to the server": summary.sent}
    further["removed and left out"] = len(summary.findings.left_out)
    counts |= {what: count for what, count in further.items() if count}
    line = f"{counted(summary.works, 'work')}: {', '.join(f'{count:,} {what}' for what, count in counts.items())}."
    line = f"Nothing was changed. A run would leave {line}" if dry_run else line
    if summary.would_stop:
        notice(f"A real run would stop: {summary.would_stop}")
    if form == "json":
        print_json_lines([summary.as_dict()])
    else:
        say(line)
    return line


def _finding_lines(findings: Mapping[str, Any], most: int | None) -> Iterator[str]:
    for name, heading in _FINDINGS.items():
        found = findings.get(name)
        lines = [f"{path}: {cause}" for path, cause in found.items()] if isinstance(found, dict) else found
        if lines:
            yield f"{heading}: {len(lines):,}"
            yield from (f"  {line}" for line in lines[:most])
            if most is not None and len(lines) > most:
                yield "  … `printroom status --all` lists the rest"


@click.command()
@click.option("--all", "everything", is_flag=True, help="List every file and row that the last run remarked on.")
@options.output_format("table", "jsonl")
@options.with_collection
def status(collection: Collection, everything: bool, form: str) -> None:
    """Show what the collection holds, and what is stale."""
    found = collection.status()
    if form == "jsonl":
        print_json_lines([found])
        return
    lines = [
        ("Collection", found["collection"]),
        ("Works", f"{found['works']:,} ({found['missing']:,} missing)"),
        *(("Source", source) for source in found["sources"]),
        *(("Catalogue", path) for path in found["catalogues"]),
        ("Columns", ", ".join(found["columns"])),
        *(("Labels", f"{column}: {_in_words(facts)}") for column, facts in found["labels"].items()),
        ("Described by", ", ".join(found["steps"])),
        ("Stale", found["stale"] and f"{', '.join(found['stale'])}. `printroom index` brings these up to date."),
        ("Decisions", f"{found['decisions']:,} ({found['held']:,} held for review)"),
        ("Elasticsearch", found["elasticsearch"] and _in_words(found["elasticsearch"])),
    ]
    for heading, text in lines:
        if text:
            say(f"{heading:<14}{text}")
    for line in _finding_lines(found["findings"] or {}, None if everything else _EXAMPLES):
        say(line)


def _in_words(facts: Mapping[str, object]) -> str:
    shown = {name: ("yes" if value else "no") if isinstance(value, bool) else value for name, value in facts.items()}
    return ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in shown.items() if value is not None)


@click.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--missing", is_flag=True, help="The works whose files are gone.")
@options.where
@options.with_collection
def remove(collection: Collection, ids: tuple[str, ...], missing: bool, where: tuple[str, ...]) -> None:
    """Take works out of the collection. No file and no decision is deleted."""
    count = collection.remove(ids, where=[*where, *(["work.missing=yes"] if missing else [])])
    say(f"Removed {counted(count, 'work')}.")


@click.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--all", "everything", is_flag=True, help="Every removed work.")
@options.with_collection
def restore(collection: Collection, ids: tuple[str, ...], everything: bool) -> None:
    """Bring removed works back, with their decisions. Without ids, list them."""
    removed = collection.removed()
    if not (wanted := [*ids, *(removed if everything else ())]):
        print_records("table", [{"id": work, "file": file} for work, file in removed.items()], "No work is removed.")
        return
    _report(collection.restore(wanted))
    if away := collection.removed().keys() & set(map(str.lower, wanted)):
        notice(f"{counted(len(away), 'work')} will return when `printroom index` finds the picture.")
