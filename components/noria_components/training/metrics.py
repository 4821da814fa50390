"""The metrics, in NumPy: importing scikit-learn would cost the gate over a second. NaN means undefined."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noria_components.runtime.manifest import Matrix

Hits = NDArray[np.bool_]
Indexes = NDArray[np.intp]

SMALLEST_PROBABILITY = 1e-6


def number_metric(name: str, truth: Matrix, predicted: Matrix) -> float:
    errors = predicted - truth
    if name == "mae":
        return float(np.abs(errors).mean())
    squared = float(np.mean(errors**2))
    if name == "r2":
        return float(1 - squared / truth.var()) if np.ptp(truth) else np.nan
    return float(np.sqrt(squared))


def label_metric(name: str, truth: Indexes, labels: Indexes, positive: int | None) -> float:
    if name == "accuracy":
        return float((truth == labels).mean())
    tally = partial(np.bincount, minlength=max(truth.max(), labels.max(), positive or 0) + 1)
    hits, rows = tally(truth[truth == labels]), tally(truth)
    if name == "balanced_accuracy":
        return float((hits[rows > 0] / rows[rows > 0]).mean())
    mentions = rows + tally(labels)
    if positive is None:
        return float((2 * hits[mentions > 0] / mentions[mentions > 0]).mean())
    return float(2 * hits[positive] / mentions[positive]) if rows[positive] else np.nan


def probability_metric(
    name: str, truth: Indexes, probabilities: Matrix, positive: int | None, top: float | None
) -> float:
    if name == "log_loss":
        return float(-np.log(probabilities[np.arange(len(truth)), truth].clip(SMALLEST_PROBABILITY)).mean())
    rankings: dict[str, Callable[[Hits, Matrix], float]] = {
        "roc_auc": roc_auc,
        "average_precision": average_precision,
    }
    if positive is not None and top is not None:
        rankings["precision_at_k"] = partial(_precision_at, top)
        rankings["lift_at_k"] = lambda hit, scores: _precision_at(top, hit, scores) / hit.mean()
    present = np.unique(truth)
    if name not in rankings or len(present) < 2 or (positive is not None and positive not in present):
        return np.nan
    scored = present if positive is None else [positive]
    return float(np.mean([rankings[name](truth == one, probabilities[:, one]) for one in scored]))


def roc_auc(hit: Hits, scores: Matrix) -> float:
    rows, hits = _ranking(hit, scores)
    return float(np.trapezoid(hits, rows - hits) / (hits[-1] * (rows[-1] - hits[-1])))


def average_precision(hit: Hits, scores: Matrix) -> float:
    rows, hits = _ranking(hit, scores)
    return float((np.diff(hits) * hits[1:] / rows[1:]).sum() / hits[-1])


def best_f1(hit: Hits, scores: Matrix) -> float:
    """The F1 of the best threshold."""
    rows, hits = _ranking(hit, scores)
    return float((2 * hits[1:] / (rows[1:] + hits[-1])).max())


def _precision_at(top: float, hit: Hits, scores: Matrix) -> float:
    """Rows that tie at the cut count in proportion, so their order does not matter."""
    count = min(len(hit), max(1, round(top * len(hit) if top < 1 else top)))
    return float(np.interp(count, *_ranking(hit, scores)) / count)


def _ranking(hit: Hits, scores: Matrix) -> tuple[NDArray[Any], NDArray[Any]]:
    """From no rows to all, as the threshold falls past each score: how many rows pass, and how many hits."""
    order = np.argsort(-scores)
    last = np.append(np.flatnonzero(np.diff(scores[order])), len(order) - 1)
    return np.append(0.0, last + 1), np.append(0.0, np.cumsum(hit[order])[last])
