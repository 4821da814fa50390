"""Grows one LightGBM model towards a teacher's scores, until a row would take too long."""

import math
import time
from array import array
from collections.abc import Sequence
from dataclasses import dataclass

import lightgbm
import numpy as np
from scipy.special import rel_entr

from noria_components.algorithms.protocol import probabilities_of
from noria_components.algorithms.tree_reading import read_trees
from noria_components.algorithms.tree_text import model_text
from noria_components.runtime.ensemble import Weights
from noria_components.runtime.manifest import Matrix, Output
from noria_components.runtime.trees import Trees
from noria_components.training.hardware import thread_count

_SETTINGS = {
    "objective": "custom",
    "min_data_in_leaf": 10,
    "min_data_per_group": 20,
    "max_cat_to_onehot": 2,
    "max_bin": 1023,
    "feature_pre_filter": False,
    "lambda_l2": 1.0,
    "max_delta_step": 3.0,
    "force_col_wise": True,
    "verbosity": -1,
}
_TIMED_ROWS, _TIMINGS = 150, 3
# The fewer rounds there is time for, the more each must learn. A tree takes about this long for a row.
_TREE_S, _RATE_TIMES_ROUNDS, _RATES = 6e-8, 30, (0.05, 0.5)
# It is examined whenever it has grown by this much, and must then be this much nearer to its teacher.
_GROWTH, _PROGRESS, _FIRST_ROUNDS = 1.15, 0.995, 20


@dataclass(frozen=True)
class Lessons:
    """Rows with the teacher's scores: calibrated logits, or values."""

    features: Matrix
    scores: Matrix


@dataclass(frozen=True)
class Student:
    text: bytes
    output: Output
    departure: float  # From the teacher, on rows that it did not learn from.
    row_s: float

    def scores(self, features: Matrix) -> Matrix:
        return self.output.apply(scores_of(Trees(self.text), features))


def scores_of(run: Weights, features: Matrix) -> Matrix:
    return np.reshape(run(array("d", features.tobytes()), len(features)), (len(features), -1))


def row_seconds(run: Weights, features: Matrix) -> float:
    """This thread's CPU time for a call with one row, which other work on the machine disturbs little."""
    times = []
    # Rows that were timed before would find their paths in the processor's caches.
    for part in np.array_split(features[-_TIMINGS * _TIMED_ROWS :], _TIMINGS):
        rows, started = [array("d", row.tobytes()) for row in part], time.thread_time()
        for row in rows:
            run(row, 1)
        times.append((time.thread_time() - started) / len(rows))
    return min(times)


class School:
    def __init__(
        self, lessons: Lessons, exam: Lessons, coded: Sequence[int], has_classes: bool, log_link: bool
    ) -> None:
        self._features, self._exam, self._has_classes = lessons.features, exam, has_classes
        scores, mean = lessons.scores, lessons.scores.mean(axis=0)
        self._wanted = self._means(scores)
        self._unit = 1.0 if has_classes else float(mean[0] if log_link else scores.std()) or 1.0
        self._output = (
            Output(offset=(math.log(self._unit),), link="exp")
            if log_link
            else Output(offset=tuple(mean), scale=self._unit)
        )
        self._settings = _SETTINGS | {"num_class": len(mean), "num_threads": thread_count()}
        self._dataset = lightgbm.Dataset(
            lessons.features, np.zeros(len(scores)), categorical_feature=[*coded], params=self._settings
        )

    def teach(self, leaves: int, most_s: float, deadline: float) -> Student:
        """The student has at least one round of trees, however slow that is and however late."""
        rate = np.clip(_RATE_TIMES_ROUNDS * _TREE_S * len(self._output.offset) / most_s, *_RATES)
        booster = lightgbm.Booster(
            self._settings | {"num_leaves": leaves, "learning_rate": rate}, self._dataset
        )
        best = self._grown(booster, deadline)
        while time.monotonic() < deadline:
            student, is_young = self._grown(booster, deadline), booster.current_iteration() < _FIRST_ROUNDS
            is_stuck = student.text == best.text or (
                student.departure > _PROGRESS * best.departure and not is_young
            )
            if is_stuck or student.row_s > most_s:
                break
            best = student
        return best

    def _grown(self, booster: lightgbm.Booster, deadline: float) -> Student:
        for _ in range(1 + int((_GROWTH - 1) * booster.current_iteration())):
            if booster.update(fobj=self._slopes) or time.monotonic() > deadline:
                break
        model = read_trees(booster.model_to_string())
        trees = Trees(text := model_text(model.trees, model.features, model.outputs))
        departure = self._departure(self._output.apply(scores_of(trees, self._exam.features)))
        return Student(text, self._output, departure, row_seconds(trees, self._features))

    def _means(self, scores: Matrix) -> Matrix:
        """The value, or the probability behind each logit."""
        return probabilities_of(scores)[:, -scores.shape[1] :] if self._has_classes else scores

    def _slopes(self, raw: Matrix, _: object) -> tuple[Matrix, Matrix]:
        """The gradient and the curvature of cross-entropy, of Poisson's deviance or of the squared error."""
        given = self._means(self._output.apply(raw.reshape(self._wanted.shape)))
        if self._has_classes:
            curvature = given * (1 - given) + 1e-6
        else:
            curvature = given / self._unit if self._output.link == "exp" else np.ones_like(given)
        return ((given - self._wanted) / self._unit).reshape(raw.shape), curvature.reshape(raw.shape)

    def _departure(self, scores: Matrix) -> float:
        """The mean Kullback-Leibler divergence, or the mean squared difference."""
        if self._has_classes:
            return float(rel_entr(*map(probabilities_of, (self._exam.scores, scores))).sum(axis=1).mean())
        return float(np.mean((scores - self._exam.scores) ** 2))
