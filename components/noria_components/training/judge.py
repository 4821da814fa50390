"""Judges validation scores by the user's metric, and finds how the label should be chosen."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noria_components.algorithms.protocol import Data, Rows, probabilities_of
from noria_components.runtime.manifest import Decision, Matrix
from noria_components.training.evaluation import LABEL_METRICS, Answers
from noria_components.training.measure import choose_measure, signed
from noria_components.training.metrics import best_f1
from noria_components.training.options import Options


class Judge:
    def __init__(self, classes: tuple[str, ...], target: NDArray[Any], tested: int, options: Options) -> None:
        """`target` is of the training rows, and `tested` counts the test rows."""
        self._classes, self._target, self._options = classes, target, options
        self._counts = np.bincount(target, minlength=len(classes)) if classes else np.zeros(0, int)
        self.measure = choose_measure(options, classes, self._counts.tolist())
        self.metric = str(self.measure.metric)
        # A count is of the test rows. The validation rows are judged at the same share.
        top = self.measure.top
        share = min(top / tested, 1 - 1e-9) if top and top >= 1 else top
        self.in_shares = replace(self.measure, top=share)

    def loss(self, data: Data, scores: Matrix, rows: Rows) -> float:
        """Lower is better. Where the metric is undefined on these rows, the learners' own loss stands in."""
        if self.metric in ("log_loss", "rmse", "mae") or not np.isfinite(scores).all():
            return data.loss(scores, rows)
        predicted = probabilities_of(scores) if self._classes else scores
        answers = Answers(self._classes, self._target[rows], predicted)
        if self.metric in LABEL_METRICS:
            answers = answers.decided(self.decision(answers))
        value = answers.value(self.metric, self.in_shares)
        return signed(self.metric, value) if math.isfinite(value) else data.loss(scores, rows)

    def decision(self, answers: Answers) -> Decision | None:
        """The user's weights and threshold, or else what suits the metric on these validation rows."""
        weights, threshold, positive = (
            self._options.class_weights,
            self._options.threshold,
            self.measure.positive,
        )
        if weights or threshold:
            named = self._balancing(1.0) if weights == "balanced" else weights or {}
            return Decision(weights=named, positive=positive if threshold else None, threshold=threshold)
        if self.metric == "balanced_accuracy":
            return Decision(weights=self._balancing(1.0))
        if self.metric != "f1":
            return None
        if positive is None:
            decisions = [Decision(weights=self._balancing(power)) for power in (0.0, 0.5, 1.0)]
            return max(decisions, key=lambda one: answers.decided(one).value("f1", self.measure))
        # With calibrated probabilities, the best threshold is half the best F1. That is steadier too.
        column = self._classes.index(positive)
        best = best_f1(answers.truth == column, answers.predicted[:, column])
        return Decision(positive=positive, threshold=best / 2) if best else None

    def _balancing(self, power: float) -> dict[str, float]:
        # A class without training rows has only the probability that smoothing gave it.
        weights = np.where(self._counts, self._counts.mean() / self._counts.clip(1), 1.0) ** power
        return dict(zip(self._classes, weights.tolist(), strict=True))
