"""The middle of several voters' coordinates, which one careless voter cannot drag away."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

Points = tuple[float, ...]


def weighted_median(shapes: Sequence[Points], weights: Sequence[float]) -> Points:
    return tuple(_middle(values, weights) for values in zip(*shapes, strict=True))


def _middle(values: Sequence[float], weights: Sequence[float]) -> float:
    ranked = sorted(zip(values, weights, strict=True))
    below = list(accumulate(weight for _, weight in ranked))
    low, high = (ranked[bisect_left(below, below[-1] * half)][0] for half in (0.5 - 1e-9, 0.5 + 1e-9))
    return low if low == high else (low + high) / 2
