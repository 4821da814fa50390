"""A linear head on the cached vectors of a frozen encoder. It is quick, so it runs before any network."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from optuna.trial import BaseTrial, FixedTrial

from noria_components.algorithms.linear import LinearHead
from noria_components.algorithms.logistic import PENALTY
from noria_components.algorithms.protocol import Data
from noria_components.classifying.task import Fitted, Task
from noria_components.embeddings.encoders import COLUMNS, Encoder, ImageEncoder
from noria_components.embeddings.store import encoder_files
from noria_components.embeddings.vectors import embed
from noria_components.labels.media_table import FILE
from noria_components.neural.candidates import Plain
from noria_components.neural.search import Search
from noria_components.runtime.embedding import Vectors
from noria_components.runtime.manifest import Pretrained
from noria_components.training.examples import deal_folds, head_folds
from noria_components.training.records import Params

# More settings would only fit the validation files' noise.
_STARTS = tuple(
    {"penalty": factor * PENALTY, "whitening": whitening}
    for factor, whitening in ((1, 0.5), (1, 0.0), (10, 0.5))
)
_FIRST_FILES = 1000
_MOST_SHARE = 0.5  # Of the budget, for embedding.
_LICENCE = "apache-2.0"  # Of both encoders.


class Frozen:
    def __init__(self, encoder: Encoder, task: Task, search: Search, cache: Path) -> None:
        """Raises `Refusal` if the encoder cannot be had."""
        self._task, self._search, self._cache = task, search, cache
        self._file_s = 0.0
        self._has_stages = isinstance(encoder, ImageEncoder)
        with search.clock.stopped():
            self.step, self.files = encoder.step(FILE), encoder_files(encoder)

    def vectors(self, count: int) -> Vectors:
        """Of the validation files, and then of up to so many others."""
        paths = [one.path for one in self._task.learning[: len(self._task.held_out) + count]]
        return embed(paths, self.step, self.files, self._cache, self._search.tick)

    def candidate(self, name: str) -> Plain:
        def judge(trial: BaseTrial) -> float:
            head, data = LinearHead(), self._chosen(trial, whole)
            return self._task.loss(head.fit(head.suggest(trial, data), data, _no_alarm).scores)

        whole, staged = self._data, [start | {"stages": stages} for start in _STARTS for stages in COLUMNS]
        return Plain(name, judge, staged if self._has_stages else _STARTS)

    def fitted(self, params: Params) -> Fitted:
        """It learns from the validation files too, and folds give the scores that calibrate it."""
        head, data = LinearHead(), self._chosen(FixedTrial(params), self._data)
        groups = pd.Series([one.group for one in self._task.learning[: len(data.target)]])
        dealt = deal_folds(groups, data.target, data.seed)
        numbers = np.unique(dealt)[: head_folds(len(dealt))]
        data = replace(data, folds=tuple(np.flatnonzero(dealt == number) for number in numbers))
        fit, credit = head.fit(params, data, _no_alarm), Pretrained(name=self.step.encoder, licence=_LICENCE)
        weights = head.refit(params, data, fit, _no_alarm)
        return Fitted(self.step, self.files, weights, fit.scores, data.target[data.held_out], (credit,))

    @property
    def closing_s(self) -> float:
        """For the test files, should it win."""
        return self._file_s * len(self._task.parts.test)

    @property
    def warnings(self) -> list[str]:
        used, total = len(self._data.target), len(self._task.learning)
        message = (
            f"The budget was too short to embed every file, so the head learnt from {used:,} of {total:,}."
        )
        return [message] if used < total else []

    def _chosen(self, trial: BaseTrial, data: Data) -> Data:
        if not self._has_stages:
            return data
        return replace(
            data, features=only(data.features, trial.suggest_categorical("stages", tuple(COLUMNS)))
        )

    @cached_property
    def _data(self) -> Data:
        """Twice as many files each time, while the budget allows."""
        search, task, count = self._search, self._task, max(_FIRST_FILES, len(self._task.classes))
        while True:
            before_s, vectors = search.left_s, self.vectors(count)
            taken_s = before_s - search.left_s
            self._file_s = max(self._file_s, taken_s / len(vectors))
            after_s = search.left_s - 2 * taken_s - self.closing_s
            if len(vectors) == len(task.learning) or after_s < (1 - _MOST_SHARE) * search.clock.budget_s:
                return replace(
                    task.data, features=vectors.astype(float), target=task.data.target[: len(vectors)]
                )
            count *= 2


def only(vectors: NDArray[Any], stages: str) -> NDArray[Any]:
    """With zeros for the other stages, so that a head which is fitted to them takes whole vectors."""
    kept = np.zeros_like(vectors)
    kept[:, COLUMNS[stages]] = vectors[:, COLUMNS[stages]]
    return kept


def _no_alarm() -> bool:
    return False
