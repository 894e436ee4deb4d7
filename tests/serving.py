"""The real `printroom serve`, in a process of its own, on a free port."""

import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager

import httpx2

COMMAND = [sys.executable, "-m", "printroom", "serve"]


@contextmanager
def server_process(collection_folder, *arguments, token=None):
    """Yields the process, and the address that it printed."""
    command = [*COMMAND, "--collection", collection_folder, "--port", 0, "--no-open", *arguments]
    environment = os.environ | {"PRINTROOM_TOKEN": token or ""}
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            printed = re.search(r"http://\S+", process.stdout.readline())
            assert printed, "The server did not start."
            httpx2.get(printed[0].partition("?")[0] + "api/progress", timeout=120, trust_env=False)
            yield process, printed[0]
        finally:
            process.send_signal(signal.SIGINT)
            try:
                process.wait(30)
            finally:
                process.kill()


@contextmanager
def serving(collection_folder, *arguments, token=None):
    """Yields the server's address, without a closing slash."""
    with server_process(collection_folder, *arguments, token=token) as (_, address):
        yield address.partition("?")[0].rstrip("/")
