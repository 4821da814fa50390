"""Small networks that take a large one's inputs. Each gives a vector for each row."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from noria_components.optimising.networks.lessons import channel_axis

WIDTH = 128
_WIDTHS = (32, 64, 96, WIDTH, WIDTH)
_LAYERS = {1: (nn.Conv1d, nn.BatchNorm1d), 2: (nn.Conv2d, nn.BatchNorm2d), 3: (nn.Conv3d, nn.BatchNorm3d)}


class Standard(nn.Module):
    """Puts the channels first, and gives each the mean 0 and the spread 1 that it has in the sample."""

    def __init__(self, sample: NDArray[Any]) -> None:
        super().__init__()
        axis = channel_axis(sample.shape)
        self.order = (0, axis, *(other for other in range(1, sample.ndim) if other != axis))
        moved = torch.tensor(sample).float().permute(self.order)
        spread, mean = torch.std_mean(moved, (0, *range(2, sample.ndim)), correction=0, keepdim=True)
        self.mean, self.spread = nn.Buffer(mean), nn.Buffer(spread.where(spread > 0, 1))

    def forward(self, signal: Tensor) -> Tensor:
        return (signal.float().permute(self.order) - self.mean) / self.spread


class Convolving(nn.Module):
    """For images, videos and spectrograms of any size."""

    def __init__(self, sample: NDArray[Any]) -> None:
        super().__init__()
        conv, norm = _LAYERS[sample.ndim - 2]
        layers: list[nn.Module] = [Standard(sample)]
        for depth, (before, after) in enumerate(
            pairwise((sample.shape[channel_axis(sample.shape)], *_WIDTHS))
        ):
            size, stride = (
                (4, 4) if not depth and min(sample.shape[-3:-1]) >= 96 else (3, 2 if depth < 4 else 1)
            )
            layers += [conv(before, after, size, stride, 1, bias=False), norm(after), nn.ReLU()]
        self.layers = nn.Sequential(*layers)

    def forward(self, signal: Tensor, *_: Tensor) -> Tensor:
        maps: Tensor = self.layers(signal)
        return maps.mean(tuple(range(2, maps.ndim)))


class Dense(nn.Module):
    """For a row of numbers."""

    def __init__(self, sample: NDArray[Any]) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            Standard(sample), nn.Linear(sample.shape[1], WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU()
        )

    def forward(self, signal: Tensor, *_: Tensor) -> Tensor:
        vectors: Tensor = self.layers(signal)
        return vectors


class Reading(nn.Module):
    """For tokens. Those that no training row has share one vector, which stays 0."""

    def __init__(self, texts: Sequence[NDArray[Any]]) -> None:
        super().__init__()
        seen = torch.tensor(np.unique(np.concatenate([text.ravel() for text in texts]))).long()
        self.places = nn.Buffer(torch.zeros(int(seen.max()) + 2, dtype=torch.int32))
        self.places[seen] = torch.arange(1, len(seen) + 1, dtype=torch.int32)
        self.words = nn.Embedding(len(seen) + 1, WIDTH, padding_idx=0)
        self.words.weight.data *= 0.1
        self.neighbours = nn.Conv1d(WIDTH, WIDTH, 3, padding=1)

    def forward(self, tokens: Tensor, *_: Tensor) -> Tensor:
        words: Tensor = self.words(self.places[tokens.long().clamp(0, len(self.places) - 1)]).transpose(1, 2)
        near: Tensor = self.neighbours(words).relu().amax(2)
        return words.mean(2) + near
