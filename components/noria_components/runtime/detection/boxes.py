"""Boxes as arrays, how far they overlap, and which of several on one object stays."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Boxes:
    corners: Floats  # A row each: left, top, right, bottom, in pixels.
    labels: NDArray[np.int64]  # Places among the classes.
    scores: Floats  # A true box has 1.

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, which: NDArray[Any]) -> Self:
        return type(self)(self.corners[which], self.labels[which], self.scores[which])


def areas(corners: Floats) -> Floats:
    return np.asarray((corners[:, 2:] - corners[:, :2]).clip(0).prod(axis=1))


def overlaps(some: Floats, others: Floats) -> Floats:
    """Intersection over union, with a row for each of `some`."""
    sides = np.minimum(some[:, None, 2:], others[:, 2:]) - np.maximum(some[:, None, :2], others[:, :2])
    common = sides.clip(0).prod(axis=2)
    return np.asarray(common / (areas(some)[:, None] + areas(others) - common).clip(1e-9))


def suppress(boxes: Boxes, overlap: float, most: int) -> Boxes:
    """The best first, without those that overlap a better one of their class by more than `overlap`."""
    left, kept = np.argsort(-boxes.scores, kind="stable"), list[int]()
    while len(left) and len(kept) < most:
        best, left = left[0], left[1:]
        kept.append(best)
        apart = overlaps(boxes.corners[best, None], boxes.corners[left])[0] <= overlap
        left = left[apart | (boxes.labels[left] != boxes.labels[best])]
    return boxes[np.array(kept, dtype=np.intp)]
