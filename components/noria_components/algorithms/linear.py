"""A calibrated linear head, for features that a pretrained encoder has computed."""

import time

import numpy as np
from optuna.trial import BaseTrial

from noria_components.algorithms.logistic import PENALTY, Head, fit_head, sharpness
from noria_components.algorithms.protocol import Alarm, Data, Fit, Rows, Weights
from noria_components.runtime.arrays import save_array
from noria_components.runtime.manifest import Matrix, Output
from noria_components.training.records import Params


class LinearHead:
    """A fit takes seconds at most and is worth little when cut short, so it does not ask the alarm."""

    starts: tuple[Params, ...] = (
        {"penalty": PENALTY, "whitening": 0.0},
        {"penalty": 10 * PENALTY, "whitening": 0.5},
    )

    def suggest(self, trial: BaseTrial, data: Data) -> Params:
        return {
            "penalty": trial.suggest_float("penalty", 0.003, 10.0, log=True),
            "whitening": trial.suggest_float("whitening", 0.0, 1.0),
        }

    def fit(self, params: Params, data: Data, time_is_up: Alarm) -> Fit:
        started = time.monotonic()
        heads = [_fit(params, data, data.rest(fold)) for fold in data.folds]
        logits = np.vstack(
            [head.logits(data.features[fold]) for head, fold in zip(heads, data.folds, strict=True)]
        )
        factor = sharpness(logits, data.target[data.held_out])
        mean = Head(
            np.mean([one.weight for one in heads], axis=0), np.mean([one.bias for one in heads], axis=0)
        )
        refit_s = 1.3 * (time.monotonic() - started) / len(heads)
        return Fit(head_weights(mean, factor), outputs_of(logits) * factor, rounds=1, refit_s=refit_s)

    def refit(self, params: Params, data: Data, fit: Fit, time_is_up: Alarm) -> Weights:
        return head_weights(_fit(params, data, np.arange(len(data.target))), fit.weights.output.scale)


def _fit(params: Params, data: Data, rows: Rows) -> Head:
    settings = float(params["penalty"]), float(params["whitening"])
    return fit_head(data.features[rows], data.target[rows], data.classes, *settings)


def outputs_of(columns: np.ndarray) -> Matrix:
    """The runtime takes one logit for two classes."""
    return (columns[:, 1:] - columns[:, :1] if columns.shape[1] == 2 else columns).astype(np.float64)


def head_weights(head: Head, factor: float) -> Weights:
    weight = outputs_of(head.weight)
    output = Output(offset=tuple(outputs_of(head.bias[None])[0] * factor), scale=factor)
    return Weights("linear", save_array(weight), output, 1 + weight.size / 4000)
