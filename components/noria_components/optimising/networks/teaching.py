"""The loop that trains a network to answer as another does."""

import time
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor, nn

from noria_components.neural.devices import mixed_precision
from noria_components.optimising.networks.feeds import Feed

SETTLING_BATCHES = 8
"""How many batches a normalisation's statistics are measured on, when the training is over."""
_WARMING = 0.05


def teach(
    groups: Iterable[dict[str, Any]], loss_at: Callable[[int], Tensor], steps: int, deadline: float
) -> None:
    """Each group's rate falls to 0 by the last step or the deadline."""
    optimiser = torch.optim.AdamW(list(groups), weight_decay=0.0, fused=True)
    rates = [group["lr"] for group in optimiser.param_groups]
    device = optimiser.param_groups[0]["params"][0].device
    scaler = torch.amp.GradScaler(device.type, enabled=device.type == "cuda")
    started = time.monotonic()
    for step in range(steps):
        if (now := time.monotonic()) >= deadline:
            return
        done = max((step + 0.5) / steps, (now - started) / (deadline - started))
        for group, rate in zip(optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * min(done / _WARMING, (1 - done) / (1 - _WARMING))
        with mixed_precision(device):
            loss = loss_at(step)
        torch.autograd.backward(scaler.scale(loss))
        scaler.step(optimiser)
        scaler.update()
        optimiser.zero_grad()


def put_channels_last(network: nn.Module) -> None:
    """Convolutions over images train far faster in this layout."""
    for weight in network.parameters():
        if weight.ndim == 4:
            weight.data = weight.data.contiguous(memory_format=torch.channels_last)


def tensors_of(feed: Feed, device: torch.device) -> dict[str, Tensor]:
    return {name: torch.tensor(array, device=device) for name, array in feed.items()}
