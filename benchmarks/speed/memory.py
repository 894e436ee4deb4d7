"""Anonymous memory: what a program holds itself, without the mapped files that the system can drop. Linux only."""

import re
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

SAMPLE_SECONDS = 0.05


def anonymous(pid: int) -> float:
    """The megabytes that a process and its descendants hold now; 0 once it has ended."""
    kilobytes = 0
    with suppress(psutil.NoSuchProcess):
        for process in (parent := psutil.Process(pid), *parent.children(recursive=True)):
            with suppress(FileNotFoundError, ProcessLookupError):
                status = Path(f"/proc/{process.pid}/status").read_text()
                kilobytes += sum(map(int, re.findall(r"RssAnon:\s+(\d+)", status)))
    return kilobytes * 1024 / 1e6


def peak_anonymous(process: subprocess.Popen[Any]) -> float:
    """Wait for a process to end, and give the most megabytes that it and its descendants held together."""
    peak = 0.0
    while process.poll() is None:
        peak = max(peak, anonymous(process.pid))
        time.sleep(SAMPLE_SECONDS)
    return peak
