"""Measures found boxes against the true ones. Average precision is COCO's, by faster-coco-eval."""

import math
from collections.abc import Sequence

import numpy as np
from faster_coco_eval import COCO, COCOeval_faster
from numpy.typing import NDArray

from noria_components.runtime.detection.boxes import Boxes, overlaps
from noria_components.runtime.detection.detector import LEAST_SCORE

_THRESHOLDS = (0.5, 0.3, 0.2, 0.1, 0.05, 0.02)
_AFFORDABLE_LOSS = 0.005
_HIT = 0.5

Precisions = dict[int, dict[str, float]]


def class_precisions(truths: Sequence[Boxes], found: Sequence[Boxes]) -> Precisions:
    """For each class with true boxes, its part of `map50` and of `map`. Every found box counts."""
    classes = sorted({label for boxes in truths for label in boxes.labels.tolist()})
    if not classes:
        return {}
    judge = COCOeval_faster(_as_coco(truths, classes), _as_coco(found, classes), "bbox")
    judge.params.maxDets = [max(1, *map(len, found))]
    judge.evaluate()
    # By overlap from 0.5 to 0.95, by recall, by class, by range of areas, by most boxes.
    precision = np.asarray(judge.eval["precision"])[:, :, :, 0, 0].mean(axis=1)
    return {
        label: {"map50": float(by_overlap[0]), "map": float(by_overlap.mean())}
        for label, by_overlap in zip(classes, precision.T, strict=True)
    }


def mean_of(precisions: Precisions, metric: str) -> float:
    return sum(one[metric] for one in precisions.values()) / max(1, len(precisions))


def hits(truth: Boxes, found: Boxes) -> NDArray[np.bool_]:
    """Which of the found boxes, best first, is the first on a true one of its class."""
    shares = overlaps(found.corners, truth.corners) * (found.labels[:, None] == truth.labels)
    hit = np.zeros(len(found), dtype=np.bool_)
    for place, row in enumerate(shares):
        if row.max(initial=0) >= _HIT:
            hit[place], shares[:, row.argmax()] = True, 0
    return hit


def lossless_threshold(truths: Sequence[Boxes], found: Sequence[Boxes], metric: str) -> float:
    """The highest that costs hardly any of the metric, which doubtful boxes can only raise."""

    def value(threshold: float) -> float:
        return mean_of(class_precisions(truths, [one[one.scores >= threshold] for one in found]), metric)

    wanted = value(LEAST_SCORE) - _AFFORDABLE_LOSS
    return next((threshold for threshold in _THRESHOLDS if value(threshold) >= wanted), LEAST_SCORE)


def balanced_threshold(truths: Sequence[Boxes], found: Sequence[Boxes]) -> float:
    """The one with the best F1 over all boxes."""
    scores, hit = (
        np.concatenate([one.scores for one in found]),
        np.concatenate(list(map(hits, truths, found))),
    )
    order = np.argsort(-scores, kind="stable")
    f1 = hit[order].cumsum() / (np.arange(1, len(order) + 1) + sum(map(len, truths)))
    return math.floor(100 * scores[order[f1.argmax()]]) / 100 if hit.any() else _THRESHOLDS[0]


def _as_coco(images: Sequence[Boxes], classes: Sequence[int]) -> COCO:
    entries = [
        {"image_id": image, "category_id": label, "score": score, "bbox": [x, y, right - x, bottom - y]}
        | {"area": (right - x) * (bottom - y)}
        for image, boxes in enumerate(images)
        for (x, y, right, bottom), label, score in zip(
            boxes.corners.tolist(), boxes.labels.tolist(), boxes.scores.tolist(), strict=True
        )
    ]
    return COCO(
        {
            "images": [{"id": image} for image in range(len(images))],
            "categories": [{"id": label} for label in classes],
            # The evaluator takes the id 0 for "not matched".
            "annotations": [entry | {"id": number} for number, entry in enumerate(entries, 1)],
        }
    )
