"""Every command and endpoint at three sizes, with the disk and the anonymous memory that each size needs."""

import re
import shlex
import statistics
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import httpx2

from benchmarks.speed.bench import Bench
from benchmarks.speed.lines import Line, timed
from benchmarks.speed.memory import anonymous
from benchmarks.speed.running import command, compiled, served, settled
from indexer.store import Store
from indexer.store.elastic.state import SyncState
from indexer.store.settings import Server
from mappings.elasticsearch import mapping_version
from printroom import Collection

ROUNDS = 3  # of each request, about different works

# Capitals stand for what `names_for` gives. "man" is in about half of the titles, "dragon" in few.
COMMANDS = """
    status
    colours PICTURE
    search --where 'room=room 1'
    search man --no-meaning
    search man
    search --like ID
    search --like PICTURE
    search --colour blue@top
    search --where date=1600..1650 --sort date --page 20
    export
    export --scores --format jsonl
    sources PICTURE
    compare ID OTHER --figure OUT.png
    annotate PICTURE
    label list
    label suggest
    label history
    verdict list
    evaluate --method harmonic --features networks --labels genre --folds 2
    evaluate --method ch --features words --labels genre --folds 2
    study --by genre --no-tiles --output OUT
    index
    annotate
    label confirm LABEL ID
    label reject LABEL OTHER
    label undo
    label keep ID
    label add subjects=comet
    label rename subjects=comet meteor
    verdict record ID OTHER copy
    verdict undo
    decisions export OUT.jsonl
    decisions import OUT.jsonl
    decisions catalogue OUT.csv
    remove OTHER
"""
READINGS = """
    /progress
    /collection
    /search?where=room=room 1&FACETS
    /search?where=date=1600..1650&sort=date&histogram=true&FACETS
    /search?where=LABEL&FACETS
    /search?q=dragon&meaning=false
    /search?q=man&meaning=false
    /search?q=man&FACETS
    /search?q=WORDS
    /search?like=ID
    /search?like=ID&offset=500
    /search?like=ID&by=words
    /search?like=ID&by=hue:2,lightness
    /search?like=UPLOAD
    /search?colour=blue@top
    /export?where=room=room 1
    /map?like=ID
    /map
    /works/ID
    /works/ID/neighbours
    /pictures/ID
    /pictures/ID/thumbnail
    /pictures/ID/image
    /pictures/ID/predictions
    /pictures/UPLOAD/predictions
    /sources?picture=UPLOAD
    /compare?picture=ID&source=OTHER
    /figure?picture=ID&source=OTHER
    /labels
    /suggestions
    /suggestions?label=LABEL
    /verdicts
"""
FACETS = "&".join(f"facet={name}" for name in ("genre", "subjects", "maker", "room", "harmony", "hues"))
WORDS = ("a ship in a storm", "a king on his throne", "two lovers under a tree")  # each is new to the server

Figures = Iterator[tuple[str, str]]  # a row's name, and its cell for one size


def measure(bench: Bench) -> Iterator[Line]:
    sizes = sorted({1000, 10_000, bench.works})
    with compiled(bench):
        columns = [dict(_figures(bench, works)) for works in sizes]
    yield "| Works | " + " | ".join(f"{works:,}" for works in sizes) + " |"
    yield "|---" * (len(sizes) + 1) + "|"
    for row in columns[0]:
        yield f"| {row} | " + " | ".join(column[row] for column in columns) + " |"


def _figures(bench: Bench, works: int) -> Figures:
    with bench.copy(works) as folder:
        yield "Disk", f"{sum(path.stat().st_size for path in folder.rglob('*')) / 1e6:,.0f} MB"
        yield "The first `index`, less describing the pictures", bench.first_run(works)
        names = names_for(bench, folder)
        yield from _endpoints(folder, names)
        yield from _commands(folder, names[0], COMMANDS)
        _pretend_sent(folder)
        yield from _commands(folder, names[0], "kibana --output OUT.ndjson")


def names_for(bench: Bench, folder: Path) -> list[dict[str, str]]:
    """For each round."""
    results = Collection(folder).search(where="labels.genre=", facets="subjects", limit=2 * ROUNDS)
    ids, label = [hit.work.id for hit in results.hits], next(iter(results.facets["subjects"]))
    pictures = sorted((bench.data / "dore" / "images").iterdir())
    shared = {"LABEL": f"subjects={label}", "FACETS": FACETS, "OUT": str(folder.with_name("out"))}
    return [
        {"ID": ids[turn], "OTHER": ids[-1 - turn], "PICTURE": str(pictures[turn]), "WORDS": WORDS[turn], **shared}
        for turn in range(ROUNDS)
    ]


def filled(text: str, names: dict[str, str]) -> str:
    return re.sub("[A-Z]{2,}", lambda name: names[name[0]], text)


def _commands(folder: Path, names: dict[str, str], lines: str) -> Figures:
    for line in map(str.strip, lines.strip().splitlines()):
        seconds, megabytes = command(folder, *(filled(word, names) for word in shlex.split(line)))
        yield f"`{line}`", f"{seconds:.2f} s, {megabytes:,.0f} MB"


def _pretend_sent(folder: Path) -> None:
    """Kibana's objects are made from the folder alone, but only for a collection that has been sent to a server."""
    server = Server("http://localhost:9200")
    with Store(folder).write() as transaction:
        transaction.save_settings(replace(transaction.stored_settings, server=server))
        sent = SyncState(
            server.url, server.index, server.shards, mapping_version(), transaction.version("revision"), []
        )
    sent.save(Store(folder))


def _endpoints(folder: Path, rounds: list[dict[str, str]]) -> Figures:
    seconds: dict[str, list[float]] = {}
    with served(folder) as (client, pid):

        def ask(method: str, address: str, names: dict[str, str], **body: Any) -> httpx2.Response:
            answer, taken = timed(lambda: client.request(method, filled(address, names), **body))
            seconds.setdefault(f"`{method} {address}`", []).append(taken)
            return answer

        for names in rounds:
            names["UPLOAD"] = ask("POST", "/uploads", names, content=Path(names["PICTURE"]).read_bytes()).json()["id"]
            for address in map(str.strip, READINGS.strip().splitlines()):
                ask("GET", address, names)
        yield "The server's memory after the readings", f"{anonymous(pid):,.0f} MB"

        def write(address: str, **body: Any) -> Any:
            answer = ask("POST", address, {}, json=body).json()
            settled(client)  # so that the next is timed alone
            return answer

        names = rounds[0]
        write("/decisions/undo", **write("/decisions", label=names["LABEL"], confirm=[names["ID"]]))
        write("/verdicts/undo", **write("/verdicts", picture=names["ID"], source=names["OTHER"], relation="copy"))
        write("/labels", label="subjects=windmill sail")
        yield "The server's memory after the writes", f"{anonymous(pid):,.0f} MB"
    for row, taken in seconds.items():
        yield row, f"{1000 * statistics.median(taken):,.0f} ms"
