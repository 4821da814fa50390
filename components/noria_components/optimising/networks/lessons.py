"""Batches of a network's real inputs, varied. The source answers them, so no label has to stay true."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noria_components.optimising.networks.feeds import Feed

_ROWS, _VALUES = 32, 2_000_000
_SHIFT = 1 / 8
_MOST_CHANNELS = 4


class Lessons:
    """A batch follows from its number, so it can be had again without being kept."""

    def __init__(self, feeds: Sequence[Feed], most_rows: int = _ROWS) -> None:
        self._feeds, self._most_rows = feeds, most_rows
        self._alike: defaultdict[object, list[Feed]] = defaultdict(list)
        for feed in feeds:
            self._alike[_shapes(feed)].append(feed)

    @property
    def per_epoch(self) -> int:
        return sum(-(-len(alike) // self._size(alike)) for alike in self._alike.values())

    def plain(self, number: int) -> Feed:
        """Only inputs of one shape share a batch, so none is padded."""
        random = np.random.default_rng(number)
        alike = self._alike[_shapes(self._feeds[int(random.integers(len(self._feeds)))])]
        chosen = [alike[at] for at in random.choice(len(alike), self._size(alike), replace=False)]
        return {name: np.concatenate([feed[name] for feed in chosen]) for name in chosen[0]}

    def varied(self, number: int) -> Feed:
        random = np.random.default_rng([number, 1])
        return {name: _varied(tensor, random) for name, tensor in self.plain(number).items()}

    def _size(self, alike: Sequence[Feed]) -> int:
        values = sum(tensor.size for tensor in alike[0].values())
        return max(1, min(len(alike), self._most_rows, _VALUES // values))


def channel_axis(shape: Sequence[int]) -> int:
    """Of a batch of images, videos or spectrograms."""
    return next(
        (axis for axis in range(1, len(shape)) if len(shape) > 3 and shape[axis] <= _MOST_CHANNELS), 1
    )


def _shapes(feed: Feed) -> object:
    return tuple(tensor.shape[1:] for tensor in feed.values())


def _varied(batch: NDArray[Any], random: np.random.Generator) -> NDArray[Any]:
    """Shifted, mirrored if square, and every second row blended with another. Tokens stay as they are."""
    if batch.dtype.kind != "f" and batch.dtype != np.uint8:
        return batch
    axes = [axis for axis in range(1, batch.ndim) if axis != channel_axis(batch.shape)][-2:]
    shifts = [round(random.uniform(-_SHIFT, _SHIFT) * batch.shape[axis]) for axis in axes]
    is_square = len(axes) == 2 and batch.shape[axes[0]] == batch.shape[axes[1]]
    turned = np.flip(batch, axes[1]) if is_square and random.random() < 0.5 else batch
    varied = np.roll(turned, (0, *shifts), (0, *axes)).astype(np.float32, copy=False)
    for row in range(1, len(varied), 2):
        varied[row] += random.uniform(0, 0.5) * (varied[row - 1] - varied[row])
    return varied.astype(batch.dtype, copy=False)
