"""One process of a job. It tries everything in one go, as torch starts slowly, and notes what it saw."""

import json
import os
import shutil
import sys
import time

import psutil
import torch
import torch.distributed as dist
from torch import nn

from noria import Refusal, distributed, job

OPTIMIZERS = {
    "adam": lambda model: torch.optim.Adam(model.parameters(), lr=0.1),
    "sgd": lambda model: torch.optim.SGD(model.parameters(), lr=0.1),
}


def network(seed=0):
    torch.manual_seed(seed)
    return nn.Sequential(nn.Linear(3, 5), nn.Tanh(), nn.Linear(5, 1)).double()


def batch(seed, size=7):
    return torch.randn(size, 4, generator=torch.Generator().manual_seed(seed)).double().split([3, 1], dim=1)


def loss(model, x, y):
    return (model(x) - y).square().mean()


def spread(sharded, seed=0, loss=loss):
    """Every process but the first starts from other weights."""
    model = network(seed + dist.get_rank())
    return model, distributed.Parallel(model, loss, sharded=sharded, blocks=[model[0]] * sharded)


def flat(tensors):
    whole = [one.full_tensor() if hasattr(one, "full_tensor") else one for one in tensors]
    return [number for one in whole for number in one.flatten().tolist()]


def gradients(sharded, speeds):
    rows, alone = [], network()
    model, parallel = spread(sharded, loss=lambda model, x, y: rows.append(len(x)) or loss(model, x, y))
    parallel.speeds = speeds
    (expected := loss(alone, *batch(0))).backward()
    return {
        "found": [parallel.backward(*batch(0)).item(), *flat(one.grad for one in model.parameters())],
        "alone": [expected.item(), *flat(one.grad for one in alone.parameters())],
        "rows": rows,
    }


def two_more_steps(kind, sharded):
    """Resumes into a model with other weights, if there is a checkpoint."""
    model, parallel = spread(sharded, seed=100 if resuming() else 0)
    optimizer = OPTIMIZERS[kind](model)
    done = distributed.resume(model, optimizer).get("step", 0)
    for step in (done, done + 1):
        optimizer.zero_grad()
        parallel.backward(*batch(step))
        optimizer.step()
    distributed.save(model, optimizer, step=done + 2)
    found = flat(model.parameters())
    return {"from": done, "found": found, "alone": trained_alone(kind, done + 2)}


def resuming():
    flag = torch.tensor(int(job.resume() is not None))
    dist.all_reduce(flag)
    return bool(flag)


def trained_alone(kind, steps):
    optimizer = OPTIMIZERS[kind](model := network())
    for step in range(steps):
        optimizer.zero_grad()
        loss(model, *batch(step)).backward()
        optimizer.step()
    return flat(model.parameters())


def measured():
    def slowed(model, x, y):
        time.sleep(0.01 * len(x) * dist.get_rank())
        return loss(model, x, y)

    model = nn.Sequential(nn.BatchNorm1d(3).double(), nn.Dropout(), network())
    random = torch.get_rng_state()
    parallel = distributed.Parallel(model, slowed, sample=batch(0))
    untouched = [
        not model[0].running_mean.any(),
        all(one.grad is None for one in model.parameters()),
        torch.equal(random, torch.get_rng_state()),
    ]
    for step in range(3):
        parallel.backward(*batch(step, 200))
    return {"speeds": parallel.speeds, "efficiency": parallel.efficiency, "untouched": untouched}


def refusals():
    model, parallel = spread(sharded=False)
    x, y = batch(0)
    mistakes = [
        lambda: parallel.backward(x, y[1:]),
        lambda: parallel.backward(x[:0], y[:0]),
        lambda: distributed.Parallel(model, loss, sample=x),
        lambda: distributed.Parallel(model, loss, blocks=model),
    ]
    for mistake in mistakes:
        try:
            mistake()
        except Refusal as refusal:
            yield str(refusal)


def suspension():
    """Only the last shard is given a notice."""
    for step in range(10):
        if step == 3 and job.number() == job.count() - 1:
            (job.outputs().parent / "notice").touch()
        if distributed.should_suspend():
            return step
    return None


def listening():
    family = [psutil.Process(), *[psutil.Process().parent()] * ("TORCHELASTIC_RUN_ID" in os.environ)]
    found = [one for process in family for one in process.net_connections() if one.status == "LISTEN"]
    return [list(one.laddr) for one in found]


def first():
    dist.init_process_group("gloo")
    seen = {"adam": two_more_steps("adam", sharded=False), "listening": listening()}
    return seen | {"refusals": list(refusals())}


def second():
    distributed.join()
    splits = {"even": None, "uneven": [1, 2.5], "first empty": [1, 100], "last empty": [100, 1]}
    seen = {
        "listening": listening(),
        "gradients": {name: [gradients(kind, one) for kind in (False, True)] for name, one in splits.items()},
        "adam": [two_more_steps("adam", sharded) for sharded in (True, True, False)],
    }
    if job.leads():
        shutil.rmtree(job.resume().parents[1])
    seen["sgd"] = [two_more_steps("sgd", sharded) for sharded in (False, True)]
    return seen | {"measured": measured(), "suspended": suspension()}


if __name__ == "__main__":
    (job.outputs() / "seen.json").write_text(json.dumps({"first": first, "second": second}[sys.argv[1]]()))
