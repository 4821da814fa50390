"""The state for torch's `adamw` function. Its own class imports the compiler, which takes two seconds."""

from typing import Any

import torch
from torch import Tensor
from torch.optim.adamw import adamw

_USUAL: dict[str, Any] = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "amsgrad": False, "maximize": False}


class AdamW:
    def __init__(self, tensors: list[Tensor], learning_rate: float, decay: float) -> None:
        self._tensors, self._learning_rate = tensors, learning_rate
        self._means = [torch.zeros_like(tensor) for tensor in tensors]
        self._squares = [torch.zeros_like(tensor) for tensor in tensors]
        self._steps = [tensor.new_zeros(()) for tensor in tensors]
        self._settings = _USUAL | {"weight_decay": decay, "fused": True}

    def step(self, loss: Tensor, share: float = 1.0) -> None:
        """`share` scales the learning rate."""
        gradients = list(torch.autograd.grad(loss, self._tensors))
        settings: dict[str, Any] = self._settings | {"lr": share * self._learning_rate}
        with torch.no_grad():
            adamw(self._tensors, gradients, self._means, self._squares, [], self._steps, **settings)
