"""One network, trained by any number of processes on any number of nodes: `torchrun train.py`.

A step's batch depends only on the step, so the result is the same whichever processes took part.
"""

import argparse
import sys
import time

import torch
from torch import nn

from noria import distributed, job

flags = argparse.ArgumentParser(description=__doc__)
flags.add_argument("--steps", type=int, default=100)
flags.add_argument("--save-every", type=int, default=20, help="steps between checkpoints")
flags.add_argument("--pause", type=float, default=0, help="seconds to wait in each step")
flags.add_argument("--sharded", action="store_true", help="each process holds a part of the weights")
options = flags.parse_args()


def network():
    return nn.Sequential(nn.Linear(2, 32), nn.ReLU(), nn.Linear(32, 2))


def batch(seed, size=128):
    """Points, and whether each lies outside a circle."""
    points = torch.randn(size, 2, generator=torch.Generator().manual_seed(seed))
    return points, (points.norm(dim=1) > 1.2).long()


def loss(model, points, outside):
    return nn.functional.cross_entropy(model(points), outside)


torch.manual_seed(0)
model = network()
parallel = distributed.Parallel(model, loss, sample=batch(0), sharded=options.sharded)
optimizer = torch.optim.Adam(model.parameters(), lr=0.03)
done = distributed.resume(model, optimizer).get("step", 0)
print(f"{'Resuming' if done else 'Starting'} at step {done}, world size {torch.distributed.get_world_size()}")

for step in range(done + 1, options.steps + 1):
    optimizer.zero_grad()
    job.report(step, options.steps, loss=parallel.backward(*batch(step)))
    optimizer.step()
    time.sleep(options.pause)
    suspending = distributed.should_suspend()
    if suspending or step % options.save_every == 0:
        distributed.save(model, optimizer, step=step)
    if suspending:
        sys.exit()

weights = distributed.weights(model)
if job.leads():
    import mlflow.pytorch

    trained = network().eval()
    trained.load_state_dict(weights)
    points, outside = batch(0, 1000)
    job.report(accuracy=(trained(points).argmax(dim=1) == outside).float().mean())
    mlflow.pytorch.save_model(
        trained,
        job.register("circle"),
        input_example=points[:2].numpy(),
        serialization_format="pt2",
        pip_requirements=["torch"],
    )
