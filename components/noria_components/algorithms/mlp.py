"""A multi-layer perceptron in torch. The folds' networks train as one stack, and all of them are served."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from optuna import Trial
from torch import Tensor
from torch.nn import functional

from noria_components.algorithms.adamw import AdamW
from noria_components.algorithms.mlp_inputs import (
    affordable_weights,
    network_weights,
    plan_inputs,
    sources_of,
)
from noria_components.algorithms.protocol import Alarm, Data, Fit, Weights
from noria_components.runtime.arrays import Arrays
from noria_components.runtime.manifest import Matrix
from noria_components.runtime.network import expand
from noria_components.training.records import Params

_MOST_LOOKS, _PATIENCE = 80, 6
_ROWS_AT_ONCE = 8192
_MOST_EXPANDED = 20_000_000
_USUAL: Params = {"learning_rate": 0.004, "width": 64, "depth": 2, "dropout": 0.1, "decay": 0.05, "bins": 1}


class MLP:
    starts = (_USUAL, _USUAL | {"bins": 16, "learning_rate": 0.003, "dropout": 0.2})

    def suggest(self, trial: Trial, data: Data) -> Params:
        return {
            "learning_rate": trial.suggest_float("learning_rate", 0.001, 0.02, log=True),
            "width": trial.suggest_int("width", 32, 160, step=16),
            "depth": trial.suggest_int("depth", 1, 3),
            "dropout": trial.suggest_float("dropout", 0.0, 0.5),
            "decay": trial.suggest_float("decay", 0.003, 1.0, log=True),
            "bins": trial.suggest_categorical("bins", [1, 4, 16]),
        }

    def fit(self, params: Params, data: Data, time_is_up: Alarm) -> Fit:
        torch.set_num_threads(data.threads)
        plan = plan_inputs(data, int(params["bins"]))
        stack = _Stack(params, data, plan)
        output, held_out = data.output(), data.held_out
        best_loss, best_look = math.inf, 0
        for look in range(1, _MOST_LOOKS + 1):
            stack.learn(time_is_up)
            scores = output.apply(stack.raw_scores())
            loss = data.loss(scores, held_out)
            if not best_look or loss < best_loss - 1e-4 * best_loss:
                best_loss, best_look, best_scores, layers = loss, look, scores, stack.layers()
            if look - best_look >= _PATIENCE or time_is_up():
                break
        return Fit(network_weights(layers, plan, data), best_scores, best_look)

    def refit(self, params: Params, data: Data, fit: Fit, time_is_up: Alarm) -> Weights:
        return fit.weights


class _Stack:
    """One network per fold. Scores come from a moving average of the weights, which is steadier."""

    def __init__(self, params: Params, data: Data, plan: Arrays) -> None:
        self._data, self._plan = data, plan
        self._device = torch.device("cuda" if data.gpu else "cpu")
        self._random = np.random.default_rng(data.seed)
        self._dropout = float(params["dropout"])
        self._rest = [data.rest(fold) for fold in data.folds]
        self._batch = int(np.clip(len(data.target) // 32, 32, 512))
        labels = data.target if data.classes else data.standardised(np.arange(len(data.target)))
        self._target = self._tensor(labels.astype(np.float32))
        self._offset = self._tensor(np.array(data.output().offset, dtype=np.float32))
        self._live = [self._tensor(array).requires_grad_() for array in self._first_weights(params)]
        self._mean = [tensor.detach().clone() for tensor in self._live]
        self._optimiser = AdamW(self._live, float(params["learning_rate"]), float(params["decay"]))
        # Expanded, a large table would not fit in memory, so its batches are expanded as they come.
        small = len(data.target) * len(sources_of(plan)) < _MOST_EXPANDED
        self._expanded = expand(data.features, plan) if small else None

    def learn(self, time_is_up: Alarm) -> None:
        """About one pass over a middling table."""
        steps = int(np.clip(len(self._rest[0]) // self._batch, 16, 200))
        size = steps * self._batch
        orders = np.stack([np.resize(self._random.permutation(rows), size) for rows in self._rest])
        for rows in np.split(orders, steps, axis=1):
            raw = self._forward(self._inputs(rows), self._live, self._dropout)
            self._optimiser.step(self._loss(raw.flatten(0, 1), self._target[self._tensor(rows.ravel())]))
            for mean, live in zip(self._mean, self._live, strict=True):
                mean.lerp_(live.detach(), 1 / steps)
            if time_is_up():
                return

    def raw_scores(self) -> Matrix:
        parts = []
        for number, fold in enumerate(self._data.folds):
            own = [tensor[number : number + 1] for tensor in self._mean]
            for at in range(0, len(fold), _ROWS_AT_ONCE):
                parts.append(self._forward(self._inputs(fold[None, at : at + _ROWS_AT_ONCE]), own, 0.0)[0])
        return torch.cat(parts).cpu().numpy().astype(np.float64)

    def layers(self) -> list[NDArray[np.float32]]:
        return [tensor.cpu().numpy().copy() for tensor in self._mean]

    def _first_weights(self, params: Params) -> Iterator[NDArray[np.float32]]:
        inputs, copies = len(sources_of(self._plan)), len(self._rest)
        depth, outputs = int(params["depth"]), len(self._data.output().offset)
        width, most = int(params["width"]), affordable_weights(self._data, depth) / copies
        while width > 16 and width * (inputs + (depth - 1) * width + outputs) > most:
            width -= 8
        sizes = [inputs, *[width] * depth, outputs]
        for before, after in pairwise(sizes):
            yield (self._random.uniform(-1, 1, (copies, before, after)) / before**0.5).astype(np.float32)
            yield np.zeros((copies, 1, after), dtype=np.float32)

    def _forward(self, signal: Tensor, tensors: list[Tensor], dropout: float) -> Tensor:
        *hidden, (last_weight, last_bias) = zip(tensors[::2], tensors[1::2], strict=True)
        for weight, bias in hidden:
            signal = functional.silu(torch.baddbmm(bias, signal, weight))
            if dropout:
                # The folds share a mask: drawing it costs more than the layer itself.
                kept = self._random.random(signal.shape[1:], dtype=np.float32) >= dropout
                signal = signal * self._tensor(kept / np.float32(1 - dropout))
        return torch.baddbmm(last_bias, signal, last_weight)

    def _loss(self, raw: Tensor, target: Tensor) -> Tensor:
        if not self._data.classes:
            return (functional.l1_loss if self._data.absolute else functional.mse_loss)(raw[:, 0], target)
        logits = raw + self._offset
        if self._data.classes == 2:
            return functional.binary_cross_entropy_with_logits(logits[:, 0], target)
        return functional.cross_entropy(logits, target.long())

    def _inputs(self, rows: NDArray[np.intp]) -> Tensor:
        if self._expanded is not None:
            return self._tensor(self._expanded.take(rows, axis=0))
        return self._tensor(expand(self._data.features[rows.ravel()], self._plan).reshape(*rows.shape, -1))

    def _tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(array).to(self._device)
