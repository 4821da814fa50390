"""Takes half the channels out of a network's layers, and trains the rest to make up for them."""

import copy
from collections.abc import Sequence
from typing import Any

import torch
import torch_pruning
from torch import Tensor, nn

from noria_components.neural.devices import choose_device
from noria_components.optimising.networks.channels import pinned_layers, simplify
from noria_components.optimising.networks.feeds import Feed
from noria_components.optimising.networks.fusing import fused
from noria_components.optimising.networks.lessons import Lessons
from noria_components.optimising.networks.teaching import (
    SETTLING_BATCHES,
    put_channels_last,
    teach,
    tensors_of,
)
from noria_components.optimising.networks.torch_copy import TorchCopy
from noria_core.errors import Refusal

_SHARE, _EPOCHS = 0.5, 30
# Of each tensor's typical weight, since folded normalisations leave layers at very different scales.
_RATE = 0.03
# With fewer rows, a batch's statistics are too unlike those that the network will be left with.
_STEADY_ROWS = 8


def pruned(network: bytes, feeds: Sequence[Feed], deadline: float, seed: int) -> bytes:
    """It learns the outputs of the layers that keep all their channels, from which the answers follow."""
    model = fused(network)
    simplify(model)
    pinned = pinned_layers(model.graph)
    device = choose_device()
    torch.manual_seed(seed)
    try:
        teacher = TorchCopy(model).to(device).eval()
        lessons = _lessons_for(teacher, feeds, device)
        student = _thinned(teacher, pinned, tensors_of(lessons.plain(0), device))
    # Both libraries raise whatever torch does for a graph that they cannot follow.
    except Exception as error:
        raise Refusal(f"The network cannot be pruned in torch: {error}") from error
    _tune(student, teacher, pinned, lessons, deadline)
    return bytes(fused(student.written(model)).SerializeToString())


@torch.no_grad()
def _lessons_for(teacher: TorchCopy, feeds: Sequence[Feed], device: torch.device) -> Lessons:
    """A graph that was exported for one row at a time mostly takes more in torch."""
    try:
        teacher(tensors_of(Lessons([feeds[0]] * 2).plain(0), device))
    except RuntimeError:
        return Lessons(feeds, most_rows=1)
    return Lessons(feeds)


def _thinned(teacher: TorchCopy, pinned: set[str], batch: dict[str, Tensor]) -> TorchCopy:
    student = copy.deepcopy(teacher)
    with torch.no_grad():
        student.add_norms(teacher(batch))
    # The channels that go are those with the least say in the outputs.
    outputs = student(batch)
    torch.autograd.backward([outputs[name].std() / outputs[name].std().detach() for name in pinned])
    torch_pruning.pruner.BasePruner(
        student,
        batch,
        torch_pruning.importance.GroupTaylorImportance(),
        pruning_ratio=_SHARE,
        ignored_layers=[student.layers[name] for name in pinned],
        round_to=8,
        forward_fn=lambda network, feed: list(network(feed).values()),
        # Its defaults are shared between pruners.
        in_channel_groups={},
        out_channel_groups={},
    ).step()
    student.zero_grad()
    with torch.no_grad():
        student(batch)
    return student


def _tune(
    student: TorchCopy, teacher: TorchCopy, pinned: set[str], lessons: Lessons, deadline: float
) -> None:
    device = next(teacher.parameters()).device

    def loss_at(step: int) -> Tensor:
        batch = tensors_of(lessons.varied(step), device)
        with torch.no_grad():
            wanted = teacher(batch)
        got = student(batch)
        return torch.stack([_distance(got[name], wanted[name]) for name in sorted(pinned)]).mean()

    put_channels_last(nn.ModuleList([student, teacher]))
    is_steady = len(next(iter(lessons.plain(0).values()))) >= _STEADY_ROWS
    _settle(student, lessons, device)
    for norm in student.norms.values():
        norm.train(is_steady)
    teach(_groups(student), loss_at, _EPOCHS * lessons.per_epoch, deadline)
    if is_steady:
        _settle(student, lessons, device)


@torch.no_grad()
def _settle(student: TorchCopy, lessons: Lessons, device: torch.device) -> None:
    """Measures the normalisations' statistics anew."""
    for norm in student.norms.values():
        norm.train().reset_running_stats()
        norm.momentum = None
    for number in range(SETTLING_BATCHES):
        student(tensors_of(lessons.varied(number), device))


def _distance(got: Tensor, wanted: Tensor) -> Tensor:
    return (got.float() - wanted.float()).square().mean() / (wanted.float().square().mean() + 1e-6)


def _groups(student: TorchCopy) -> list[dict[str, Any]]:
    return [
        {"params": list(one.parameters()), "lr": _RATE * one.weight.detach().abs().mean().item()}
        for one in (*student.layers.values(), *student.norms.values())
    ]
