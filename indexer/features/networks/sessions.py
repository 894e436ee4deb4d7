"""Converted files, loaded once in each process and shared by its threads."""

import os
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from indexer.errors import PrintroomError
from indexer.features.networks.folder import REMEDY, Converted, model_folder
from mappings.arrays import Floats

PROBE_SHAPE = (1, 16, 64)

Loaded = TypeVar("Loaded")
_loading = threading.Lock()


def load(name: Converted, folder: Path | None, reader: Callable[[Path], Loaded]) -> Loaded:
    """What `reader` makes of a converted file. It is called once, however many threads ask."""
    with _loading:
        loaded: Loaded = _read(model_folder(folder) / name, reader)
    return loaded


def run(name: Converted, folder: Path | None, **inputs: NDArray[Any]) -> list[Floats]:
    """The outputs of a graph."""
    outputs: list[Floats] = load(name, folder, _open_graph).run(None, inputs)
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


def _open_graph(path: Path) -> Any:
    unsigned_weights = _read(path.parent / Converted.PROBE, _overflows)
    # Packing the weights takes as long as reading two texts, and a search usually has only one.
    return _open_session(path, unsigned_weights=unsigned_weights, pack=path.name != Converted.TEXT)


def _overflows(probe: Path) -> bool:
    """Whether this processor needs unsigned weights, which are exact everywhere but take over twice as long.

    Without VNNI, x86 adds pairs of unsigned-by-signed products in 16 bits. Trying it is surer than reading flags.
    """
    (means,) = _open_session(probe, unsigned_weights=False).run(None, {"ones": np.ones(PROBE_SHAPE, np.float32)})
    return not np.allclose(means, 1, atol=0.01)


def _open_session(path: Path, *, unsigned_weights: bool, pack: bool = True) -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read as the library starts
    import onnxruntime
    from onnxruntime.capi import onnxruntime_pybind11_state as failures

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # failures are raised; they need not be printed too
    threads = os.environ.get("OMP_NUM_THREADS", "")
    options.intra_op_num_threads = int(threads) if threads.isdecimal() else 0  # 0 is one for each core
    options.add_session_config_entry("session.disable_prepacking", str(int(not pack)))
    if unsigned_weights:
        options.add_session_config_entry("session.x64quantprecision", "1")
    else:  # the graphs are fused already, and only that conversion needs the optimiser
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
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
