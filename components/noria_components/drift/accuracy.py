"""A version's error on rows whose truth has come in, against its test score."""

import math
from collections.abc import Callable, Iterable
from statistics import NormalDist
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein

from noria_components.drift.records import Errors, risk_of
from noria_components.ocr.truth import plain
from noria_components.runtime.anomalies.predictor import ANOMALY
from noria_components.runtime.answers import Answer
from noria_components.runtime.detection.boxes import Boxes
from noria_components.training.measure import signed
from noria_components.training.records import Scores

_LEAST_TRUTHS = 30
_LEAST_GROWTH = 1.2
# Its square must stay finite.
_LARGEST_ERROR = 1e100


def _missed_boxes(answer: Answer, truth: list[dict[str, Any]]) -> tuple[float, float]:
    from noria_components.detection.scoring import hits

    labels = sorted({box["label"] for box in (*truth, *answer["boxes"])})
    true, found = (
        Boxes(
            np.array([box["xyxy"] for box in boxes], np.float32).reshape(-1, 4),
            np.array([labels.index(box["label"]) for box in boxes], np.int64),
            np.ones(len(boxes), np.float32),
        )
        for boxes in (truth, answer["boxes"])
    )
    return len(truth) - int(hits(true, found).sum()), len(truth)


# By metric: a row's errors, and what they are counted among.
_ROW_ERRORS: dict[str, Callable[[Answer, Any], tuple[float, float]]] = {
    "accuracy": lambda answer, truth: (answer["label"] != truth, 1),
    "mae": lambda answer, truth: (min(abs(answer["value"] - truth), _LARGEST_ERROR), 1),
    "cer": lambda answer, truth: (Levenshtein.distance(answer["text"], plain(truth)), len(plain(truth))),
    "recall": _missed_boxes,
    "labelled_recall": lambda answer, truth: (truth == ANOMALY != answer["label"], truth == ANOMALY),
}


def metric_of(tested: Scores) -> str | None:
    """Clusters have none, and neither has a detector of anomalies that was tested without labels."""
    return next((metric for metric in _ROW_ERRORS if metric in tested.values), None)


def errors_of(metric: str, answered: Iterable[tuple[Answer, Any]]) -> Errors:
    error, weight = np.array([_ROW_ERRORS[metric](*pair) for pair in answered], float).reshape(-1, 2).T
    return Errors(
        rows=len(error),
        error=error.sum(),
        weight=weight.sum(),
        error_squares=error @ error,
        weight_squares=weight @ weight,
        products=error @ weight,
    )


def flipped(metric: str, number: float) -> float:
    """Turns an error rate into the metric's value, and back."""
    return 1 - number if signed(metric, 1) < 0 else number


def has_dropped(metric: str, errors: Errors, tested: Scores, number: int = 1) -> bool | None:
    """A one-sided test that allows for chance in the test score too. None while there is too little truth."""
    if min(errors.rows, errors.weight) < _LEAST_TRUTHS:
        return None
    rate, usual = errors.error / errors.weight, flipped(metric, tested.values[metric])
    scatter = errors.error_squares - 2 * rate * errors.products + rate**2 * errors.weight_squares
    chance = math.sqrt(max(scatter, 0) * (1 + errors.rows / max(tested.rows, 1))) / errors.weight
    return rate > _LEAST_GROWTH * usual and rate - usual > -NormalDist().inv_cdf(risk_of(number)) * chance
