"""Whether two models give the same answer, for a shadow and for a migration. This imports no NumPy."""

import math
from collections.abc import Mapping
from typing import Any

CLOSE = 0.01
_SAME_BOX = 0.5
# Only the best are paired, because the gateway's loop waits meanwhile.
_MOST_BOXES = 50

Box = dict[str, Any]


def sure_boxes(boxes: list[Box], threshold: float | None) -> list[Box]:
    """Below its threshold a detector guesses, and no two guess alike."""
    return [box for box in boxes if box["score"] >= (threshold or 0)]


def gap(one: Mapping[str, Any], other: Mapping[str, Any]) -> float | None:
    """The largest difference between the probabilities, values or scores of two answers."""
    if chances := one.get("probabilities"):
        return float(max(abs(chance - other["probabilities"][name]) for name, chance in chances.items()))
    return next((abs(one[field] - other[field]) for field in ("value", "score") if field in one), None)


def agree(real: object, other: object) -> bool:
    """Of two gists: the same label, text or boxes, or a value within 1%."""
    if isinstance(real, float) and isinstance(other, float):
        return math.isclose(real, other, rel_tol=CLOSE)
    if isinstance(real, list) and isinstance(other, list):
        return len(real) == len(other) and _pair_off(real, other)
    if isinstance(real, dict) and isinstance(other, dict):
        return real.keys() == other.keys() and all(_close(real[name], other[name]) for name in real)
    return real == other


def _close(real: list[Any], other: list[Any]) -> bool:
    """Flat raw outputs. The 1% is of their largest number, since many are near 0."""
    slack = CLOSE * max((abs(one) for one in real if isinstance(one, float)), default=0)
    return len(real) == len(other) and all(
        abs(one - two) <= slack if isinstance(one, float) and isinstance(two, float) else one == two
        for one, two in zip(real, other, strict=True)
    )


def _pair_off(real: list[Box], other: list[Box]) -> bool:
    """Each box takes the free one of its label that it overlaps most."""
    free = list(other)
    for box in real[:_MOST_BOXES]:
        overlaps = [_overlap(box["xyxy"], one["xyxy"]) if one["label"] == box["label"] else 0 for one in free]
        if (best := max(overlaps)) < _SAME_BOX:
            return False
        del free[overlaps.index(best)]
    return True


def _overlap(one: list[float], other: list[float]) -> float:
    """Intersection over union."""
    if one[2] < other[0] or other[2] < one[0] or one[3] < other[1] or other[3] < one[1]:
        return 0
    common = [*map(max, one[:2], other[:2]), *map(min, one[2:], other[2:])]
    first, second, both = ((box[2] - box[0]) * (box[3] - box[1]) for box in (one, other, common))
    return both / union if (union := first + second - both) else 1
