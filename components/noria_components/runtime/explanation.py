"""Shares a score out among the input columns. It only asks for scores, so it covers the whole ensemble.

These are Shapley values, estimated by walking from each background row to the explained one, a column at a
time, in one order and in its reverse. That is exact where no more than two columns act together.
"""

import random
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from noria_components.runtime.manifest import Matrix

Score = Callable[[Matrix], list[float]]
_ROWS_AT_ONCE = 256


class Explainer:
    def __init__(self, background: Matrix, widths: Sequence[int]) -> None:
        """`background` has the features of each background row, and `widths` how many each column gives."""
        self._background = background
        self._column_of = np.repeat(np.arange(len(widths)), widths)
        self._starts = np.cumsum([0, *widths[:-1]])
        # Of the generator's methods, only `random` is promised to give the same numbers in every Python.
        draw = random.Random(0).random
        self._orders = [np.argsort([draw() for _ in widths]) for _ in background]

    def __call__(self, features: Matrix, score: Score) -> tuple[float, list[float]]:
        """The mean score of the background, and what each column adds to it."""
        baseline, shares = 0.0, np.zeros(len(self._starts))
        for start, order in zip(self._background, self._orders, strict=True):
            same = (start == features) | (np.isnan(start) & np.isnan(features))
            moving = order[~np.logical_and.reduceat(same, self._starts)[order]]
            for steps in (moving, moving[::-1]):
                scores = self._walk(start, features, steps, score)
                baseline += scores[0]
                shares[steps] += np.diff(scores)
        walks = 2 * len(self._background)
        return float(baseline / walks), (shares / walks).tolist()

    def _walk(self, start: Matrix, end: Matrix, steps: NDArray[np.intp], score: Score) -> Matrix:
        """The score at the start, and after each step."""
        turn = np.zeros(len(self._starts), dtype=np.intp)
        turn[steps] = np.arange(1, len(steps) + 1)
        moved = turn[self._column_of]
        taken = np.arange(len(steps) + 1)[:, None]
        parts = (taken[first : first + _ROWS_AT_ONCE] for first in range(0, len(taken), _ROWS_AT_ONCE))
        return np.concatenate([score(np.where(moved <= part, end, start)) for part in parts])
