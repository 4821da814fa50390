"""Searches the neighbours and the mix of rankings on the latest training rows, then learns from all."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from optuna.trial import BaseTrial, FixedTrial

from noria_components.answer_fields import WHOLE
from noria_components.recommendation.evaluation import METRIC, MOST_POPULAR, Exam, evaluate
from noria_components.recommendation.interactions import Interactions
from noria_components.recommendation.neighbours import ease, item_knn, like_matrix
from noria_components.recommendation.sections import SECTIONS
from noria_components.runtime.arrays import Arrays, save_arrays
from noria_components.runtime.manifest import Head, Manifest
from noria_components.runtime.recommendation.asking import COUNT, RANKING, USUAL_COUNT, Columns
from noria_components.runtime.recommendation.histories import history_arrays
from noria_components.runtime.recommendation.predictor import (
    HISTORIES_FILE,
    LATEST_FILE,
    SETTINGS_FILE,
    TESTED_FILE,
    Settings,
)
from noria_components.runtime.recommendation.ranking import RANKINGS, Mix, Places, Ranker
from noria_components.runtime.recommendation.topics import Topics
from noria_components.tables.items import TEST_PERCENT
from noria_components.tables.schema import Column, ColumnType
from noria_components.tables.table import Table
from noria_components.training.records import Diagnostics, MemberSummary, TrainingResult, TrainingSpec
from noria_components.training.study import Contender, Study
from noria_components.training.surroundings import Surroundings
from noria_core.errors import Refusal

# Few values, so that most trials only mix the rankings anew.
_ALGORITHMS: dict[str, tuple[Callable[..., Arrays], dict[str, tuple[float, ...]]]] = {
    "item-knn": (item_knn, {"rarity": (0.5, 0.3, 0.7), "shrinkage": (10, 100)}),
    "ease": (ease, {"penalty": (300, 30, 100, 1000, 10_000)}),
}
_BESIDE_PERSONAL = ("popular", "trending", "topical")
_START = {"memory": 50, "trend_share": 0.05, "popular": 0.1, "trending": 0.2, "topical": 0.05}
_MOST_USERS, _ENOUGH_USERS, _FEW_USERS = 1000, 300, 30
_LEAST_HALF_LIFE = 20
_RESERVE_S, _ROWS_A_SECOND = 2.0, 50_000


def train(
    table: Table, items: pd.DataFrame, spec: TrainingSpec, outputs: Path, around: Surroundings
) -> TrainingResult:
    study, data = Study.of_table(table, items, spec, around, METRIC), Interactions.of(table, items, spec)
    topics, exam = data.topics(table), Exam.of(data, data.trained, len(data.rows))
    search = _Search(data, topics)
    if not exam.cases or not search.folds:
        raise Refusal("Too few users like a new item in the latest rows to score a list. Add rows.")
    best = study.search(search.contenders(), _RESERVE_S + len(data.rows) / _ROWS_A_SECOND)[0]
    trial = FixedTrial(best.params)
    tested, latest = (search.fit(best.algorithm, trial, end) for end in (data.trained, len(data.rows)))
    end = None if np.isnan(data.times).all() else float(np.nanmax(data.times))
    settings = Settings(columns=data.columns, items=data.item_ids, topics=topics, mix=_mix(trial), end=end)
    files = {
        SETTINGS_FILE: settings.model_dump_json().encode(),
        TESTED_FILE: save_arrays(**tested),
        LATEST_FILE: save_arrays(**latest),
        HISTORIES_FILE: save_arrays(**_histories(data)),
    }
    model = study.save_model(outputs, _manifest(spec, data.columns), files)
    few = f"Only {len(exam.cases)} users like a new item in the test rows, so the scores are rough."
    return study.finish(
        outputs,
        validation_loss=best.score or 0.0,
        test=evaluate(model, table, items, spec).scores,
        baseline=exam.sheet(search.ranker(tested, trial), MOST_POPULAR).scores,
        members=[MemberSummary(algorithm=best.algorithm, weight=1, trial=best.number)],
        diagnostics=Diagnostics(importance={}),
        warnings=[few] if len(exam.cases) < _FEW_USERS else [],
    )


class _Search:
    """It validates as the test does, on the end of the training rows, and with few users before that too."""

    def __init__(self, data: Interactions, topics: Sequence[Sequence[str]]) -> None:
        self._data = data
        self._neighbours, self._topics_of = cache(self._fit_neighbours), cache(lambda n: Topics(topics[:n]))
        self._likes = cache(self._like_rows)
        self.folds: dict[int, Exam] = {}
        end = data.trained
        for _ in range(2):
            cut = end * (100 - TEST_PERCENT) // 100
            users = sum(len(exam.cases) for exam in self.folds.values())
            if cut and users < _ENOUGH_USERS and (exam := Exam.of(data, cut, end, _MOST_USERS)).cases:
                self.folds[cut] = exam
            end = cut

    def contenders(self) -> list[Contender]:
        return [
            Contender(
                name, partial(self._loss, name), [_START | {key: one[0] for key, one in choices.items()}]
            )
            for name, (_, choices) in _ALGORITHMS.items()
        ]

    def fit(self, algorithm: str, trial: BaseTrial, end: int) -> Arrays:
        """From the first rows."""
        values = [trial.suggest_categorical(*one) for one in _ALGORITHMS[algorithm][1].items()]
        fitted, rows = self._neighbours(algorithm, end, *values), self._likes(end)
        half_life = max(trial.suggest_float("trend_share", 0.002, 0.2, log=True) * end, _LEAST_HALF_LIFE)
        count = partial(np.bincount, self._data.items[rows], minlength=len(fitted["neighbours"]))
        heat = count(0.5 ** ((end - 1 - rows) / half_life))
        return {**fitted, "likes": count(), "heat": heat, "half_life": np.array(half_life)}

    def ranker(self, fit: Arrays, trial: BaseTrial) -> Ranker:
        return Ranker(fit, _mix(trial), self._topics_of(len(fit["likes"])))

    def _loss(self, algorithm: str, trial: BaseTrial, number: int) -> float:
        losses = [
            exam.sheet(self.ranker(self.fit(algorithm, trial, cut), trial)).scores.loss
            for cut, exam in self.folds.items()
        ]
        return float(np.average(losses, weights=[len(exam.cases) for exam in self.folds.values()]))

    def _fit_neighbours(self, algorithm: str, end: int, *values: Any) -> Arrays:
        return _ALGORITHMS[algorithm][0](like_matrix(self._data, end), *values)

    def _like_rows(self, end: int) -> Places:
        rows = self._data.latest(np.arange(end))
        return rows[self._data.liked[rows]]


def _mix(trial: BaseTrial) -> Mix:
    weights = {name: trial.suggest_float(name, 0.01, 3, log=True) for name in _BESIDE_PERSONAL}
    return Mix(weights={"personal": 1} | weights, memory=trial.suggest_float("memory", 2, 500, log=True))


def _histories(data: Interactions) -> Arrays:
    rows = data.latest(np.arange(len(data.rows)))
    return history_arrays(data.user_ids, data.users[rows], data.items[rows], data.liked[rows])


def _manifest(spec: TrainingSpec, columns: Columns) -> Manifest:
    types = dict.fromkeys((columns.user, columns.item, columns.topic_input, RANKING), ColumnType.CATEGORY)
    types[COUNT] = ColumnType.NUMBER
    return Manifest(
        kind=spec.kind,
        inputs=tuple(Column(name=name, type=one) for name, one in types.items()),
        na=spec.na,
        example={**dict.fromkeys(types), COUNT: USUAL_COUNT},
        choices={RANKING: RANKINGS},
        head=Head(predictor="recommendation", fields=(WHOLE,), optional=tuple(types)),
        shelf=tuple(one.facts() for one in SECTIONS),
        files={},
    )
