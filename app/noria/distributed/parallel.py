"""The gradient of a whole batch, from parts that suit each process's speed."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor, nn

from noria import job
from noria.distributed import speed
from noria.distributed.group import join
from noria_core.errors import Refusal


class Parallel:
    """Spreads `model` over the job's processes, starting from the first one's weights.

    `loss(model, *part)` gives the mean loss of the items in `part`. With a `sample` of a whole batch, each
    process's speed is measured on it first. With `sharded`, each process holds only a part of the weights,
    and gathers one of `blocks` at a time. Make the optimizer afterwards.
    """

    def __init__(
        self,
        model: nn.Module,
        loss: Callable[..., Tensor],
        *,
        sample: Sequence[Any] | None = None,
        sharded: bool = False,
        blocks: Iterable[nn.Module] = (),
    ) -> None:
        if (blocks := list(blocks)) and not sharded:
            raise Refusal("`blocks` are the pieces of a sharded model. Give sharded=True too.")
        self._loss, self._device = loss, join()
        self._first_ended: float | None = None
        self._items = 0
        self.speeds = None if sample is None else self._measure(model.to(self._device), sample)
        self.efficiency: float | None = None
        self._model = self._shard(model, blocks) if sharded else self._replicate(model)

    def backward(self, *batch: Any) -> Tensor:
        """Add the gradient of the batch's mean loss, and give that loss. All pass the same whole batch."""
        items, rank, processes = _length(batch), dist.get_rank(), dist.get_world_size()
        sizes = speed.sizes(items, self.speeds or [1] * processes)
        start, size = sum(sizes[:rank]), sizes[rank]
        # The others wait for a process that has no items too. Many models cannot take none, and batch
        # normalisation cannot take one, so it works on two at a weight of zero.
        rows = slice(start, start + size) if size else slice(2)
        weighted = self._mean_loss(self._model, batch, rows) * (size / items)
        # torch takes the mean of the processes' gradients, and their sum is wanted.
        torch.autograd.backward(weighted * processes)
        whole = weighted.detach().clone()
        dist.all_reduce(whole)
        self._account(items)
        return whole

    def _mean_loss(self, model: nn.Module, batch: Sequence[Any], rows: slice) -> Tensor:
        part = (column[rows] for column in batch)
        return self._loss(model, *(one.to(self._device) if isinstance(one, Tensor) else one for one in part))

    def _measure(self, model: nn.Module, sample: Sequence[Any]) -> list[float]:
        if not isinstance(sample, tuple | list):
            raise Refusal("`sample` holds the arguments of `backward`, as in sample=(inputs, targets).")
        # A whole batch may not fit on one device.
        items = max(math.ceil(_length(sample) / dist.get_world_size()), min(2, _length(sample)))

        def work() -> None:
            model.zero_grad()
            torch.autograd.backward(self._mean_loss(model, sample, slice(items)))

        return speed.measure(model, work, items, self._device)

    def _replicate(self, model: nn.Module) -> nn.Module:
        return nn.parallel.DistributedDataParallel(model.to(self._device))

    def _shard(self, model: nn.Module, blocks: list[nn.Module]) -> nn.Module:
        from torch.distributed.fsdp import fully_shard

        # Unlike DistributedDataParallel, it would cut each process's part from that process's own weights.
        for tensor in (*model.parameters(), *model.buffers()):
            first = tensor.detach().to(self._device, copy=True)
            dist.broadcast(first, 0)
            tensor.detach().copy_(first)
        mesh = dist.init_device_mesh(self._device.type, (dist.get_world_size(),))
        for module in (*blocks, model):
            fully_shard(module, mesh=mesh)
        return model

    def _account(self, items: int) -> None:
        """The first batch pays for setting up, and is left out. All else that the script does counts."""
        if self._first_ended is None:
            self._first_ended = time.perf_counter()
        elif self.speeds:
            self._items += items
            self.efficiency = self._items / (time.perf_counter() - self._first_ended) / sum(self.speeds)
            job.report(efficiency=self.efficiency)


def _length(batch: Sequence[Any]) -> int:
    lengths = [len(column) for column in batch]
    if len(set(lengths)) != 1 or not lengths[0]:
        raise Refusal(f"A batch is tensors or lists of one length, above 0. These have lengths {lengths}.")
    return lengths[0]
