"""What a kind gives the training loop: a network with its data and its loss, and how long to train it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from torch import Tensor, nn


class Learner(Protocol):
    """`loss` and `validate` run in mixed precision, so they turn outputs to float32 where that matters."""

    @property
    def network(self) -> nn.Module: ...

    def parameter_groups(self) -> list[dict[str, Any]]:
        """For AdamW, each with its highest `lr`."""

    def plan(self, rng: np.random.Generator, /) -> Sequence[Sequence[int]]:
        """The batches of an epoch. Every epoch has as many."""

    def load(self, indexes: Sequence[int], rng: np.random.Generator, /) -> Any:
        """Runs in several threads. Tensors in tuples, lists and dicts are then moved to the device."""

    def loss(self, batch: Any, /) -> Tensor: ...

    def validate(self) -> float:
        """Lower is better."""


@dataclass(frozen=True)
class Course:
    """The learning rate rises, then falls to 0 along the epochs or the clock, whichever ends first."""

    epochs: float
    seconds: float = math.inf
    least_epochs: float = 0  # With time for fewer it is given up, unless nothing else has a result.
    checks: int = 4  # Validations, evenly spread. Each one's weights are a candidate.
    closing_checks: float = 0  # What follows the search takes as long as this many validations.
    warm_up: float = 0.05
    clip: float | None = None  # The largest norm of the gradient.
    averaged: bool = False  # Whether the candidates are the weights' mean over the latest steps.
    mixed: bool = True  # Whether it may compute in 16 bits.

    def rate(self, share: float) -> float:
        """The share of the highest learning rate, when `share` of the course is done."""
        if share < self.warm_up:
            return share / self.warm_up
        return (1 + math.cos(math.pi * min(1, (share - self.warm_up) / (1 - self.warm_up)))) / 2


def shuffled(count: int, size: int, rng: np.random.Generator) -> list[list[int]]:
    """Batches of one size, as batch norm fails on a last one of a single sample. The rest wait an epoch."""
    size = min(size, count)
    batches: list[list[int]] = rng.permutation(count)[: count - count % size].reshape(-1, size).tolist()
    return batches


def decayed(module: nn.Module, lr: float, weight_decay: float) -> list[dict[str, Any]]:
    """The parameter groups of a module, whose biases and norms do not decay."""
    learning = [one for one in module.parameters() if one.requires_grad]
    return [
        {"params": [one for one in learning if one.ndim > 1], "lr": lr, "weight_decay": weight_decay},
        {"params": [one for one in learning if one.ndim <= 1], "lr": lr, "weight_decay": 0.0},
    ]
