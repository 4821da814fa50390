"""Boosted trees on lags. One model serves all series and all steps, with the step among its features."""

from collections.abc import Sequence

import lightgbm
import numpy as np
from optuna import Trial

from noria_components.algorithms.tree_text import for_serving
from noria_components.forecasting.learner import Effort
from noria_components.forecasting.origins import Lessons
from noria_components.runtime.arrays import save_arrays
from noria_components.runtime.forecasting.features import lag_features
from noria_components.runtime.forecasting.settings import Format, Layout
from noria_components.training.records import Params

_USUAL: Params = {
    "rounds": 150,
    "learning_rate": 0.08,
    "num_leaves": 24,
    "min_data_in_leaf": 100,
    "feature_fraction": 0.5,
    "objective": "l1",
}


class Boosting:
    name = "lightgbm"
    format: Format = "trees"
    most_trials = 30

    def starts(self, layout: Layout) -> Sequence[Params]:
        return [
            _USUAL | {"seasonal": seasonal} for seasonal in ((True, False) if layout.seasons else (False,))
        ]

    def suggest(self, trial: Trial, layout: Layout) -> Params:
        return {
            "seasonal": bool(layout.seasons) and trial.suggest_categorical("seasonal", [True, False]),
            "rounds": trial.suggest_int("rounds", 40, 400, log=True),
            "learning_rate": trial.suggest_float("learning_rate", 0.03, 0.2, log=True),
            "num_leaves": trial.suggest_int("num_leaves", 4, 96, log=True),
            "min_data_in_leaf": trial.suggest_int("min_data_in_leaf", 10, 600, log=True),
            "feature_fraction": trial.suggest_float("feature_fraction", 0.2, 0.9),
            "objective": trial.suggest_categorical("objective", ["l1", "l2"]),
        }

    def fit(self, params: Params, lessons: Lessons, effort: Effort) -> bytes:
        settings, targets = dict(params), lessons.targets()
        seasonal, rounds = bool(settings.pop("seasonal")), int(settings.pop("rounds"))
        # Many windows with a few steps each teach more than a few windows with all of theirs.
        draws = np.random.default_rng(effort.seed).random(targets.shape) + np.isnan(targets)
        steps = draws.argsort(axis=1)[:, : max(1, effort.rows // len(targets))]
        features, guess = lag_features(lessons.windows, steps, seasonal)
        labels = (np.take_along_axis(targets, steps, axis=1) - guess).ravel()
        given = ~np.isnan(labels)
        settings |= {
            "min_data_in_leaf": max(1, min(int(params["min_data_in_leaf"]), int(given.sum()) // 20)),
            "max_bin": 127,
            "bin_construct_sample_cnt": 20_000,
            "feature_pre_filter": False,
            "metric": "None",
            "force_col_wise": True,
            "num_threads": effort.threads,
            "seed": effort.seed,
            "verbosity": -1,
        }
        booster = lightgbm.Booster(
            settings, lightgbm.Dataset(features[given], labels[given], params=settings)
        )
        for _ in range(rounds):
            if booster.update() or effort.time_is_up():
                break
        text = for_serving(booster.model_to_string())
        return save_arrays(trees=np.frombuffer(text, dtype=np.uint8), seasonal=seasonal)
