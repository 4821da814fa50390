"""The threads and the device that a training may use."""

import os
import sys

from noria_core.nodes import cuda


def thread_count() -> int:
    # OpenMP allows a list, with a count for each level of nesting.
    granted = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    return int(granted) if granted.isdecimal() and int(granted) else len(os.sched_getaffinity(0))


def has_gpu() -> bool:
    if not os.environ.get("CUDA_VISIBLE_DEVICES"):
        return False
    import torch

    if not (is_available := torch.cuda.is_available()) and cuda.has_driver():
        print(f"{cuda.UNAVAILABLE} The training runs on the CPU.", file=sys.stderr, flush=True)
    return is_available
