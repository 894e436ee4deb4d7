"""Three nodes, three shards and a replica of each. One node is killed during loading, and another during searching.

Every answer is compared with the embedded back end's.
"""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from typing import Any

from benchmarks.speed.bench import Bench
from benchmarks.speed.lines import Line, timed
from benchmarks.speed.made import ROOMS
from benchmarks.speed.questions import FACETS, SPACE
from printroom import Collection, PrintroomError
from tests.elasticsearch_server import running_cluster

WORKS, SHARDS = 10_000, 3
SEARCHERS = 4
SECONDS_BEFORE, SECONDS_AFTER = 4, 8  # of searching, either side of the kill


def measure(bench: Bench) -> Iterator[Line]:
    works = min(WORKS, bench.works)
    with running_cluster() as cluster, bench.copy(works) as folder:
        embedded, remote = Collection(folder, backend="embedded"), Collection(folder, backend="elasticsearch")
        embedded.index()  # so that the run below changes no prediction
        hits = embedded.search(limit=ROOMS).hits
        searches = [{"like": hit.work.id, "by": SPACE, "where": f"room=room {at}"} for at, hit in enumerate(hits)]
        expected = [(asked, _answer(embedded, asked)) for asked in [*searches, {"histogram": True}]]
        master = cluster.master()

        def kill_midway(stage: str, done: int, total: int) -> None:
            if stage == "Sending to Elasticsearch" and 2 * done > total:
                master.stop()

        loader = Collection(folder, progress=kill_midway)
        _, seconds = timed(lambda: loader.index(elasticsearch=cluster.urls, shards=SHARDS, replicas=1))
        held = {hit.work.id for hit in remote.export()}
        lost = sum(hit.work.id not in held for hit in embedded.export())
        wrong = sum(_answer(remote, asked) != answer for asked, answer in expected)
        yield (
            f"Killing the master of 3 nodes while loading {works:,} works: {lost} lost{', SHORT' * bool(lost or wrong)}"
            f"\n    the load took {seconds:.0f} s; {wrong} of {len(expected)} answers differ from the embedded ones"
        )

        cluster.mend()
        end = time.monotonic() + SECONDS_BEFORE + SECONDS_AFTER

        def search(_: int) -> list[tuple[bool, float]]:
            outcomes = []
            for asked, answer in cycle(expected):
                found, seconds = timed(lambda asked=asked: _answer(remote, asked))
                outcomes.append((found == answer, seconds))
                if time.monotonic() > end:
                    break
            return outcomes

        master = cluster.master()
        with ThreadPoolExecutor(SEARCHERS) as pool:
            searchers = pool.map(search, range(SEARCHERS))
            time.sleep(SECONDS_BEFORE)
            master.stop()
            right, waits = zip(*(outcome for outcomes in searchers for outcome in outcomes), strict=True)
        yield (
            f"Killing the new master under {SEARCHERS} searchers: {right.count(False)} of {len(right):,} answers "
            f"failed or differ{', SHORT' * (not all(right))}\n    totals, {len(FACETS)} facets and hits compared; "
            f"the slowest took {max(waits):.1f} s"
        )


def _answer(collection: Collection, asked: dict[str, Any]) -> object:
    try:
        found = collection.search(facets=list(FACETS), **asked)
    except PrintroomError as error:
        return error
    return found.total, found.facets, found.histogram, {hit.work.id for hit in found.hits}
