"""Scores another package's model by the mean of that package's loss."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from noria_components.gating.sheets import Sheet
from noria_components.kinds.own import Target
from noria_components.kinds.traits import traits_of
from noria_components.runtime import Model
from noria_components.runtime.answers import Answer
from noria_components.runtime.outside import learner_of
from noria_components.tables.table import Table
from noria_components.training.evaluation import class_names, numbers_of, row_batches
from noria_components.training.records import Scores, TrainingSpec
from noria_core.errors import Refusal


def evaluate(model: Model, table: Table, items: pd.DataFrame, spec: TrainingSpec) -> Sheet:
    tested = labelled(table, items, spec, "test")
    frame = table.frame.iloc[tested]
    answers = (one for rows in row_batches(frame) for one in model.predict(rows))
    losses = losses_of(spec, values_of(answers), truths_of(frame, spec))
    return Sheet(scores_of(spec, losses), tested, lambda kept: losses[kept].mean() if kept.any() else np.nan)


def labelled(table: Table, items: pd.DataFrame, spec: TrainingSpec, split: str) -> NDArray[np.intp]:
    known = table.frame[spec.needed_target].notna().to_numpy()
    if not len(places := np.flatnonzero(known & (items["split"] == split).to_numpy())):
        raise Refusal(f'No {split} row has a value for "{spec.target}". Add more rows that have one.')
    return places


def truths_of(frame: pd.DataFrame, spec: TrainingSpec) -> list[Any]:
    target = frame[spec.needed_target]
    return class_names(target) if traits_of(spec.kind).target is Target.CLASS else numbers_of(target).tolist()


def values_of(answers: Iterable[Answer]) -> list[Any]:
    return [value for one in answers for value in one.values()]


def losses_of(spec: TrainingSpec, predicted: Iterable[Any], truths: Sequence[Any]) -> NDArray[np.float64]:
    loss = learner_of(spec.kind).loss
    return np.array([loss(*pair) for pair in zip(predicted, truths, strict=True)], dtype=np.float64)


def scores_of(spec: TrainingSpec, losses: NDArray[np.float64]) -> Scores:
    (metric,) = traits_of(spec.kind).metrics
    if not np.isfinite(losses).all():
        raise Refusal(f"The {metric} of {spec.kind} is not a finite number for every test row.")
    return Scores(metric=metric, values={metric: float(losses.mean())}, rows=len(losses))
