"""Two processes of unlike speed train one model: batches split evenly, and split by measured speed.

Each has a core of its own. The second stands for a slower device by doing its arithmetic several times.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.figures import Figure, at_least, report
from noria_core.jobs import gathering
from noria_core.jobs.protocol import SHARD_VARIABLE
from noria_core.jobs.records import Slot
from noria_core.nodes.records import Launch

SLOWDOWN, BATCH, WIDTH, STEPS, ROUNDS = 3, 8192, 256, 10, 5


def member() -> None:
    import torch
    from torch import nn

    from noria import distributed, job

    rank = int(os.environ["RANK"])
    os.sched_setaffinity(0, {sorted(os.sched_getaffinity(0))[rank]})
    repeats = SLOWDOWN if rank else 1
    batch = torch.randn(2, BATCH, WIDTH, generator=torch.Generator().manual_seed(0)).unbind()

    def loss(model, x, y):
        return sum(nn.functional.mse_loss(answer, y) for answer in model(x)) / repeats

    class Network(nn.Sequential):
        def forward(self, x):
            return [nn.Sequential.forward(self, x) for _ in range(repeats)]

    def train(sample):
        model = Network(*(one for _ in range(4) for one in (nn.Linear(WIDTH, WIDTH), nn.ReLU())))
        parallel = distributed.Parallel(model, loss, sample=sample)
        optimizer, ends = torch.optim.Adam(model.parameters()), []
        for _ in range(STEPS + 1):
            optimizer.zero_grad()
            parallel.backward(*batch)
            ends.append(time.perf_counter())
            optimizer.step()
        return parallel, STEPS * BATCH / (ends[-1] - ends[0])

    def compare():
        (measured, fast), (_, slow) = train(batch), train(None)
        return {
            "speed of the first process over the second": measured.speeds[0] / measured.speeds[1],
            "items a second, the faster process alone": measured.speeds[0],
            "items a second, even split": slow,
            "items a second, measured split": fast,
            "efficiency, even split": slow / sum(measured.speeds),
            "efficiency, measured split": measured.efficiency,
            "gain": fast / slow,
        }

    rounds = [compare() for _ in range(ROUNDS)]
    if job.leads():
        (job.outputs() / "rounds.json").write_text(json.dumps(rounds))


def main() -> None:
    if len(os.sched_getaffinity(0)) < 2:
        sys.exit("This benchmark needs two cores.")
    slot = Slot(node="here", cpus=2, memory_mb=2048)
    launch = Launch(grant=1, workspace="default", key="uneven", job=1, command=("torchrun",), slot=slot)
    with tempfile.TemporaryDirectory() as folder:
        shard = Path(folder, "shard-0")
        own = {SHARD_VARIABLE: str(shard), "OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}
        torchrun = [Path(sys.executable).with_name("torchrun"), "--nproc-per-node=2", "-m", __spec__.name]
        subprocess.run(torchrun, env=os.environ | gathering.variables(launch) | own, check=True)
        rounds = json.loads((shard / "outputs" / "rounds.json").read_text())
    medians = {name: statistics.median(one[name] for one in rounds) for name in rounds[0]}
    gain = at_least("throughput of the measured split over the even one", medians.pop("gain"), 1.5)
    report("uneven", [*(Figure(name, value) for name, value in medians.items()), gain])


if __name__ == "__main__":
    member() if "TORCHELASTIC_RUN_ID" in os.environ else main()
