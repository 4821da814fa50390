"""Trains a small network from nothing to give a large one's outputs."""

import random
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from noria_components.neural.devices import choose_device
from noria_components.neural.export import to_onnx
from noria_components.optimising.networks import students
from noria_components.optimising.networks.feeds import Feed
from noria_components.optimising.networks.fusing import fused
from noria_components.optimising.networks.lessons import Lessons
from noria_components.optimising.networks.teaching import (
    SETTLING_BATCHES,
    put_channels_last,
    teach,
    tensors_of,
)
from noria_components.runtime.sessions import open_session
from noria_core.errors import Refusal

_EPOCHS, _RATE = 100, 3e-3
# The source is the slower of the two, so each of its answers is used this often.
_USES = 4
_SAMPLE_ROWS = 64
_LEAST_PROBABILITY = 1e-6


class Head(nn.Module):
    """Gives one output. Probabilities are learned as logits, which keep more of what the source knows."""

    def __init__(self, sample: NDArray[Any]) -> None:
        super().__init__()
        self.shape, self.dtype = sample.shape[1:], torch.tensor(sample).dtype
        rows = torch.tensor(sample).flatten(1).float()
        self.is_share = bool(0 <= rows.min() <= rows.max() <= 1)
        self.adds_up = self.is_share and rows.shape[1] > 1 and bool((rows.sum(1) - 1).abs().max() < 1e-3)
        self.linear = nn.Linear(students.WIDTH, rows.shape[1])
        self.mean = nn.Buffer(self._unsquashed(rows).mean(0))
        self.spread = (self._unsquashed(rows) - self.mean).square().mean().sqrt().item() or 1.0

    def forward(self, vectors: Tensor) -> Tensor:
        raw: Tensor = self.linear(vectors) * self.spread + self.mean
        rows = raw.softmax(1) if self.adds_up else raw.sigmoid() if self.is_share else raw
        return rows.reshape(-1, *self.shape).to(self.dtype)

    def loss(self, vectors: Tensor, wanted: Tensor) -> Tensor:
        standard = (self._unsquashed(wanted.flatten(1).float()) - self.mean) / self.spread
        return nn.functional.mse_loss(self.linear(vectors).float(), standard)

    def _unsquashed(self, rows: Tensor) -> Tensor:
        if self.adds_up:
            logits = rows.clamp(_LEAST_PROBABILITY).log()
            return logits - logits.mean(1, keepdim=True)
        return rows.logit(_LEAST_PROBABILITY) if self.is_share else rows


class Student(nn.Module):
    def __init__(self, body: nn.Module, heads: list[Head]) -> None:
        super().__init__()
        self.body, self.heads = body, nn.ModuleList(heads)

    def forward(self, signal: Tensor) -> tuple[Tensor, ...]:
        vectors = self.body(signal)
        return tuple(head(vectors) for head in self.heads)


def distilled(network: bytes, feeds: Sequence[Feed], deadline: float, seed: int) -> bytes:
    session, device, lessons = open_session(network), choose_device(), Lessons(feeds)
    name = _main_input(feeds)
    sample = [feeds[at] for at in range(0, len(feeds), -(-len(feeds) // _SAMPLE_ROWS))]
    torch.manual_seed(seed)
    heads = [Head(one) for one in _vectors(session, sample)]
    student = Student(_body([feed[name] for feed in feeds]), heads).to(device)
    _check_smaller(student, network)
    put_channels_last(student)
    draw = random.Random(seed)

    @cache
    def answers(number: int) -> list[Tensor]:
        return [torch.tensor(one, device=device) for one in _vectors(session, [lessons.varied(number)])]

    def loss_at(step: int) -> Tensor:
        number = draw.randint(0, step // _USES) if step % _USES else step // _USES
        vectors = student.body(tensors_of(lessons.varied(number), device)[name])
        return torch.stack(
            [head.loss(vectors, one) for head, one in zip(heads, answers(number), strict=True)]
        ).sum()

    teach(
        [{"params": list(student.parameters()), "lr": _RATE}], loss_at, _EPOCHS * lessons.per_epoch, deadline
    )
    plain = [tensors_of(lessons.plain(number), device)[name] for number in range(SETTLING_BATCHES)]
    torch.optim.swa_utils.update_bn(plain, student)
    return _written(student, name, feeds[0][name], [one.name for one in session.get_outputs()], network)


def _main_input(feeds: Sequence[Feed]) -> str:
    """Beside a text's tokens, a mask and the types of tokens say nothing that a student needs."""
    names = [name for name in feeds[0] if any(_says_much(feed[name]) for feed in feeds)]
    if len(names) != 1:
        raise Refusal(f"A student reads one input, and the network has {len(names)}.")
    return names[0]


def _says_much(tensor: NDArray[Any]) -> bool:
    return tensor.dtype.kind != "i" or bool(tensor.max() > 1)


def _body(signals: list[NDArray[Any]]) -> nn.Module:
    first = signals[0]
    if first.dtype.kind == "i" and first.ndim == 2:
        return students.Reading(signals)
    alike = [one for one in signals if one.shape[1:] == first.shape[1:]]
    if first.dtype.kind in "fu" and 3 <= first.ndim <= 5:
        return students.Convolving(np.concatenate(alike[:_SAMPLE_ROWS]))
    if first.dtype.kind == "f" and first.ndim == 2 and len(alike) == len(signals):
        return students.Dense(np.concatenate(alike))
    raise Refusal("A student reads only images, videos, spectrograms, tokens or a row of numbers.")


def _vectors(session: Any, feeds: Sequence[Feed]) -> list[NDArray[Any]]:
    """Each output for all rows. A graph may take only a fixed number at once."""
    size = first if isinstance(first := session.get_inputs()[0].shape[0], int) else 1
    rows = [
        session.run(None, {name: tensor[at : at + size] for name, tensor in feed.items()})
        for feed in feeds
        for at in range(0, len(next(iter(feed.values()))), size)
    ]
    return [np.concatenate(parts) for parts in zip(*rows, strict=True)]


def _check_smaller(student: Student, network: bytes) -> None:
    if sum(one.nbytes for one in student.state_dict().values()) >= len(network):
        raise Refusal("The network is already as small as a student.")


def _written(student: Student, name: str, example: NDArray[Any], outputs: list[str], source: bytes) -> bytes:
    """It declares the source's inputs, also those that it does not read, so it is called in the same way."""
    free = {name: range(example.ndim)}
    model = onnx.load_from_string(
        to_onnx(student, (torch.tensor(example),), free, dict.fromkeys(outputs, (0,)))
    )
    graph = onnx.load_from_string(source).graph
    constants = {one.name for one in graph.initializer}
    model.graph.ClearField("input")
    model.graph.input.extend(one for one in graph.input if one.name not in constants)
    return bytes(fused(model.SerializeToString()).SerializeToString())
