"""What the search hands to an algorithm, and what it expects back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from optuna import Trial

from noria_components.runtime.manifest import Format, Matrix, Output
from noria_components.training.recipes import Course
from noria_components.training.records import Params

Rows = NDArray[np.intp]
Alarm = Callable[[], bool]

USUAL_MEMBER_US = 120.0
# Sums of such numbers are still finite in single precision.
LARGEST_SINGLE = 1e30
_ROWS_AT_ONCE = 16_384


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
    age: Rows | None = None  # Per row, for folds that go forward in time: a fold learns from older rows.
    sample: int | None = None  # A fold learns from at most so many rows.
    absolute: bool = False  # Whether errors in a number count by their size, and not by their square.
    member_us: float = USUAL_MEMBER_US  # What a model may cost for one row.
    to_beat: float = np.inf  # The `loss` of the best trial so far.

    @property
    def held_out(self) -> Rows:
        return np.concatenate(self.folds)

    def rest(self, fold: Rows) -> Rows:
        """The rows that a fold learns from. A table too small to divide learns from all."""
        rows = np.arange(len(self.target))
        if self.age is not None:
            rows = rows[self.age > self.age[fold[0]]]
        elif len(fold) < len(rows):
            rows = np.delete(rows, fold)
        if self.sample and self.sample < len(rows):
            return np.sort(np.random.default_rng(self.seed).permutation(rows)[: self.sample])
        return rows

    def single(self, rows: Rows) -> NDArray[np.float32]:
        """These rows' features in single precision, without a whole copy in double on the way."""
        features = np.empty((len(rows), self.features.shape[1]), dtype=np.float32)
        for at in range(0, len(rows), _ROWS_AT_ONCE):
            some = self.features[rows[at : at + _ROWS_AT_ONCE]]
            features[at : at + len(some)] = some.clip(-LARGEST_SINGLE, LARGEST_SINGLE)
        return features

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

    def standardised(self, rows: Rows) -> Matrix:
        """A number on the scale of raw scores, so that one range of settings suits every target."""
        output = self.output()
        labels: Matrix = (self.target[rows] - output.offset[0]) / output.scale
        return labels

    def loss(self, scores: Matrix, rows: Rows) -> float:
        """What the learners minimise and stop by. It is smooth, which the user's metric may not be."""
        truth = self.target[rows]
        if not self.classes:
            errors = scores[:, 0] - truth
            return float(np.abs(errors).mean() if self.absolute else np.sqrt(np.mean(errors**2)))
        return _log_loss(scores, truth) / len(rows)


def probabilities_of(logits: Matrix) -> Matrix:
    if logits.shape[1] == 1:
        second = 1 / (1 + np.exp(-logits.clip(-700, 700)))
        return np.hstack((1 - second, second))
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    shares: Matrix = odds / odds.sum(axis=1, keepdims=True)
    return shares


def log_loss_and_errors(logits: Matrix, labels: Rows) -> tuple[float, Matrix]:
    """The sum over the rows, and its slope in each logit."""
    errors = probabilities_of(logits)
    errors[np.arange(len(labels)), labels] -= 1
    return _log_loss(logits, labels), errors[:, -logits.shape[1] :]


def _log_loss(logits: Matrix, labels: Rows) -> float:
    if logits.shape[1] == 1:
        margin = logits[:, 0] * (1 - 2 * labels)
        return float(np.sum(np.maximum(margin, 0) + np.log1p(np.exp(-np.abs(margin)))))
    shifted = logits - logits.max(axis=1, keepdims=True)
    return float(np.sum(np.log(np.exp(shifted).sum(axis=1)) - shifted[np.arange(len(labels)), labels]))


@dataclass(frozen=True)
class Weights:
    """A fitted model as the runtime takes it."""

    format: Format
    content: bytes
    output: Output
    cost_us: float  # Estimated from its size: a timing would vary with the machine's load.
    course: Course = field(default_factory=Course, compare=False)  # The search fills it in.


@dataclass(frozen=True)
class Fit:
    weights: Weights
    scores: Matrix  # For `Data.held_out`, each row's from a model that did not learn from it.
    rounds: int
    refit_s: float = 0.0  # How long `refit` would take; 0 when it has nothing to add.


class Algorithm(Protocol):
    """Trials run in several threads at once. Each asks its alarm often, as nothing else can stop it.

    One with little to tune may also have the attribute `most_trials`.
    """

    @property
    def starts(self) -> Sequence[Params]:
        """Settings that do well on most tables. They are tried first, in order."""

    def suggest(self, trial: Trial, data: Data) -> Params: ...

    def fit(self, params: Params, data: Data, time_is_up: Alarm) -> Fit:
        """Learn on the folds. When time is up, return the best so far."""

    def refit(self, params: Params, data: Data, fit: Fit, time_is_up: Alarm) -> Weights:
        """Learn from every row, or return the fit's own weights if time is up too soon."""
