"""Depth-wise gradient boosting with XGBoost."""

from typing import Any

import xgboost
from optuna import Trial

from noria_components.algorithms.boosting import (
    Booster,
    Boosting,
    bins_for,
    labels_and_margins,
    suggest_poisson,
)
from noria_components.algorithms.protocol import Data, Rows
from noria_components.algorithms.xgboost_export import export_trees
from noria_components.runtime.manifest import Matrix
from noria_components.training.records import Params

_USUAL: Params = {
    "eta": 0.08,
    "max_depth": 5,
    "min_child_weight": 0.3,
    "colsample_bynode": 0.4,
    "subsample": 1.0,
    "lambda": 1.0,
    "one_hot": True,
    "poisson": True,
}


class XGBoost(Boosting):
    starts = (
        _USUAL,
        _USUAL | {"max_depth": 6, "colsample_bynode": 0.8, "subsample": 0.8},
        _USUAL | {"max_depth": 3, "subsample": 0.8, "one_hot": False, "poisson": False},
        _USUAL | {"eta": 0.05, "max_depth": 8, "subsample": 0.7, "lambda": 3.0},
    )

    def suggest(self, trial: Trial, data: Data) -> Params:
        return {
            "eta": trial.suggest_float("eta", 0.02, 0.2, log=True),
            "max_depth": trial.suggest_int("max_depth", 2, 10),
            "min_child_weight": trial.suggest_float("min_child_weight", 0.05, 20.0, log=True),
            "colsample_bynode": trial.suggest_float("colsample_bynode", 0.15, 1.0),
            "subsample": trial.suggest_float("subsample", 0.5, 1.0),
            "lambda": trial.suggest_float("lambda", 0.05, 30.0, log=True),
            "one_hot": trial.suggest_categorical("one_hot", [True, False]),
            "poisson": suggest_poisson(trial, data),
        }

    def _booster(self, params: Params, data: Data, rows: Rows, held_out: Rows) -> Booster:
        return _Booster(params, data, rows, held_out)

    def _depth(self, params: Params) -> float:
        return int(params["max_depth"])


class _Booster:
    def __init__(self, params: Params, data: Data, rows: Rows, held_out: Rows) -> None:
        # Only the bins are kept of the rows to learn from, which takes a fraction of the memory.
        self._learn = xgboost.QuantileDMatrix(**_contents(params, data, rows), max_bin=bins_for(data))
        self._held_out = xgboost.DMatrix(**_contents(params, data, held_out))
        self._margins = labels_and_margins(params, data, held_out)[1]
        self._booster = xgboost.Booster(_settings(params, data), [self._learn, self._held_out])
        self._rounds = 0

    def grow(self) -> None:
        self._booster.update(self._learn, self._rounds)
        self._rounds += 1

    def raw_scores(self) -> Matrix:
        scores = self._booster.predict(self._held_out, output_margin=True, validate_features=False)
        raw: Matrix = scores.reshape(self._margins.shape) - self._margins
        return raw

    def export(self, rounds: int) -> bytes:
        document = bytes(self._booster[:rounds].save_raw("json"))
        return export_trees(document, self._learn.num_col(), self._margins.shape[1])


def _contents(params: Params, data: Data, rows: Rows) -> dict[str, Any]:
    labels, margins = labels_and_margins(params, data, rows)
    return {
        "data": data.single(rows),
        "label": labels,
        "base_margin": margins,
        "feature_types": ["c" if codes else "q" for codes in data.codes],
        "enable_categorical": True,
        "nthread": data.threads,
    }


def _settings(params: Params, data: Data) -> Params:
    settings = dict(params)
    settings["max_cat_to_onehot"] = 256 if settings.pop("one_hot") else 4
    if settings.pop("poisson"):
        settings |= {"objective": "count:poisson", "max_delta_step": 0.7}
    elif data.absolute:
        settings |= {"objective": "reg:absoluteerror"}
    elif data.classes == 2:
        settings |= {"objective": "binary:logistic"}
    elif data.classes:
        settings |= {"objective": "multi:softprob", "num_class": data.classes}
    return settings | {
        "max_bin": bins_for(data),
        "device": "cuda" if data.gpu else "cpu",
        "nthread": data.threads,
        "seed": data.seed,
        "verbosity": 0,
    }
