"""One run of fine-tuning, paced by the clock so that its learning rate has decayed when its time is over."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from noria_components.algorithms.logistic import Floats, Head, fit_head
from noria_components.algorithms.protocol import Alarm, Data, Rows
from noria_components.texts.network import Network

_BATCH, _LEAST_BATCHES = 32, 8
# Batches are cut from this many texts in order of length, so they hold little padding.
_SORTED = 40 * _BATCH
_WARM_UP, _SMOOTHING = 0.1, 0.05
# A head that starts out fitted spares the encoder the wild first gradients of a random one.
_HEAD_SHARE, _HEAD_ROWS, _HEAD_PENALTY = 0.4, 20_000, 0.3
_HEAD_RATE = 0.01


@dataclass(frozen=True)
class Schedule:
    rate: float
    epochs: int
    seconds: float


class Tuner:
    def __init__(self, network: Network, lengths: Rows, labels: Rows, data: Data) -> None:
        self._network, self._lengths, self._labels, self._data = network, lengths, labels, data
        self._device, self._random = "cuda" if data.gpu else "cpu", np.random.default_rng(data.seed)
        native = not data.gpu or torch.cuda.is_bf16_supported(including_emulation=False)
        self._half = torch.bfloat16 if native else torch.float16
        self._upper = network.upper_tensors()

    @property
    def tensors(self) -> dict[str, Floats]:
        return {name: _array(tensor) for name, tensor in self._upper.items()}

    def tune(self, known: Rows, asked: int, schedule: Schedule, time_is_up: Alarm) -> Head:
        """It leaves time for the vectors of `asked` texts."""
        started = time.monotonic()
        head, row_s = self._first_head(known, _HEAD_SHARE * schedule.seconds, time_is_up)
        weight, bias = (
            torch.tensor(part, device=self._device, requires_grad=True) for part in (head.weight, head.bias)
        )
        rates = schedule.rate, _HEAD_RATE * float(head.weight.std())
        groups: list[dict[str, Any]] = [
            {"params": list(self._upper.values())},
            {"params": [weight, bias], "weight_decay": 0.0},
        ]
        optimiser = torch.optim.AdamW(groups, fused=True)
        scaler = torch.GradScaler(self._device, enabled=self._half is torch.float16)
        batches = [batch for _ in range(schedule.epochs) for batch in self._batches(known)]
        began = time.monotonic()
        span_s = max(started + schedule.seconds - row_s * asked - began, 1e-3)
        for number, batch in enumerate(batches):
            done = max((number + 0.5) / len(batches), (time.monotonic() - began) / span_s)
            if done >= 1 or time_is_up():
                break
            for group, rate in zip(optimiser.param_groups, rates, strict=True):
                group["lr"] = rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
            labels = torch.tensor(self._labels[batch], device=self._device)
            logits = self._vectors(batch) @ weight + bias
            loss = functional.cross_entropy(logits, labels, label_smoothing=_SMOOTHING)
            torch.autograd.backward(scaler.scale(loss))
            scaler.step(optimiser)
            scaler.update()
            optimiser.zero_grad()
        return Head(_array(weight), _array(bias))

    def vectors(self, places: Rows) -> Floats:
        order = np.argsort(self._lengths[places], kind="stable")
        with torch.no_grad():
            found = [self._vectors(places[order[at : at + _BATCH]]) for at in range(0, len(order), _BATCH)]
        return _array(torch.cat(found))[np.argsort(order)]

    def _first_head(self, known: Rows, seconds: float, time_is_up: Alarm) -> tuple[Head, float]:
        """Fitted on as many texts as the time allows. Also gives the seconds that a text took."""
        started, seen, vectors = time.monotonic(), [], []
        for batch in self._batches(self._random.permutation(known)[:_HEAD_ROWS]):
            seen.append(batch)
            vectors.append(self.vectors(batch))
            if len(seen) >= _LEAST_BATCHES and (time.monotonic() - started > seconds or time_is_up()):
                break
        labels = self._labels[np.concatenate(seen)]
        row_s = (time.monotonic() - started) / len(labels)
        return fit_head(np.vstack(vectors), labels, self._data.classes, _HEAD_PENALTY), row_s

    def _vectors(self, places: Rows) -> Tensor:
        with torch.autocast(self._device, self._half, enabled=self._data.gpu):
            return self._network.vectors(places, self._upper)

    def _batches(self, places: Rows) -> Iterator[Rows]:
        size = min(_BATCH, 1 + len(places) // _LEAST_BATCHES)
        for part in np.array_split(self._random.permutation(places), 1 + len(places) // _SORTED):
            alike = part[np.argsort(self._lengths[part], kind="stable")]
            yield from (alike[at : at + size] for at in self._random.permutation(range(0, len(part), size)))


def _array(tensor: Tensor) -> Floats:
    return tensor.detach().cpu().numpy()
