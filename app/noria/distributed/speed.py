"""How fast each process is alone, and the parts of a batch that follow from that."""

import heapq
import math
import time
from collections.abc import Callable, Sequence

import torch
import torch.distributed as dist

_MEASURING_S = 0.5


def sizes(items: int, speeds: Sequence[float]) -> list[int]:
    """How many items each process takes, so that the last to finish does so soonest."""
    taken = [math.floor(items * speed / sum(speeds)) for speed in speeds]
    finishes = [((taken[rank] + 1) / speed, rank) for rank, speed in enumerate(speeds)]
    heapq.heapify(finishes)
    for _ in range(items - sum(taken)):
        rank = finishes[0][1]
        taken[rank] += 1
        heapq.heapreplace(finishes, ((taken[rank] + 1) / speeds[rank], rank))
    return taken


def measure(
    model: torch.nn.Module, work: Callable[[], object], items: int, device: torch.device
) -> list[float]:
    """Every process's items a second at `work`. Buffers and torch's random numbers are left as they were."""
    buffers = [buffer.clone() for buffer in model.buffers()]
    with torch.random.fork_rng([device] if device.type == "cuda" else []):
        _repeat(work, 0, device)
        # All measure at once, so that those which share a card or a core find the speed that they will have.
        dist.barrier()
        speed = items / _repeat(work, _MEASURING_S, device)
    model.zero_grad()
    for buffer, before in zip(model.buffers(), buffers, strict=True):
        buffer.copy_(before)
    speeds = [0.0] * dist.get_world_size()
    dist.all_gather_object(speeds, speed)
    return speeds


def _repeat(work: Callable[[], object], seconds: float, device: torch.device) -> float:
    """The mean seconds that it takes, over at least two calls."""
    start, calls = time.perf_counter(), 0
    while calls < 2 or time.perf_counter() - start < seconds:
        work()
        if device.type == "cuda":
            torch.cuda.synchronize()
        calls += 1
    return (time.perf_counter() - start) / calls
