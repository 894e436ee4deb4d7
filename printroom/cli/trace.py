"""`printroom trace` and `printroom plate`."""

import os
import sys
from typing import TYPE_CHECKING, Any

import click

from printroom.cli import options
from printroom.cli.terminal import counted, notice, print_json_lines, print_records, print_rows, say

if TYPE_CHECKING:
    from printroom.collection import Collection
    from search.tracing.tracer import Trace

_within = click.option("--within", is_flag=True, help="Only among the selection, and not against the whole collection.")


@click.command()
@click.argument("ids", nargs=-1, metavar="[ID...]")
@options.where
@_within
@click.option("--motifs", is_flag=True, help="List the recurring figures, in place of the chains.")
@options.output_format("table", "jsonl", "csv", "graphml")
@options.with_collection
def trace(
    collection: Collection, ids: tuple[str, ...], where: tuple[str, ...], within: bool, motifs: bool, form: str
) -> None:
    """Find who copied whom, for some works or for all."""
    if motifs and form == "graphml":
        raise click.UsageError("GraphML holds the chains. List motifs as a table, jsonl or csv.")
    found = collection.trace(where=[*where, *(f"work.id={one}" for one in ids)], within=within)
    for line in found.notices:
        notice(line)
    counts = counted(len(found.chains), "chain"), counted(len(found.motifs), "motif")
    notice(f"{counted(found.traced, 'work')}: {', '.join(counts)}.")
    if motifs:
        records = [{"motif": number, **vars(one)} for number, details in enumerate(found.motifs, 1) for one in details]
        print_records(form, records, "No figure recurs in three different works.")
    elif form == "graphml":
        sys.stdout.write(found.graphml().decode())
    elif form == "jsonl":
        print_json_lines(found.as_dict()["chains"])
    else:
        print_rows(form, found.table() if form == "csv" else _brief(found))


def _brief(found: Trace) -> list[list[object]]:
    rows: list[list[object]] = [["chain", "id", "work", "", "id", "work", "relation", "by", "score"]]
    for number, chain in enumerate(found.chains, 1):
        names = {
            work.id: work.catalogue.get(found.roles.get("title", "")) or os.path.basename(work.file)
            for work in chain.works
        }
        for edge in chain.edges:
            ends = [edge.source, names[edge.source], "→" if edge.basis else "–", edge.target, names[edge.target]]
            rows.append([number, *ends, edge.relation + ", reversed" * edge.mirrored, edge.basis, edge.score])
    return rows


@click.command()
@click.argument("file")
@click.argument("ids", nargs=-1, metavar="[ID...]")
@click.option("--set", "name", metavar="NAME", help="The works of this set, in its order.")
@click.option("--family", metavar="ID", help="This work's family, the earliest first.")
@click.option(
    "--chain", type=click.IntRange(1), metavar="NUMBER", help="As `trace` numbers them, with the same --where."
)
@click.option("--motif", type=click.IntRange(1), metavar="NUMBER", help="Likewise.")
@options.where
@_within
@click.option("--caption", metavar="TEMPLATE", help="[default: {number}. {maker}, {title}, {date}]")
@click.option("--columns", type=int, help="Pictures to a row.")
@click.option("--aligned", is_flag=True, help="Bring each into the first one's frame, and the same way round.")
@options.with_collection
def plate(
    collection: Collection,
    file: str,
    ids: tuple[str, ...],
    name: str | None,
    family: str | None,
    chain: int | None,
    motif: int | None,
    where: tuple[str, ...],
    within: bool,
    **how: Any,
) -> None:
    """Write a figure for publication, as PDF or PNG."""
    if sum(map(bool, (ids, name, family, chain, motif))) != 1:
        raise click.UsageError("Give ids, or one of --set, --family, --chain and --motif.")
    works: list[Any] = list(ids)
    if name:
        works = [hit.work for hit in collection.export(where=[f"work.set={name}", *where])]
    elif family:
        own = collection.work(family)
        kin = f"work.family={own.family}" if own.family else f"work.id={own.id}"
        works = [hit.work for hit in collection.export(where=[kin, *where], sort="date")]
    elif number := chain or motif:
        found = collection.trace(where=where, within=within)
        groups: list[Any] = [one.works for one in found.chains] if chain else found.motifs
        if number > len(groups):
            raise click.UsageError(f"The trace has only {counted(len(groups), 'chain' if chain else 'motif')}.")
        works = groups[number - 1]
    collection.plate(works, file, **how)
    say(f"Wrote {file}, with {counted(len(works), 'picture')}.")
