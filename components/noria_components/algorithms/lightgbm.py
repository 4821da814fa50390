"""Leaf-wise gradient boosting with LightGBM."""

import math

import lightgbm
import numpy as np
from optuna import Trial

from noria_components.algorithms.boosting import (
    Booster,
    Boosting,
    bins_for,
    labels_and_margins,
    suggest_poisson,
)
from noria_components.algorithms.protocol import Data, Rows
from noria_components.algorithms.tree_text import for_serving
from noria_components.runtime.manifest import Matrix
from noria_components.training.records import Params
from noria_components.training.sizing import LARGE_CELLS

_USUAL: Params = {
    "learning_rate": 0.1,
    "num_leaves": 16,
    "min_data_in_leaf": 10,
    "feature_fraction": 0.5,
    "bagging_fraction": 1.0,
    "lambda_l2": 1.0,
    "extra_trees": False,
    "poisson": False,
}


class LightGBM(Boosting):
    starts = (
        _USUAL,
        _USUAL
        | {
            "learning_rate": 0.05,
            "num_leaves": 32,
            "min_data_in_leaf": 5,
            "feature_fraction": 0.8,
            "bagging_fraction": 0.8,
            "poisson": True,
        },
        _USUAL | {"learning_rate": 0.06, "num_leaves": 6, "min_data_in_leaf": 3, "feature_fraction": 0.3},
        _USUAL | {"learning_rate": 0.05, "min_data_in_leaf": 5, "feature_fraction": 0.8, "extra_trees": True},
        _USUAL | {"learning_rate": 0.08, "num_leaves": 100, "min_data_in_leaf": 20, "lambda_l2": 5.0},
    )

    def suggest(self, trial: Trial, data: Data) -> Params:
        return {
            "learning_rate": trial.suggest_float("learning_rate", 0.02, 0.2, log=True),
            "num_leaves": trial.suggest_int("num_leaves", 3, 256, log=True),
            "min_data_in_leaf": trial.suggest_int("min_data_in_leaf", 2, 80, log=True),
            "feature_fraction": trial.suggest_float("feature_fraction", 0.15, 1.0),
            "bagging_fraction": trial.suggest_float("bagging_fraction", 0.5, 1.0),
            "lambda_l2": trial.suggest_float("lambda_l2", 0.01, 30.0, log=True),
            "extra_trees": trial.suggest_categorical("extra_trees", [False, True]),
            "poisson": suggest_poisson(trial, data),
        }

    def _booster(self, params: Params, data: Data, rows: Rows, held_out: Rows) -> Booster:
        return _Booster(params, data, rows, held_out)

    def _depth(self, params: Params) -> float:
        return 1.5 * math.log2(int(params["num_leaves"]))


class _Booster:
    def __init__(self, params: Params, data: Data, rows: Rows, held_out: Rows) -> None:
        settings = _settings(params, data, len(rows))
        labels, margins = labels_and_margins(params, data, rows)
        dataset = lightgbm.Dataset(
            data.single(rows) if data.features.size > LARGE_CELLS else data.features[rows],
            labels,
            init_score=margins.ravel(order="F"),
            categorical_feature=np.flatnonzero(data.codes).tolist(),
            params=settings,
        )
        self._booster = lightgbm.Booster(settings, dataset)
        self._threads = data.threads
        self._held_out = data.features[held_out]
        self._raw = np.zeros((len(held_out), margins.shape[1]))
        self._scored = 0

    def grow(self) -> None:
        self._booster.update()

    def raw_scores(self) -> Matrix:
        if (grown := self._booster.current_iteration()) > self._scored:
            added = self._booster.predict(
                self._held_out, start_iteration=self._scored, raw_score=True, num_threads=self._threads
            )
            self._raw = self._raw + np.asarray(added).reshape(self._raw.shape)
            self._scored = grown
        return self._raw

    def export(self, rounds: int) -> bytes:
        return for_serving(self._booster.model_to_string(num_iteration=rounds))


def _settings(params: Params, data: Data, rows: int) -> Params:
    settings = dict(params)
    objective = "poisson" if settings.pop("poisson") else "l1" if data.absolute else "l2"
    if data.classes:
        objective = "binary" if data.classes == 2 else "multiclass"
    return settings | {
        "objective": objective,
        "num_class": data.classes if data.classes > 2 else 1,
        "metric": "None",
        "bagging_freq": int(rows >= 50),
        "min_data_in_leaf": max(1, min(int(params["min_data_in_leaf"]), rows // 10)),
        "min_data_in_bin": 1 if rows < 200 else 3,
        "min_data_per_group": max(1, min(50, rows // 40)),
        "cat_smooth": min(10.0, rows / 50),
        "max_bin": bins_for(data),
        "max_delta_step": 5.0 if data.classes else 0.0,
        "poisson_max_delta_step": 0.1,
        "force_col_wise": True,
        "num_threads": data.threads,
        "seed": data.seed,
        "verbosity": -1,
    }
