"""Converted files, loaded once in each process and shared by its threads."""

import os
import threading
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from indexer.errors import PrintroomError
from mappings.arrays import Floats

REMEDY = "Name a folder that holds the models with --model-folder, or do without them with --no-models."
CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
NO_GPU = "Or leave out --device."

_loading = threading.Lock()


def model_folder(folder: Path | None) -> Path:
    """The folder given, else $PRINTROOM_MODELS, else one in the user's cache."""
    if named := folder or os.environ.get("PRINTROOM_MODELS"):
        return Path(named).expanduser().absolute()
    from platformdirs import user_cache_path

    return user_cache_path("printroom", appauthor=False) / "models"


def graph_files(*graphs: str) -> list[str]:
    return [graph + suffix for graph in graphs for suffix in (".onnx", ".weights")]


def load[Loaded](name: str, folder: Path | None, reader: Callable[..., Loaded], *options: object) -> Loaded:
    """What `reader` makes of a converted file. It is called once, however many threads ask."""
    with _loading:
        loaded: Loaded = _read(model_folder(folder) / name, reader, *options)
    return loaded


def run(graph: str, folder: Path | None, device: str, pack: bool = True, **inputs: NDArray[Any]) -> list[Floats]:
    outputs: list[Floats] = load(f"{graph}.onnx", folder, _open_session, device, pack).run(None, inputs)
    return outputs


@cache
def _read(path: Path, reader: Callable[..., Any], *options: object) -> Any:
    if not os.path.isfile(path):
        raise PrintroomError(f"{path.parent} lacks the models: `printroom index` fetches them. {REMEDY}")
    try:
        return reader(path, *options)
    except (OSError, EOFError, RuntimeError, ValueError) as error:
        raise PrintroomError(
            f"{path} cannot be read. Copy the models again, or delete it and run `printroom index` to fetch them."
        ) from error


def _runtime() -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read as the library starts
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


def _open_session(path: Path, device: str, pack: bool = True) -> Any:
    require(device)
    onnxruntime = _runtime()
    failures = onnxruntime.capi.onnxruntime_pybind11_state
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # failures are raised; they need not be printed too
    threads = os.environ.get("OMP_NUM_THREADS", "")
    options.intra_op_num_threads = int(threads) if threads.isdecimal() else 0  # 0 is one for each core
    options.add_session_config_entry("session.disable_prepacking", str(int(not pack)))
    if device == CPU:  # the graphs are fused already
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    # Idle threads would otherwise spin, on the cores that the next network needs.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    if device == CUDA:
        onnxruntime.preload_dlls()  # those of NVIDIA's Python packages
    try:
        session = onnxruntime.InferenceSession(path, options, [device], enable_fallback=False)
    except (
        failures.Fail,
        failures.InvalidArgument,
        failures.InvalidGraph,
        failures.InvalidProtobuf,
        failures.NoSuchFile,
        failures.RuntimeException,
    ) as error:
        raise ValueError(error) from error
    if device not in session.get_providers():  # it would go on without, many times slower
        raise PrintroomError(f"ONNX Runtime could not start CUDA. Check `nvidia-smi`. {NO_GPU}")
    return session


def require(device: str) -> None:
    if not find_spec("onnxruntime"):
        raise PrintroomError("ONNX Runtime is missing, as on Intel Macs and macOS 13. Add --no-models.")
    if device == CUDA and CUDA not in _runtime().get_available_providers():
        raise PrintroomError(
            f"This ONNX Runtime has no CUDA. Uninstall it, and install `onnxruntime-gpu[cuda,cudnn]`. {NO_GPU}"
        )
