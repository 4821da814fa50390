"""A shard's folder and environment, as a node prepares them."""

import json
import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil

from noria_core.jobs import gathering
from noria_core.jobs.folders import JobFolder
from noria_core.jobs.protocol import SHARD_VARIABLE, Shard
from noria_core.jobs.records import GpuShare, Slot
from noria_core.nodes.records import Gathering, Launch


def launch(number=0, count=1, gpus=0, gathering=None):
    cards = [GpuShare(number=n, vendor="nvidia", model="A100", fraction=1, memory_mb=40) for n in range(gpus)]
    slot = Slot(node="here", cpus=1, memory_mb=512, gpus=cards)
    where = {"number": number, "count": count, "slot": slot, "gathering": gathering}
    return Launch(grant=1, workspace="default", key="job", job=1, command=("python",), **where)


def meeting(address="127.0.0.1"):
    with socket.create_server((address, 0)) as probe:
        return Gathering(address=address, port=probe.getsockname()[1], own_address=address)


def prepare(root, launch, datasets=None):
    """The shard, and the variables of its process."""
    shard = Shard(JobFolder(root), launch.number)
    shard.files.root.mkdir(parents=True, exist_ok=True)
    brief = {
        "count": launch.count,
        "together": launch.gathering is not None,
        "datasets": datasets or {},
        "slot": launch.slot.model_dump(mode="json"),
    }
    shard.files.brief.write_text(json.dumps(brief))
    return shard, {**gathering.variables(launch), SHARD_VARIABLE: str(shard.files.root)}


@contextmanager
def running(variables, program, *words):
    """Runs a program of this environment, which must have succeeded by the end of the block."""
    quiet = {"OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}
    command = [Path(sys.executable).with_name(program), *words]
    with psutil.Popen(command, env=os.environ | quiet | variables, stdin=subprocess.DEVNULL) as process:
        try:
            yield process
            assert process.wait(300) == 0
        finally:
            # torchrun passes this on to its processes.
            if process.is_running():
                process.terminate()
