"""32 clients, each asking without pause, while an index run adds pictures to the collection that is served."""

import statistics
import subprocess
import time
from collections.abc import Iterator

from benchmarks.speed.bench import Bench
from benchmarks.speed.lines import Line
from benchmarks.speed.memory import anonymous
from benchmarks.speed.running import PRINTROOM, compiled, served, settled
from printroom import Collection
from tests.crowd import CLIENTS, crowding

SECONDS = 60
ADDED = ("dore", "impressions")  # folders of the data: enough to keep the run going beside the crowd
SAMPLE_SECONDS = 0.25


def measure(bench: Bench) -> Iterator[Line]:
    with compiled(bench), bench.copy() as folder, served(folder) as (client, pid):
        before = len(Collection(folder))
        sources = [bench.data / name / "images" for name in ADDED]
        line = [PRINTROOM, "index", *sources, "--collection", folder]
        with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as run:
            peaks, start, overlap = (0.0, 0.0), time.perf_counter(), 0.0
            with crowding(str(client.base_url)) as visits:
                while (passed := time.perf_counter() - start) < SECONDS:
                    overlap = passed if run.poll() is None else overlap
                    peaks = max(peaks[0], anonymous(pid)), max(peaks[1], anonymous(run.pid))
                    time.sleep(SAMPLE_SECONDS)
            passed = time.perf_counter() - start
            notices = run.communicate()[1]
        added, background = len(Collection(folder)) - before, settled(client)

    errors = [visit.error for visit in visits if visit.error] + [notices] * bool(run.returncode)
    errors += [background] * bool(background)
    goal = "goal: 0, SHORT" if errors else "goal: 0"
    yield f"{CLIENTS} clients for {passed:.0f} s on {before:,} works: {len(errors)} errors ({goal})"
    yield f"    an index run was under way for {overlap:.0f} s of them, and added {added:,} pictures"
    yield f"    {len(visits) / passed:.0f} requests a second; {_spread([visit.seconds for visit in visits])}"
    writes = [visit.seconds for visit in visits if visit.method == "POST"]
    yield f"    {len(writes):,} of the requests were writes; {_spread(writes)}"
    yield f"    at most {peaks[0]:,.0f} MB of anonymous memory in the server, and {peaks[1]:,.0f} MB in the run"
    yield from (f"    {error}" for error in sorted(set(errors))[:10])


def _spread(seconds: list[float]) -> str:
    centiles = statistics.quantiles(seconds, n=100, method="inclusive")
    return f"median {1000 * centiles[49]:,.0f} ms, 99th percentile {1000 * centiles[98]:,.0f} ms"
