"""What a shard finds when it starts: its folder and its environment variables."""

import json
import math

from noria_core.files import write_atomically
from noria_core.jobs import gathering
from noria_core.jobs.folders import ShardFolder
from noria_core.jobs.protocol import SHARD_VARIABLE
from noria_core.privacy import QUIET_ENVIRONMENT
from noria_core.removal import remove
from noria_plugins.engines import Run
from noria_plugins.nodes.state import Order

_THREADS = (
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "LOKY_MAX_CPU_COUNT",
)
# Left alone, TensorFlow and JAX take most of a card at once, which is more than a share.
_ON_A_SHARE = {"TF_FORCE_GPU_ALLOW_GROWTH": "true", "XLA_PYTHON_CLIENT_PREALLOCATE": "false"}


def variables(order: Order, files: ShardFolder) -> dict[str, str]:
    """A job's own variables may change its thread counts, but not its cards or its folder."""
    launch = order.launch
    return {
        **QUIET_ENVIRONMENT,
        **dict.fromkeys(_THREADS, str(math.ceil(launch.slot.cpus))),
        "PYTHONUNBUFFERED": "1",
        **(_ON_A_SHARE if any(gpu.fraction < 1 for gpu in launch.slot.gpus) else {}),
        **launch.variables,
        **gathering.variables(launch),
        **order.gpus.variables,
        SHARD_VARIABLE: str(files.root),
    }


def set_up(run: Run) -> None:
    launch, job, files = run.launch, run.job, run.files
    remove(files.notice, files.listening, files.heard, files.refusal, files.brief)
    log = job.log(launch.number)
    for folder in (job.inputs, job.shared, files.outputs, run.checkpoint, run.scratch, log.parent):
        folder.mkdir(parents=True, exist_ok=True)
    log.touch()
    brief = {
        "count": launch.count,
        "together": launch.gathering is not None,
        "datasets": {name: str(path) for name, path in run.datasets.items()},
        "slot": launch.slot.model_dump(mode="json"),
    }
    write_atomically(files.brief, json.dumps(brief))
