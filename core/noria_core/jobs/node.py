"""What this machine offers to jobs."""

import psutil
import pynvml

from noria_core.jobs.records import Slot
from noria_core.settings import Settings

# The services themselves need the rest.
_MEMORY_SHARE = 0.8


def node_capacity(settings: Settings) -> Slot:
    gpus = _count_gpus() if settings.gpus is None else len(settings.gpus)
    return Slot(
        cpus=settings.cpus or len(psutil.Process().cpu_affinity() or [0]),
        memory_mb=settings.memory_mb or int(psutil.virtual_memory().total * _MEMORY_SHARE) >> 20,
        gpus=tuple(range(gpus)),
    )


def _count_gpus() -> int:
    try:
        pynvml.nvmlInit()
    except pynvml.NVMLError:
        return 0  # No NVIDIA driver.
    try:
        return int(pynvml.nvmlDeviceGetCount())
    finally:
        pynvml.nvmlShutdown()
