"""Opens an ONNX network. ONNX Runtime is imported only by models that have one."""

import os
from collections.abc import Sequence
from typing import Any

_CUDA = "CUDAExecutionProvider"


def open_session(network: bytes, gpu_memory_mb: int = 0) -> Any:
    # A packaged model runs without Noria's own switches. ONNX Runtime reads this one when it is imported.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    granted = os.environ.get("OMP_NUM_THREADS", "")
    options.intra_op_num_threads = int(granted) if granted.isdecimal() else os.cpu_count() or 1
    # Idle threads would spin, and take the cores from other models and jobs.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    wanted = providers(onnxruntime.get_available_providers(), gpu_memory_mb)
    # If CUDA does not start, ONNX Runtime goes on with the CPU.
    return onnxruntime.InferenceSession(network, options, providers=wanted)


def runs_on_gpu(session: Any) -> bool:
    return _CUDA in session.get_providers()


def providers(offered: Sequence[str], gpu_memory_mb: int) -> list[tuple[str, dict[str, object]]]:
    cuda: dict[str, object] = {
        "gpu_mem_limit": gpu_memory_mb * 2**20,
        # The defaults double the arena, and time every convolution for each new size of batch.
        "arena_extend_strategy": "kSameAsRequested",
        "cudnn_conv_algo_search": "HEURISTIC",
        "cudnn_conv_use_max_workspace": 0,
        # TF32 keeps 10 bits of each number, and the head was fitted to vectors with 23.
        "use_tf32": 0,
    }
    first = [(_CUDA, cuda)] if gpu_memory_mb > 0 and _CUDA in offered else []
    return [*first, ("CPUExecutionProvider", {})]
