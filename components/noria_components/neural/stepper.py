"""A network with its optimiser: one step, one validation, and the tensors that let it go on later."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor

from noria_components.neural.devices import half_type, mixed_precision
from noria_components.neural.learner import Course, Learner

_BETWEEN_AVERAGES = 4
_AVERAGED_PARTS = 10  # The mean leans on the last of this many parts of the steps so far.
_MOMENTS = ("exp_avg", "exp_avg_sq")


class Stepper:
    def __init__(self, learner: Learner, course: Course, device: torch.device) -> None:
        self._learner, self._course, self._device = learner, course, device
        self._network = learner.network.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
        self._optimiser = torch.optim.AdamW(learner.parameter_groups(), fused=True)
        self._peaks = [group["lr"] for group in self._optimiser.param_groups]
        self._learning = [one for group in self._optimiser.param_groups for one in group["params"]]
        scaled = course.mixed and half_type(device) is torch.float16
        self._scaler = torch.amp.GradScaler(device.type, enabled=scaled)
        self._mean = self._copied() if course.averaged else {}

    def step(self, batch: Any, number: int, rate: float) -> bool:
        """False, with the weights as they were, if the loss or a clipped gradient is no number."""
        for group, peak in zip(self._optimiser.param_groups, self._peaks, strict=True):
            group["lr"] = peak * rate
        with mixed_precision(self._device, self._course.mixed):
            loss = self._learner.loss(batch)
        if not math.isfinite(loss.item()):
            return False
        torch.autograd.backward(self._scaler.scale(loss))
        if self._course.clip:
            self._scaler.unscale_(self._optimiser)
            norm = torch.nn.utils.clip_grad_norm_(self._learning, self._course.clip)
            # Clipping spreads it to every gradient. A scaler skips such a step by itself, and learns from it.
            if not (self._scaler.is_enabled() or norm.isfinite()):
                self._optimiser.zero_grad()
                return False
        self._scaler.step(self._optimiser)
        self._scaler.update()
        self._optimiser.zero_grad()
        if self._mean and not number % _BETWEEN_AVERAGES:
            self._average(_AVERAGED_PARTS / (_AVERAGED_PARTS + number / _BETWEEN_AVERAGES))
        return True

    @contextmanager
    def candidate(self) -> Iterator[float]:
        """The validation loss. Within the block, the network has the weights that earned it."""
        latest = self._copied() if self._mean else {}
        self._network.load_state_dict(self._mean, strict=False)
        self._network.eval()
        with torch.no_grad(), mixed_precision(self._device, self._course.mixed):
            loss = float(self._learner.validate())
        yield loss
        self._network.load_state_dict(latest, strict=False)
        self._network.train()

    def tensors(self) -> dict[str, Tensor]:
        tensors = {f"network.{name}": tensor for name, tensor in self._network.state_dict().items()}
        tensors |= {f"mean.{name}": tensor for name, tensor in self._mean.items()}
        for number, parameter in enumerate(self._learning):
            state = self._optimiser.state.get(parameter, {})
            tensors |= {f"{name}.{number}": tensor for name, tensor in state.items()}
        return tensors | {"random": torch.get_rng_state()}

    def restore(self, tensors: Mapping[str, Tensor]) -> None:
        self._network.load_state_dict(
            {name: tensors[f"network.{name}"] for name in self._network.state_dict()}
        )
        for name, tensor in self._mean.items():
            tensor.copy_(tensors[f"mean.{name}"])
        for number, parameter in enumerate(self._learning):
            if (step := tensors.get(f"step.{number}")) is not None:
                # The fused optimiser walks through memory, so a moment needs its parameter's layout.
                state = {
                    name: torch.empty_like(parameter).copy_(tensors[f"{name}.{number}"]) for name in _MOMENTS
                }
                self._optimiser.state[parameter] = {"step": step.to(self._device, copy=True), **state}
        torch.set_rng_state(tensors["random"].clone())

    def _copied(self) -> dict[str, Tensor]:
        return {
            name: one.clone() for name, one in self._network.state_dict().items() if one.is_floating_point()
        }

    def _average(self, weight: float) -> None:
        latest = self._network.state_dict()
        for name, tensor in self._mean.items():
            tensor.lerp_(latest[name], weight)
