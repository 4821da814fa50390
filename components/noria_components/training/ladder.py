"""Successive halving: on a large table a trial starts on a sample, and earns more rows by doing well."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from noria_components.algorithms.protocol import Data, Fit
from noria_components.training.judge import Judge
from noria_components.training.sizing import RUNG_FACTOR

# A model that has learnt from this share of the rows gains too little from the others.
_NEARLY_ALL = 0.93


@dataclass(frozen=True)
class Climb:
    fit: Fit
    loss: float
    pruned: bool = False


class Ladder:
    """Every rung is judged on the same held-out rows, so a pruned trial is still a model with a true loss."""

    def __init__(self, data: Data, samples: Sequence[int], judge: Judge) -> None:
        """`samples` are the rows of the rungs below the whole table, the smallest first."""
        self._data, self._samples, self._judge = data, samples, judge
        self._rows = len(data.rest(data.folds[0]))
        self._losses: list[list[float]] = [[] for _ in samples]

    def climb(self, learn: Callable[[Data, float], Fit], left_s: Callable[[], float]) -> Climb:
        """`learn` gets the data of a rung, and its share of the rows."""
        reached: list[Climb] = []
        for sample, losses in zip(self._samples, self._losses, strict=True):
            began = time.monotonic()
            fit = learn(replace(self._data, sample=sample), sample / self._rows)
            # Its rounds and its loss say little about a refit on many times the rows.
            reached.append(self._judged(replace(fit, refit_s=0.0)))
            losses.append(reached[-1].loss)
            among_best = losses[-1] <= sorted(losses)[max(1, len(losses) // RUNG_FACTOR) - 1]
            if not among_best or left_s() < RUNG_FACTOR / 2 * (time.monotonic() - began):
                return replace(min(reached, key=lambda one: one.loss), pruned=True)
        fit = learn(self._data, 1.0)
        if self._samples and self._rows >= _NEARLY_ALL * len(self._data.target):
            fit = replace(fit, refit_s=0.0)
        return min([self._judged(fit), *reached], key=lambda one: one.loss)

    def _judged(self, fit: Fit) -> Climb:
        if not math.isfinite(loss := self._judge.loss(self._data, fit.scores, self._data.held_out)):
            raise ArithmeticError("its validation loss is not finite.")
        return Climb(fit, loss)
