"""The same features through Python, the command line and HTTP, at two sizes. Each is asked about another work."""

import json
import shlex
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.speed.bench import Bench
from benchmarks.speed.lines import Line, timed
from benchmarks.speed.running import command, compiled, served, settled
from benchmarks.speed.sizes import filled, names_for
from printroom import Collection

SMALL = 1000


class Feature(NamedTuple):
    """Capitals stand for what `names_for` gives."""

    python: Callable[[Collection, dict[str, str]], object]
    command: str | None
    route: str | None
    body: dict[str, Any] | None = None


FEATURES = {
    "Words, with regions": Feature(lambda c, n: c.search(n["WORDS"]), "search WORDS", "/search?q=WORDS"),
    "A phrase, less a word": Feature(
        lambda c, n: c.search('"man and" -woman', meaning=False),
        """search '"man and" -woman' --no-meaning""",
        '/search?q="man and" -woman&meaning=false',
    ),
    "Sources": Feature(lambda c, n: c.sources(n["ID"]), "sources ID", "/sources?picture=ID"),
    "Tracing one work": Feature(lambda c, n: c.trace(where={"id": n["ID"]}), "trace ID", "/trace?where=id=ID"),
    "A plate": Feature(
        lambda c, n: c.plate([n["ID"], n["OTHER"]], n["OUT"] + "1.png"),
        "plate OUT.png ID OTHER",
        "/plate?work=ID&work=OTHER",
    ),
    "Views": Feature(lambda c, n: c.views(n["ID"]), "views ID", "/works/ID"),
    "Iconclass suggestions": Feature(lambda c, n: c.labels.notations(), "label iconclass", "/suggestions/iconclass"),
    "Adding to a set": Feature(
        lambda c, n: c.sets.add("chosen", n["ID"]), "set add chosen ID", "/sets", {"name": "chosen", "ids": ["ID"]}
    ),
    "A note": Feature(
        lambda c, n: c.notes.add(n["ID"], "torn"), "note add ID torn", "/notes", {"work": "ID", "text": "torn"}
    ),
    "History": Feature(lambda c, n: c.decisions.history(), "decisions history", "/history"),
    "Disagreements": Feature(lambda c, n: c.decisions.disagreements(), "decisions disagreements", "/disagreements"),
    "A public view's first words": Feature(lambda c, n: c.public().search("man", meaning=False), None, None),
    "A dry run": Feature(lambda c, n: c.index(dry_run=True), "index --dry-run", None),
    "A backup": Feature(lambda c, n: c.backup(n["OUT"] + "1"), "backup OUT", None),
}


def measure(bench: Bench) -> Iterator[Line]:
    sizes = sorted({SMALL, bench.works})
    with compiled(bench):
        columns = [column for works in sizes for column in _columns(bench, works)]
    yield "| Seconds | " + " | ".join(f"{way}, {n:,}" for n in sizes for way in ("Python", "Command", "HTTP")) + " |"
    yield "|---" * (len(columns) + 1) + "|"
    for name, *cells in zip(FEATURES, *columns, strict=True):
        yield f"| {name} | " + " | ".join("" if cell is None else f"{cell:.3f}" for cell in cells) + " |"


def _columns(bench: Bench, works: int) -> list[list[float | None]]:
    with bench.copy(works) as folder:
        first, second, third = names_for(bench, folder)
        collection = Collection(folder)
        collection.search("woodcut")  # as a server does when it starts
        return [
            [timed(lambda one=one: one.python(collection, first))[1] for one in FEATURES.values()],
            [one.command and _commanded(folder, one.command, second) for one in FEATURES.values()],
            list(_asked(folder, third)),
        ]


def _commanded(folder: Path, line: str, names: dict[str, str]) -> float:
    return command(folder, *(filled(word, names) for word in shlex.split(line)))[0]


def _asked(folder: Path, names: dict[str, str]) -> Iterator[float | None]:
    with served(folder) as (client, _):
        for one in FEATURES.values():
            body = one.body and json.loads(filled(json.dumps(one.body), names))
            ask = partial(client.post, json=body) if body else client.get
            yield one.route and timed(partial(ask, filled(one.route, names)))[1]
            settled(client)
