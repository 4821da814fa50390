"""Random forests and extra trees, from scikit-learn's trees. They grow one by one, to heed the alarm."""

import math
import time
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
from optuna import Trial
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor

from noria_components.algorithms.calibration import calibrate
from noria_components.algorithms.forest_export import export_forest, node_values
from noria_components.algorithms.protocol import Alarm, Data, Fit, Rows, Weights
from noria_components.runtime.forest import forest_scores
from noria_components.runtime.manifest import Matrix, Output
from noria_components.training.records import Params

# One row through the runtime, in microseconds: for the call, and for each node on the way.
_CALL_US, _NODE_US = 18.0, 0.035
_SHARE_OF_COST = 0.65
_MOST_TREES = 300
_LOOKS, _HOPELESS = (12, 24), 1.05
_MOST_LEAVES, _MOST_VALUES = 2048, 32_768
_MOST_ROWS = 40_000
# What a class's share is at least, before calibration. Each is shared among the classes.
_FLOOR = 0.03


class ExtraTrees:
    starts: tuple[Params, ...] = (
        {"feature_fraction": 0.35, "min_samples_leaf": 1},
        {"feature_fraction": 0.7, "min_samples_leaf": 5},
    )
    most_trials = 5
    _splitter = "random"

    def suggest(self, trial: Trial, data: Data) -> Params:
        return {
            "feature_fraction": trial.suggest_float("feature_fraction", 0.1, 1.0),
            "min_samples_leaf": trial.suggest_int("min_samples_leaf", 1, 20, log=True),
        }

    def fit(self, params: Params, data: Data, time_is_up: Alarm) -> Fit:
        started, trees, losses = time.monotonic(), [], []
        forests = [self._trees(params, data, data.rest(fold)) for fold in data.folds]
        held_out = [data.single(fold) for fold in data.folds]
        sums = np.zeros((len(data.held_out), data.classes or 1))
        for grown in zip(*forests, strict=True):
            trees.append(grown[0])
            pairs = zip(grown, held_out, strict=True)
            sums += np.vstack([node_values(tree, data.classes)[tree.apply(rows)] for tree, rows in pairs])
            if len(trees) in _LOOKS:
                losses.append(data.loss(_scored(sums / len(trees), data)[1], data.held_out))
                # The loss falls with one over the count of trees, so two looks tell where it would end.
                if len(losses) == 2 and 2 * losses[1] - losses[0] > _HOPELESS * data.to_beat:
                    break
            if len(trees) >= _affordable(trees[0], data) or time_is_up():
                break
        refit_s = 1.5 * (time.monotonic() - started) / len(forests)
        output, scores = _scored(sums / len(trees), data)
        return Fit(_weights(trees, data, output), scores, len(trees), refit_s)

    def refit(self, params: Params, data: Data, fit: Fit, time_is_up: Alarm) -> Weights:
        trees = []
        for tree in islice(self._trees(params, data, np.arange(len(data.target))), fit.rounds):
            if time_is_up():
                return fit.weights
            trees.append(tree)
        return _weights(trees, data, fit.weights.output)

    def _trees(self, params: Params, data: Data, rows: Rows) -> Iterator[Any]:
        """Endless. Regression on a column for each class splits by Gini, and lets a class be absent."""
        random, smallest = np.random.default_rng(data.seed), int(params["min_samples_leaf"])
        features, labels = data.single(rows), _labels(data, rows)
        most_leaves = max(64, min(_MOST_LEAVES, _MOST_VALUES // (data.classes or 1)))
        count, has_gaps = min(len(rows), _MOST_ROWS), bool(np.isnan(features).any())
        learner = DecisionTreeRegressor(
            splitter=self._splitter,
            max_features=math.ceil(min(len(data.codes), 64) * float(params["feature_fraction"])),
            min_samples_leaf=smallest,
            max_leaf_nodes=most_leaves if count > most_leaves else None,
        )
        while True:
            whole = self._splitter == "random" and count == len(rows)
            drawn = np.arange(count) if whole else random.integers(len(rows), size=count)
            learner.random_state = int(random.integers(2**31))
            # Checking takes as long as a small tree, but it is what finds the missing values.
            with config_context(skip_parameter_validation=True):
                learner.fit(features[drawn], labels[drawn], check_input=has_gaps)
            yield learner.tree_


class RandomForest(ExtraTrees):
    starts = (
        {"feature_fraction": 0.25, "min_samples_leaf": 2},
        {"feature_fraction": 0.4, "min_samples_leaf": 8},
    )
    most_trials = 3
    _splitter = "best"


def _labels(data: Data, rows: Rows) -> Matrix:
    if not data.classes:
        return data.standardised(rows)
    flags: Matrix = np.eye(data.classes)[data.target[rows]]
    return flags[:, 1] if data.classes == 2 else flags


def _scored(means: Matrix, data: Data) -> tuple[Output, Matrix]:
    raw = forest_scores(means, _floor(data))
    output = calibrate(raw, data.target[data.held_out]) if data.classes else data.output()
    return output, output.apply(raw)


def _floor(data: Data) -> float:
    return _FLOOR / (data.classes or 1)


def _tree_us(tree: Any) -> float:
    """The shares of rows that reach each node add up to the length of the average path."""
    return float(_NODE_US * tree.n_node_samples.sum() / tree.n_node_samples[0])


def _affordable(tree: Any, data: Data) -> float:
    return min(_MOST_TREES, (_SHARE_OF_COST * data.member_us - _CALL_US) / _tree_us(tree))


def _weights(trees: list[Any], data: Data, output: Output) -> Weights:
    content = export_forest(trees, data.classes, _floor(data))
    return Weights("forest", content, output, _CALL_US + sum(map(_tree_us, trees)))
