"""What the command line and the server add to a search."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson

from benchmarks.speed.bench import Bench
from benchmarks.speed.lines import Line, Ratio, in_turn
from benchmarks.speed.made import ROOMS
from benchmarks.speed.questions import FACETS
from benchmarks.speed.running import PRINTROOM, compiled, served
from printroom import Collection

SMALL = 1000
PROCESSES, REQUESTS = 15, 100


def measure(bench: Bench) -> Iterator[Line]:
    with compiled(bench):
        for works in sorted({SMALL, bench.works}):
            yield _process(bench.collection(works), works)
            yield _request(bench.collection(works), works)


def _process(folder: Path, works: int) -> Ratio:
    def ours(turn: int) -> bytes:
        filters = "--where", f"room=room {turn % ROOMS}", "--where", "date=1600..1700"
        return subprocess.check_output([PRINTROOM, "search", *filters, "--collection", folder])

    def theirs(_: int) -> bytes:
        return subprocess.check_output([sys.executable, "-c", "import numpy"])

    in_turn([0], ours, theirs)  # compiles both
    (printed, our_seconds), (_, their_seconds) = in_turn(range(PROCESSES), ours, theirs)
    lines = min(text.count(b"\n") for text in printed)
    work, quality = (
        f"`printroom search --where`, {works:,} works",
        f"it prints {lines} lines or more of hits and counts",
    )
    return Ratio(work, "importing NumPy", 1000 * our_seconds, 1000 * their_seconds, "ms", quality, times_at_most=4)


def _request(folder: Path, works: int) -> Ratio:
    collection = Collection(folder)
    examples = collection.search(limit=REQUESTS, facets=()).hits
    asked = [{"like": hit.work.id, "where": f"room=room {turn % ROOMS}"} for turn, hit in enumerate(examples)]
    with served(folder) as (client, _):

        def over_http(query: dict[str, str]) -> Any:
            return client.get("/search", params={**query, "facet": list(FACETS)}).json()

        sides = in_turn(asked, over_http, lambda query: collection.search(**query, facets=FACETS))
    (sent, http_seconds), (found, python_seconds) = sides
    same = sent == orjson.loads(orjson.dumps([results.as_dict() for results in found]))
    return Ratio(
        f"A search through HTTP, by example with a filter and {len(FACETS)} facets, {works:,} works",
        "the same through Python",
        1000 * http_seconds,
        1000 * python_seconds,
        "ms",
        f"the answers {'are the same' if same else 'DIFFER'}; the client's own time and its parsing are included",
        more_at_most=5,
        accurate=same,
    )
