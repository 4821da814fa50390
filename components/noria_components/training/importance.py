"""Permutation importance: how much worse the finished model does when one column's values are shuffled."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from noria_components.runtime import Model
from noria_components.runtime.manifest import Matrix
from noria_components.training.evaluation import Answers, rows_of

_SHARE, _SHORTEST_S, _LONGEST_S = 0.02, 0.1, 10.0
_FEWEST_ROWS, _ROWS_AT_ONCE = 16, 512
# A small table's rows come up several times, each time with other values.
_MOST_ROWS, _MOST_REPEATS = 4000, 4
_LEAST_PROBABILITY = 1e-15


@dataclass(frozen=True)
class Importance:
    metric: str
    rows: int
    rises: dict[str, float]  # Of the metric, by column, the largest first.

    @property
    def shares(self) -> dict[str, float]:
        total = sum(max(rise, 0.0) for rise in self.rises.values()) or 1.0
        return {name: max(rise, 0.0) / total for name, rise in self.rises.items()}


def importance_s(budget_s: float) -> float:
    return min(max(_SHARE * budget_s, _SHORTEST_S), _LONGEST_S)


def permutation_importance(
    model: Model, test: pd.DataFrame, answers: Answers, allowed_s: float, seed: int
) -> Importance:
    """On as many test rows as the time allows, the same for every column. Too short a time ranks none.

    It goes by log loss or RMSE whatever the training's metric, since one that counts rows needs far more.
    """
    deadline, random = time.monotonic() + allowed_s, np.random.default_rng(seed)
    unread = model.manifest.lookup_only
    names = [column.name for column in model.manifest.inputs if column.name not in unread]
    count = min(_MOST_ROWS, _MOST_REPEATS * len(test)) if len(names) > 1 else 0
    order, donors = np.resize(random.permutation(len(test)), count), random.integers(len(test), size=count)
    totals, done, size = np.zeros(1 + len(names)), 0, _FEWEST_ROWS
    while (size := min(size, count - done, _ROWS_AT_ONCE)) > 0:
        began, part = time.monotonic(), slice(done, done + size)
        rows = rows_of(test.iloc[np.concatenate((order[part], donors[part]))][names])
        own, others, truth = rows[:size], rows[size:], answers.truth[order[part]].tolist()
        losses = [_loss(model, own, truth, answers.classes)]
        for name in names:
            if time.monotonic() > deadline:
                return _ranked(names, totals, done, bool(answers.classes))
            shuffled = [row | {name: other[name]} for row, other in zip(own, others, strict=True)]
            losses.append(_loss(model, shuffled, truth, answers.classes))
        totals, done = totals + losses, done + size
        size = int(0.8 * size * (deadline - time.monotonic()) / (time.monotonic() - began + 1e-9))
    return _ranked(names, totals, done, bool(answers.classes))


def _loss(model: Model, rows: list[dict[str, Any]], truth: list[Any], classes: Sequence[str]) -> float:
    """The sum over the rows."""
    pairs = zip(model.predict(rows), truth, strict=True)
    if not classes:
        return float(np.square([answer["value"] - value for answer, value in pairs]).sum())
    chances = (answer["probabilities"].get(classes[index], 0.0) for answer, index in pairs)
    return -sum(math.log(max(chance, _LEAST_PROBABILITY)) for chance in chances)


def _ranked(names: Sequence[str], totals: Matrix, rows: int, of_classes: bool) -> Importance:
    metric = "log_loss" if of_classes else "rmse"
    if not rows or not np.isfinite(totals).all():
        return Importance(metric, 0, {})
    usual, *shuffled = (totals / rows if of_classes else np.sqrt(totals / rows)).tolist()
    rises = {name: loss - usual for name, loss in zip(names, shuffled, strict=True)}
    return Importance(metric, rows, dict(sorted(rises.items(), key=lambda entry: -entry[1])))
