"""What the search hands to an algorithm, and what it expects back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from optuna import Trial

from noria_components.runtime.manifest import Format, Matrix, Output
from noria_components.training.records import Params

Rows = NDArray[np.intp]
Alarm = Callable[[], bool]


@dataclass(frozen=True)
class Data:
    """The training rows as numbers. Scores are logits (one for two classes) or values of the target."""

    features: Matrix
    codes: tuple[int, ...]  # Per feature: how many category codes it has, or 0 for a number.
    target: NDArray[Any]
    classes: int  # 0 for regression.
    folds: tuple[Rows, ...]  # The rows that each fold holds out.
    seed: int = 0
    threads: int = 1
    gpu: bool = False

    @property
    def held_out(self) -> Rows:
        return np.concatenate(self.folds)

    def rest(self, fold: Rows) -> Rows:
        """The rows that a fold learns from. A table too small to divide learns from all."""
        everything = np.arange(len(self.target))
        return np.delete(everything, fold) if len(fold) < len(everything) else everything

    def shares(self) -> Matrix:
        """Smoothed, so that a class without training rows stays possible."""
        counts = np.bincount(self.target, minlength=self.classes) + 0.5
        shares: Matrix = counts / counts.sum()
        return shares

    def output(self) -> Output:
        """The output under which raw scores of zero give the baseline."""
        if not self.classes:
            return Output(offset=(self.target.mean(),), scale=self.target.std() or 1.0)
        logits = np.log(self.shares())
        return Output(offset=(logits[1] - logits[0],) if self.classes == 2 else tuple(logits))

    def loss(self, scores: Matrix, rows: Rows) -> float:
        truth = self.target[rows]
        if not self.classes:
            return float(np.sqrt(np.mean((scores[:, 0] - truth) ** 2)))
        if self.classes == 2:
            margin = scores[:, 0] * (1 - 2 * truth)
            return float(np.mean(np.maximum(margin, 0) + np.log1p(np.exp(-np.abs(margin)))))
        shifted = scores - scores.max(axis=1, keepdims=True)
        return float(np.mean(np.log(np.exp(shifted).sum(axis=1)) - shifted[np.arange(len(rows)), truth]))


@dataclass(frozen=True)
class Weights:
    """A fitted model as the runtime takes it."""

    format: Format
    content: bytes
    output: Output
    cost_us: float  # Estimated from its size: a timing would vary with the machine's load.
    importance: Matrix  # Per feature, on any scale.


@dataclass(frozen=True)
class Fit:
    weights: Weights
    scores: Matrix  # For `Data.held_out`, each row's from a model that did not learn from it.
    rounds: int
    refit_s: float = 0.0  # How long `refit` would take; 0 when it has nothing to add.


class Algorithm(Protocol):
    """Trials run in several threads at once. Each asks its alarm often, as nothing else can stop it."""

    @property
    def starts(self) -> Sequence[Params]:
        """Settings that do well on most tables. They are tried first, in order."""

    def suggest(self, trial: Trial, data: Data) -> Params: ...

    def fit(self, params: Params, data: Data, time_is_up: Alarm) -> Fit:
        """Learn on the folds. When time is up, return the best so far."""

    def refit(self, params: Params, data: Data, fit: Fit, time_is_up: Alarm) -> Weights:
        """Learn from every row, or return the fit's own weights if time is up too soon."""
