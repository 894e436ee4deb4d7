"""Converted files, loaded once in each process and shared by its threads."""

import os
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from numpy.typing import NDArray

from indexer.errors import PrintroomError
from indexer.features.networks.folder import REMEDY, Converted, model_folder
from mappings.arrays import Floats

Loaded = TypeVar("Loaded")
_loading = threading.Lock()


def load(name: Converted, folder: Path | None, reader: Callable[[Path], Loaded]) -> Loaded:
    """What `reader` makes of a converted file. It is called once, however many threads ask."""
    with _loading:
        loaded: Loaded = _read(model_folder(folder) / name, reader)
    return loaded


def run(name: Converted, folder: Path | None, **inputs: NDArray[Any]) -> list[Floats]:
    """The outputs of a graph."""
    outputs: list[Floats] = load(name, folder, _open_session).run(None, inputs)
    return outputs


@cache
def _read(path: Path, reader: Callable[[Path], Any]) -> Any:
    if not os.path.isfile(path):
        raise PrintroomError(f"{path.parent} lacks the models: `printroom index` fetches them. {REMEDY}")
    try:
        return reader(path)
    except (OSError, EOFError, RuntimeError, ValueError) as error:
        raise PrintroomError(
            f"{path} cannot be read. Copy the models again, or delete it and run `printroom index` to fetch them."
        ) from error


def _open_session(path: Path) -> Any:
    import onnxruntime
    from onnxruntime.capi import onnxruntime_pybind11_state as failures

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # failures are raised; they need not be printed too
    threads = os.environ.get("OMP_NUM_THREADS", "")
    options.intra_op_num_threads = int(threads) if threads.isdecimal() else 0  # 0 is one for each core
    # Without VNNI, x86 sums pairs of unsigned-by-signed products in 16 bits, which overflows. There, and only there,
    # this makes the weights unsigned as well.
    options.add_session_config_entry("session.x64quantprecision", "1")
    # Idle threads would otherwise spin, on the cores that the next network needs.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    try:
        return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"], enable_fallback=False)
    except (
        failures.Fail,
        failures.InvalidArgument,
        failures.InvalidGraph,
        failures.InvalidProtobuf,
        failures.NoSuchFile,
        failures.RuntimeException,
    ) as error:
        raise ValueError(error) from error
