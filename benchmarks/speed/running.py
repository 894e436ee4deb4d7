"""printroom as its users meet it: commands in processes of their own, and a client of the server."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import httpx2

from benchmarks.speed.bench import Bench
from benchmarks.speed.memory import peak_anonymous
from tests.serving import server_process

PRINTROOM = str(Path(sys.executable).with_name("printroom"))
TIMEOUT_SECONDS, POLL_SECONDS = 600, 0.05


@contextmanager
def compiled(bench: Bench) -> Iterator[None]:
    """Processes keep their bytecode, as in an ordinary installation. Without it, NumPy's own import is far slower."""
    with patch.dict(os.environ, PYTHONDONTWRITEBYTECODE="", PYTHONPYCACHEPREFIX=str(bench.folder / "bytecode")):
        yield


def command(folder: Path, *arguments: object) -> tuple[float, float]:
    """The seconds and the most anonymous megabytes that it takes."""
    line = [PRINTROOM, *map(str, arguments)]
    environment = os.environ | {"PRINTROOM_COLLECTION": str(folder)}
    with tempfile.TemporaryFile("w+") as notices, ThreadPoolExecutor(1) as watcher:
        start = time.perf_counter()
        process = subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=notices, env=environment)
        peak = watcher.submit(peak_anonymous, process)
        if process.wait():
            notices.seek(0)
            raise SystemExit(f"{' '.join(line)}: {notices.read()}")
        return time.perf_counter() - start, peak.result()


@contextmanager
def served(folder: Path) -> Iterator[tuple[httpx2.Client, int]]:
    """A client of the API, which raises on an error, and the server's process id. The text network is loaded."""
    with server_process(folder) as (process, address):
        hooks = {"response": [httpx2.Response.raise_for_status]}
        with httpx2.Client(
            base_url=address + "api", timeout=TIMEOUT_SECONDS, trust_env=False, event_hooks=hooks
        ) as client:
            client.get("/search", params={"q": "woodcut"})
            settled(client)
            yield client, process.pid


def settled(client: httpx2.Client) -> str | None:
    """Wait for the first index run, and for predictions to follow the decisions. Gives the error of either."""
    while (state := client.get("/progress").json())["updating"] or state["indexing"]:
        time.sleep(POLL_SECONDS)
    return state["error"]
