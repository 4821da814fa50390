"""Scores a model on labelled rows, through the runtime. It imports no learner, so the gate starts quickly."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from noria_components.runtime import Model
from noria_components.runtime.manifest import Matrix
from noria_components.training.records import Scores
from noria_core.errors import Refusal

SMALLEST_PROBABILITY = 1e-6
_ROWS_AT_ONCE = 10_000


@dataclass(frozen=True)
class Answers:
    """Predictions beside the truth: class indexes and a column per class, or numbers and one column."""

    classes: tuple[str, ...]
    truth: NDArray[Any]
    predicted: Matrix

    def scores(self) -> Scores:
        values = _class_scores(self) if self.classes else _number_scores(self)
        finite = {name: float(value) for name, value in values.items() if np.isfinite(value)}
        return Scores(metric=next(iter(values)), values=finite, rows=len(self.truth))


def evaluate(model: Model, frame: pd.DataFrame, target: str) -> Scores:
    """Score the rows that have a target. A class that the model lacks has the probability 0."""
    return answer(model, frame, target).scores()


def rows_of(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """A typed frame as plain rows: None for what is missing or infinite, and dates in ISO form."""
    names = [str(name) for name in frame.columns]
    columns = [_cells(column) for _, column in frame.items()]
    return [dict(zip(names, cells, strict=True)) for _, *cells in zip(frame.index, *columns, strict=True)]


def class_names(target: pd.Series) -> list[str]:
    """The labels of a target with no gaps. One that was read as numbers gives "3", not "3.0"."""
    return [label if isinstance(label, str) else str(label).removesuffix(".0") for label in target.tolist()]


def answer(model: Model, frame: pd.DataFrame, target: str) -> Answers:
    if target not in frame or not frame[target].notna().any():
        raise Refusal(f'No row has a value for "{target}", so there is nothing to score the model on.')
    frame = frame[frame[target].notna()]
    inputs = frame[[column.name for column in model.manifest.inputs if column.name in frame]]
    predicted = np.vstack(
        [_predict(model, inputs.iloc[at : at + _ROWS_AT_ONCE]) for at in range(0, len(frame), _ROWS_AT_ONCE)]
    )
    if model.manifest.classes:
        return _class_answers(model.manifest.classes, class_names(frame[target]), predicted)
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


def _predict(model: Model, inputs: pd.DataFrame) -> Matrix:
    answers = model.predict(rows_of(inputs))
    if model.manifest.classes:
        return np.array([list(one["probabilities"].values()) for one in answers])
    return np.array([[one["value"]] for one in answers])


def _class_answers(known: Sequence[str], labels: list[str], predicted: Matrix) -> Answers:
    classes = (*known, *sorted(set(labels) - set(known)))
    truth = pd.Index(classes).get_indexer(pd.Index(labels))
    return Answers(classes, truth, np.pad(predicted, ((0, 0), (0, len(classes) - len(known)))))


def _class_scores(answers: Answers) -> dict[str, float]:
    """`f1` and `roc_auc` are means over the classes, so they need no choice of a positive class."""
    truth, probabilities, count = answers.truth, answers.predicted, len(answers.classes)
    chosen = probabilities.argmax(axis=1)
    likelihood = probabilities[np.arange(len(truth)), truth].clip(SMALLEST_PROBABILITY)
    hits = np.bincount(truth[truth == chosen], minlength=count)
    mentions = np.bincount(truth, minlength=count) + np.bincount(chosen, minlength=count)
    present = np.unique(truth)
    areas = [_area(truth == label, probabilities[:, label]) for label in present if len(present) > 1]
    return {
        "log_loss": -np.log(likelihood).mean(),
        "accuracy": (truth == chosen).mean(),
        "roc_auc": float(np.mean(areas)) if areas else np.nan,
        "f1": (2 * hits[mentions > 0] / mentions[mentions > 0]).mean(),
    }


def _area(positive: NDArray[np.bool_], scores: Matrix) -> float:
    """The area under the ROC curve, from ranks. Importing scikit-learn for it would take over a second."""
    count = int(positive.sum())
    ranks = pd.Series(scores).rank().to_numpy()
    return float((ranks[positive].mean() - (count + 1) / 2) / (len(positive) - count))


def _number_scores(answers: Answers) -> dict[str, float]:
    errors = answers.predicted[:, 0] - answers.truth
    squared = np.mean(errors**2)
    return {
        "rmse": np.sqrt(squared),
        "mae": np.abs(errors).mean(),
        "r2": 1 - squared / answers.truth.var() if np.ptp(answers.truth) else np.nan,
    }
