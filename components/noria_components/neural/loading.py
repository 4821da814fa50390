"""Streams a learner's batches from disk. A batch depends only on the seed and its step."""

import itertools
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np
import torch
from torch.utils._pytree import tree_map_only

from noria_components.neural.learner import Learner
from noria_components.training.hardware import thread_count

_MOST_THREADS = 8


def batches(learner: Learner, device: torch.device, seed: int, first: int) -> Generator[Any]:
    """From step `first` on, without end, a batch for each core at a time.

    A GPU trains while the next ones load. On a CPU, a loader that ran meanwhile would stall torch's threads.
    """
    threads, work = min(thread_count(), _MOST_THREADS), _work(learner, seed, first)
    ahead: list[Future[Any]] = []
    with ThreadPoolExecutor(threads) as pool:
        while True:
            due = [pool.submit(learner.load, *one) for one in itertools.islice(work, threads)]
            if device.type != "cpu":
                due, ahead = ahead, due
            for batch in [future.result() for future in due]:
                yield tree_map_only(torch.Tensor, lambda tensor: tensor.to(device), batch)


def steps_in_epoch(learner: Learner) -> int:
    return len(learner.plan(np.random.default_rng(0)))


def _work(learner: Learner, seed: int, first: int) -> Iterator[tuple[Sequence[int], np.random.Generator]]:
    start, skipped = divmod(first, steps_in_epoch(learner))
    for epoch in itertools.count(start):
        for step, indexes in enumerate(learner.plan(np.random.default_rng([seed, epoch]))):
            if epoch > start or step >= skipped:
                yield indexes, np.random.default_rng([seed, epoch, step + 1])
