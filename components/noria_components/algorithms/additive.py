"""Ridge and logistic regression on the network's inputs. With several ramps, a number's effect is a curve."""

import time
from typing import Any

import numpy as np
from numpy.typing import NDArray
from optuna import Trial
from scipy.optimize import minimize

from noria_components.algorithms.mlp_inputs import network_weights, plan_inputs, sources_of
from noria_components.algorithms.protocol import Alarm, Data, Fit, Rows, Weights, log_loss_and_errors
from noria_components.runtime.arrays import Arrays
from noria_components.runtime.manifest import Matrix
from noria_components.runtime.network import expand
from noria_components.training.records import Params

_MOST_STEPS = 120
# Expanded inputs that are held at once. So few weights gain little from more rows.
_MOST_INPUTS = 10_000_000


class Additive:
    starts: tuple[Params, ...] = (
        {"penalty": 3.0, "bins": 1},
        {"penalty": 10.0, "bins": 4},
        {"penalty": 2.0, "bins": 16},
    )
    most_trials = 10

    def suggest(self, trial: Trial, data: Data) -> Params:
        return {
            "penalty": trial.suggest_float("penalty", 0.03, 100.0, log=True),
            "bins": trial.suggest_categorical("bins", [1, 4, 16]),
        }

    def fit(self, params: Params, data: Data, time_is_up: Alarm) -> Fit:
        started, plan = time.monotonic(), plan_inputs(data, int(params["bins"]))
        layers = [_solve(params, data, plan, data.rest(fold), time_is_up) for fold in data.folds]
        raw = [
            expand(data.features[rows], plan) @ layer[:-1] + layer[-1]
            for fold, layer in zip(data.folds, layers, strict=True)
            for rows in np.array_split(fold, 1 + len(fold) // _rows_at_once(plan))
        ]
        scores = data.output().apply(np.vstack(raw).astype(np.float64))
        return Fit(
            _weights(layers[0], plan, data), scores, 1, 1.3 * (time.monotonic() - started) / len(layers)
        )

    def refit(self, params: Params, data: Data, fit: Fit, time_is_up: Alarm) -> Weights:
        plan = plan_inputs(data, int(params["bins"]))
        layer = _solve(params, data, plan, np.arange(len(data.target)), time_is_up)
        return fit.weights if time_is_up() else _weights(layer, plan, data)


def _rows_at_once(plan: Arrays) -> int:
    return 1 + _MOST_INPUTS // len(sources_of(plan))


def _solve(params: Params, data: Data, plan: Arrays, rows: Rows, time_is_up: Alarm) -> NDArray[np.float32]:
    """A row of weights for each input, and the bias as the last."""
    rows = rows[:: 1 + len(rows) // _rows_at_once(plan)]
    inputs, offset = expand(data.features[rows], plan), np.array(data.output().offset)
    centre = inputs.mean(axis=0)
    design = np.column_stack((inputs - centre, np.ones(len(rows), dtype=np.float32)))
    penalty = float(params["penalty"])
    # With each input scaled by its rough curvature, all of them converge at one pace.
    step = ((design**2).sum(axis=0) * (0.2 if data.classes else 1.0) + penalty)[:, None] ** -0.5
    labels: NDArray[Any] = data.target[rows] if data.classes else data.standardised(rows)[:, None]

    def objective(flat: Matrix) -> tuple[float, Matrix]:
        weight = flat.reshape(len(step), -1) * step
        raw = (design @ weight.astype(np.float32)).astype(np.float64)
        if data.classes:
            loss, errors = log_loss_and_errors(raw + offset, labels)
        else:
            errors = raw - labels
            loss = (errors**2).sum() / 2
        slopes = design.T @ errors.astype(np.float32) + penalty * weight
        return loss + penalty * (weight**2).sum() / 2, (slopes * step).ravel()

    def heed_alarm(_: Any) -> None:
        if time_is_up():
            raise StopIteration

    start, options = np.zeros(len(step) * len(offset)), {"maxiter": _MOST_STEPS, "ftol": 1e-6}
    found = minimize(objective, start, jac=True, method="L-BFGS-B", callback=heed_alarm, options=options)
    layer: NDArray[np.float32] = (found.x.reshape(len(step), -1) * step).astype(np.float32)
    layer[-1] -= centre @ layer[:-1]
    return layer


def _weights(layer: NDArray[np.float32], plan: Arrays, data: Data) -> Weights:
    return network_weights([layer[None, :-1], layer[None, -1:]], plan, data)
