"""An encoder and a linear head, which learn together."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from noria_components.algorithms.linear import head_weights, outputs_of
from noria_components.algorithms.logistic import Head, sharpness
from noria_components.classifying.task import Fitted, Task
from noria_components.neural.devices import on_device
from noria_components.neural.export import to_onnx
from noria_components.neural.learner import Course, decayed, shuffled
from noria_components.runtime.manifest import EmbeddingStep, Pretrained

_BATCH = 32
_HEAD_RATE, _DECAY, _SMOOTHING = 2e-3, 0.05, 0.1
_EPOCHS, _LEAST_STEPS = 50, 500


@dataclass(frozen=True)
class Inputs:
    step: EmbeddingStep
    varied: Callable[[Path, np.random.Generator], NDArray[Any]]  # One view, to learn from.
    views: Callable[[Path], NDArray[Any]]  # A stack of those whose vectors the runtime averages.


def course_for(task: Task) -> Course:
    epochs = max(_EPOCHS, _LEAST_STEPS / max(1, len(task.parts.train) // _BATCH))
    # The validation files go through the winner once more, and then the test files, all in float32.
    closing = 3 * (1 + len(task.parts.test) / len(task.parts.validation))
    return Course(epochs, least_epochs=1, closing_checks=closing, clip=1.0, averaged=True)


class Classifier:
    def __init__(
        self, task: Task, encoder: nn.Module, inputs: Inputs, rate: float, credit: tuple[Pretrained, ...]
    ) -> None:
        self._task, self._encoder, self._inputs, self._rate, self._credit = (
            task,
            encoder,
            inputs,
            rate,
            credit,
        )
        self._target = torch.from_numpy(task.target(task.parts.train))
        self._example = torch.tensor(inputs.views(task.parts.train[0].path)[:1])
        with torch.no_grad():
            self._head = nn.Linear(encoder.eval()(self._example).shape[1], len(task.classes))
        # A random head would send noise into the pretrained layers.
        nn.init.zeros_(self._head.weight)
        self.network = nn.Sequential(encoder, self._head)

    def parameter_groups(self) -> list[dict[str, Any]]:
        return decayed(self._encoder, self._rate, _DECAY) + decayed(self._head, _HEAD_RATE, _DECAY)

    def plan(self, rng: np.random.Generator) -> Sequence[Sequence[int]]:
        return shuffled(len(self._target), _BATCH, rng)

    def load(self, indexes: Sequence[int], rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        views = [self._inputs.varied(self._task.parts.train[at].path, rng) for at in indexes]
        return torch.from_numpy(np.stack(views)), self._target[list(indexes)]

    def loss(self, batch: tuple[Tensor, Tensor]) -> Tensor:
        return nn.functional.cross_entropy(self.network(batch[0]), batch[1], label_smoothing=_SMOOTHING)

    def validate(self) -> float:
        return self._task.loss_of(self.logits([one.path for one in self._task.parts.validation]))

    @torch.no_grad()
    def logits(self, paths: Sequence[Path]) -> NDArray[np.float32]:
        means = []
        for start in range(0, len(paths), _BATCH):
            views = [self._inputs.views(path) for path in paths[start : start + _BATCH]]
            parts = torch.split(on_device(torch.from_numpy(np.concatenate(views)), self.network), _BATCH)
            found = torch.cat([self.network(part).float() for part in parts])
            means += [some.mean(dim=0) for some in torch.split(found, [len(one) for one in views])]
        return torch.stack(means).cpu().numpy()

    def fitted(self) -> Fitted:
        task, step = self._task, self._inputs.step
        logits = self.logits([one.path for one in task.parts.validation])
        network = to_onnx(self._encoder, (self._example,), {"input": (0,)}, {"vectors": (0,)})
        weight, bias = (one.detach().cpu().numpy() for one in (self._head.weight, self._head.bias))
        factor = sharpness(logits, truth := task.data.target[task.held_out])
        head = head_weights(Head(np.ascontiguousarray(weight.T), bias), factor)
        return Fitted(step, {step.network: network}, head, outputs_of(logits) * factor, truth, self._credit)
