"""Scores a model on labelled rows, through the runtime. It imports no learner, so the gate starts quickly."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from noria_components.gating.sheets import Mask, Sheet
from noria_components.runtime import Model
from noria_components.runtime.manifest import Decision, Matrix
from noria_components.training.measure import CLASS_METRICS, NUMBER_METRICS, Measure
from noria_components.training.metrics import label_metric, number_metric, probability_metric
from noria_components.training.records import Scores
from noria_core.errors import Refusal

LABEL_METRICS = ("accuracy", "balanced_accuracy", "f1")
_ROWS_AT_ONCE = 10_000


@dataclass(frozen=True)
class Answers:
    """Predictions beside the truth: class indexes and a column per class, or numbers and one column.

    A number may have two more columns, which are its interval.
    """

    classes: tuple[str, ...]
    truth: NDArray[Any]
    predicted: Matrix
    decision: Decision | None = None

    @cached_property
    def labels(self) -> NDArray[np.intp]:
        """The class that the model gives each row, as `Decision.label` chooses it."""
        decision = self.decision or Decision()
        merits = self.predicted * [decision.weights.get(name, 1.0) for name in self.classes]
        if decision.positive is not None and decision.threshold is not None:
            column = self.classes.index(decision.positive)
            merits[:, column] = np.where(self.predicted[:, column] >= decision.threshold, np.inf, -1.0)
        labels: NDArray[np.intp] = merits.argmax(axis=1)
        return labels

    def decided(self, decision: Decision | None) -> "Answers":
        return replace(self, decision=decision)

    def value(self, metric: str, measure: Measure) -> float:
        """NaN where the metric is undefined on these rows."""
        if not self.classes:
            return number_metric(metric, self.truth, self.predicted[:, 0])
        # A positive class that neither the model nor the rows have comes after the others.
        positive = (
            None if measure.positive is None else (*self.classes, measure.positive).index(measure.positive)
        )
        if metric in LABEL_METRICS:
            return label_metric(metric, self.truth, self.labels, positive)
        return probability_metric(metric, self.truth, self.predicted, positive, measure.top)

    def scores(self, measure: Measure | None = None) -> Scores:
        """Where the measure's metric is undefined, the default metric takes its place."""
        measure, names = measure or Measure(), CLASS_METRICS if self.classes else NUMBER_METRICS
        values = {name: value for name in names if np.isfinite(value := self.value(name, measure))}
        if not self.classes and self.predicted.shape[1] > 1:
            _, lower, upper = self.predicted.T
            values["coverage"] = float(((lower <= self.truth) & (self.truth <= upper)).mean())
        metric = measure.metric if measure.metric and measure.metric in values else names[0]
        return Scores(
            metric=metric, values=values, rows=len(self.truth), positive=measure.positive, top=measure.top
        )

    def sheet(self, measure: Measure | None = None) -> Sheet:
        scores = self.scores(measure)

        def value(kept: Mask) -> float:
            part = replace(self, truth=self.truth[kept], predicted=self.predicted[kept])
            return part.value(scores.metric, measure or Measure())

        right = self.labels == self.truth if self.classes else None
        return Sheet(scores, np.arange(len(self.truth)), value, right=right)


def evaluate(model: Model, frame: pd.DataFrame, target: str, like: Scores | None = None) -> Sheet:
    """Score the rows that have a target, as `like` was. A class that the model lacks has no chance."""
    measure = Measure(like.metric, like.positive, like.top) if like else None
    sheet = answer(model, frame, target).sheet(measure)
    return replace(sheet, rows=np.flatnonzero(frame[target].notna()))


def rows_of(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """A typed frame as plain rows: None for what is missing or infinite, and dates in ISO form."""
    names = [str(name) for name in frame.columns]
    columns = [_cells(column) for _, column in frame.items()]
    return [dict(zip(names, cells, strict=True)) for _, *cells in zip(frame.index, *columns, strict=True)]


def row_batches(frame: pd.DataFrame) -> Iterator[list[dict[str, Any]]]:
    """As `rows_of`, some at a time: plain rows take many times the memory of a frame."""
    return (rows_of(frame.iloc[at : at + _ROWS_AT_ONCE]) for at in range(0, len(frame), _ROWS_AT_ONCE))


def class_names(target: pd.Series) -> list[str]:
    """The labels of a target with no gaps. One that was read as numbers gives "3", not "3.0"."""
    return [label if isinstance(label, str) else str(label).removesuffix(".0") for label in target.tolist()]


def answer(model: Model, frame: pd.DataFrame, target: str) -> Answers:
    if target not in frame or not frame[target].notna().any():
        raise Refusal(f'No row has a value for "{target}", so there is nothing to score the model on.')
    frame = frame[frame[target].notna()]
    inputs = frame[[column.name for column in model.manifest.inputs if column.name in frame]]
    predicted = np.vstack([_predict(model, rows) for rows in row_batches(inputs)])
    if model.manifest.classes:
        answers = _class_answers(model.manifest.classes, class_names(frame[target]), predicted)
        return answers.decided(model.manifest.decision)
    return Answers((), numbers_of(frame[target]), predicted)


def numbers_of(target: pd.Series) -> Matrix:
    numbers = pd.to_numeric(target, errors="coerce").to_numpy(dtype=np.float64)
    if not (usable := np.abs(numbers) < 1e100).all():
        wrong = target[~usable].iloc[0]
        raise Refusal(f'Regression needs finite numbers in "{target.name}", which holds "{wrong}".')
    return numbers


def _cells(column: pd.Series) -> list[Any]:
    if pd.api.types.is_datetime64_any_dtype(column):
        return [None if moment is pd.NaT else moment.isoformat() for moment in column]
    known = np.isfinite(column) if pd.api.types.is_float_dtype(column) else column.notna()
    return [cell if keep else None for cell, keep in zip(column.tolist(), known.tolist(), strict=True)]


def _predict(model: Model, rows: list[dict[str, Any]]) -> Matrix:
    answers = model.predict(rows)
    if model.manifest.classes:
        return np.array([list(one["probabilities"].values()) for one in answers])
    fields = model.manifest.fields
    return np.array([[one[field] for field in fields] for one in answers])


def _class_answers(known: Sequence[str], labels: list[str], predicted: Matrix) -> Answers:
    classes = (*known, *sorted(set(labels) - set(known)))
    truth = pd.Index(classes).get_indexer(pd.Index(labels))
    return Answers(classes, truth, np.pad(predicted, ((0, 0), (0, len(classes) - len(known)))))
