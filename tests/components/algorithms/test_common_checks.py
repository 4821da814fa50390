"""Checks that every registered algorithm must pass."""

from array import array
from dataclasses import replace

import numpy as np
import optuna
import pytest

from noria_components.algorithms.protocol import Data
from noria_components.runtime.forest import Forest
from noria_components.runtime.network import Network
from noria_components.runtime.trees import Trees
from noria_core.extensions import extension_names, load_extension

ROWS = 300


@pytest.fixture(params=extension_names("algorithms"))
def algorithm(request):
    return load_extension("algorithms", request.param)()


def make_data(classes):
    random = np.random.default_rng(0)
    # Tenths are not exact in float32, and sit right on XGBoost's thresholds.
    numbers, codes = random.integers(-20, 20, (ROWS, 2)) / 10, random.integers(0, 40, ROWS)
    signal = numbers[:, 0] + (codes % 2) + 2
    numbers[random.random(ROWS) < 0.1, 0] = np.nan
    target = np.digitize(signal, np.linspace(0, 5, classes + 1)[1:-1]) if classes else signal * 100
    return Data(
        np.column_stack((numbers, codes)), (0, 0, 40), target, classes, (np.arange(0, ROWS, 3),), member_us=60
    )


def settings(algorithm, data, start):
    return algorithm.suggest(optuna.trial.FixedTrial(algorithm.starts[start]), data)


def served(weights, features):
    run = {"trees": Trees, "forest": Forest, "network": Network}[weights.format](weights.content)
    raw = run(array("d", features.astype(float).tobytes()), len(features))
    return weights.output.apply(np.reshape(raw, (len(features), -1)))


def baseline(data):
    return data.loss(np.tile(data.output().offset, (len(data.held_out), 1)), data.held_out)


@pytest.mark.parametrize("start", [0, -1])
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_it_learns_and_the_runtime_repeats_its_scores(algorithm, classes, start):
    data = make_data(classes)
    params = settings(algorithm, data, start)
    fit = algorithm.fit(params, data, lambda: False)
    assert data.loss(fit.scores, data.held_out) < 0.7 * baseline(data)
    assert served(fit.weights, data.features[data.held_out]) == pytest.approx(fit.scores, rel=1e-4, abs=1e-4)
    refitted = served(algorithm.refit(params, data, fit, lambda: False), data.features[data.held_out])
    assert data.loss(refitted, data.held_out) < 1.001 * data.loss(fit.scores, data.held_out)


def test_it_stops_at_once_with_a_model_when_time_is_up(algorithm):
    data = make_data(2)
    params = settings(algorithm, data, 0)
    fit = algorithm.fit(params, data, lambda: True)
    assert fit.rounds == 1
    assert served(fit.weights, data.features[data.held_out]) == pytest.approx(fit.scores, abs=1e-4)
    assert algorithm.refit(params, data, replace(fit, rounds=50), lambda: True) is fit.weights


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("rows", [1, 6])
def test_it_survives_constant_empty_and_huge_features_and_one_target(algorithm, classes, rows):
    features = np.tile([1.0, np.nan, 1e200, 0.0], (rows, 1))
    data = Data(features, (0, 0, 0, 2), np.ones(rows, dtype=int), classes, (np.arange(1),))
    alarm = iter([False] * 20)
    fit = algorithm.fit(settings(algorithm, data, -1), data, lambda: next(alarm, True))
    assert served(fit.weights, features[:1]) == pytest.approx(fit.scores, abs=1e-4)


def test_a_forest_that_cannot_catch_up_stops_early():
    forest, data = load_extension("algorithms", "extra-trees")(), make_data(2)
    rounds = [
        forest.fit(forest.starts[0], replace(data, to_beat=best), lambda: False).rounds for best in (0.01, 1)
    ]
    assert rounds[0] == 24 < rounds[1]
