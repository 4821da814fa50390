"""Opens an ONNX network. ONNX Runtime is imported only by models that have one."""

import contextlib
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from noria_components.runtime.providers import (
    CPU,
    CUDA,
    OPENVINO,
    Unavailable,
    cause_of,
    devices_of,
    require_provider,
    runtime,
    short_name,
)

MAX_WORKING_BYTES = 4 * 2**30

_CUDA, _CPU = "CUDAExecutionProvider", "CPUExecutionProvider"
_FATAL = 4
# The operator's name in a file, after the last byte of its length, which may be padded.
_LOOPS = (b"\x04Loop", b"\x00Loop")
_ARENA = threading.Lock()


@dataclass
class Placing:
    """The provider that a model prefers, the one that its networks got, and why the two differ."""

    preferred: str | None
    gpu_memory_mb: int = 0
    provider: str | None = None
    fallback: str | None = None


_placing: ContextVar[Placing] = ContextVar("placing")
WRAP_SESSION: ContextVar[Callable[[bytes, Any], Any]] = ContextVar("wrap", default=lambda _, session: session)
"""Gets each network that is opened, with its session. Calibration records their inputs through it."""


@contextlib.contextmanager
def preferring(provider: str | None, gpu_memory_mb: int = 0) -> Iterator[Placing]:
    """Holds for each network that is opened inside, in whichever part of a model."""
    token = _placing.set(placing := Placing(provider, gpu_memory_mb))
    try:
        yield placing
    finally:
        _placing.reset(token)


def open_session(
    network: bytes, gpu_memory_mb: int = 0, provider: str | None = None, options: Any = None
) -> Any:
    """On the preferred provider if that works. Otherwise on CUDA if it has memory there, or on the CPU."""
    placing, session = _placing.get(Placing(None)), None
    if wanted := provider or placing.preferred:
        try:
            if wanted == CUDA and not provider and not gpu_memory_mb:
                raise Unavailable("It was granted no GPU memory.")
            session = open_on(wanted, network, gpu_memory_mb, options)
        except Unavailable as error:
            placing.fallback = f"The model prefers {wanted}, and fell back. {error}"
    if session is None:
        usual = providers(runtime().get_available_providers(), gpu_memory_mb)
        # If CUDA does not start, ONNX Runtime goes on with the CPU.
        session = runtime().InferenceSession(network, options or session_options(), providers=usual)
    placing.provider = provider_of(session)
    return WRAP_SESSION.get()(network, session)


def open_file(network: Path, options: Any = None) -> Any:
    """For an adapter, whose weights may be large. On CUDA if the model that is loading has memory there."""
    placing = _placing.get(Placing(None))
    usual = providers(runtime().get_available_providers(), placing.gpu_memory_mb)
    session = runtime().InferenceSession(str(network), options or session_options(), providers=usual)
    placing.provider = provider_of(session)
    return session


def open_on(name: str, network: bytes, gpu_memory_mb: int = 0, options: Any = None) -> Any:
    """On that provider, or `Unavailable`. ONNX Runtime leaves to the CPU what a provider lacks."""
    if name == CPU:
        return runtime().InferenceSession(network, options or session_options(), providers=[_CPU])
    provider, options = require_provider(name), options or session_options()
    try:
        if provider.package == OPENVINO:
            return _on_openvino(network)
        if provider.package == "onnxruntime":
            chosen = [(provider.full_name, _cuda_options(gpu_memory_mb) if name == CUDA else {}), (_CPU, {})]
        else:
            chosen = None
            options.add_provider_for_devices(devices_of(provider.full_name)[:1], {})
        session = runtime().InferenceSession(network, options, providers=chosen, enable_fallback=False)
    except Exception as error:
        raise Unavailable(f"{name} cannot run the network: {cause_of(error)}.") from error
    if provider_of(session) != provider.name:
        raise Unavailable(f"{name} does not start. `noria doctor` says why.")
    return session


def session_options() -> Any:
    options = runtime().SessionOptions()
    options.intra_op_num_threads = granted_threads()
    # Idle threads would spin, and take the cores from other models and jobs.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # Otherwise a network's external data is looked for in the working folder.
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", os.devnull)
    options.add_session_config_entry("session.load_model_format", "ONNX")
    return options


@contextlib.contextmanager
def bounded_options(network: bytes) -> Iterator[Any]:
    """For a user's network, to be opened inside. It gets a heap of its own, which has a limit."""
    ort, options = runtime(), session_options()
    options.log_severity_level = _FATAL
    options.add_session_config_entry("session.use_env_allocators", "1")
    folded = str(2**20 + 4 * len(network))
    options.add_session_config_entry("optimization.constant_folding_max_output_size_in_bytes", folded)
    memory = ort.OrtMemoryInfo("Cpu", ort.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, ort.OrtMemType.DEFAULT)
    limit = {"max_mem": MAX_WORKING_BYTES + 2 * len(network), "arena_extend_strategy": 1}
    # A session keeps the heap that was registered last.
    with _ARENA:
        ort.create_and_register_allocator(memory, ort.OrtArenaCfg(limit))
        yield options


def has_loop(network: bytes) -> bool:
    return any(loop in network for loop in _LOOPS)


def provider_of(session: Any) -> str:
    return short_name(session.get_providers()[0])


def runs_on_gpu(session: Any) -> bool:
    return _CUDA in session.get_providers()


def providers(offered: Sequence[str], gpu_memory_mb: int) -> list[tuple[str, dict[str, object]]]:
    first = [(_CUDA, _cuda_options(gpu_memory_mb))] if gpu_memory_mb > 0 and _CUDA in offered else []
    return [*first, (_CPU, {})]


def _cuda_options(gpu_memory_mb: int) -> dict[str, object]:
    return {
        **({"gpu_mem_limit": gpu_memory_mb * 2**20} if gpu_memory_mb else {}),
        # The defaults double the arena, and time every convolution for each new size of batch.
        "arena_extend_strategy": "kSameAsRequested",
        "cudnn_conv_algo_search": "HEURISTIC",
        "cudnn_conv_use_max_workspace": 0,
        # TF32 keeps 10 bits of each number, and the head was fitted to vectors with 23.
        "use_tf32": 0,
    }


def _on_openvino(network: bytes) -> Any:
    from noria_components.runtime.open_vino import Session

    if has_loop(network):
        raise Unavailable("a Loop could not be stopped there")
    options = session_options()
    options.graph_optimization_level = runtime().GraphOptimizationLevel.ORT_DISABLE_ALL
    options.add_session_config_entry("session.disable_prepacking", "1")
    return Session(network, open_on(CPU, network, options=options), granted_threads())


def granted_threads() -> int:
    granted = os.environ.get("OMP_NUM_THREADS", "")
    return int(granted) if granted.isdecimal() else os.cpu_count() or 1
