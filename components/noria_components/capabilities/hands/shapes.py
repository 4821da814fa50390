"""What a hand's 21 joints say of its gesture. These are rules, and no model."""

import numpy as np
from numpy.typing import NDArray

from noria_components.capabilities.landmarks import Points

OTHER = "other"
_WRIST, _THUMB_BASE, _THUMB_TIP, _INDEX_BASE, _INDEX_JOINT, _INDEX_TIP, _MIDDLE_BASE = 0, 2, 4, 5, 6, 8, 9
_JOINTS, _TIPS = [6, 10, 14, 18], [8, 12, 16, 20]
# By the straight fingers from the index on: the name with the thumb held in, and with it stuck out.
_NAMES = {
    "1111": ("open-palm", "open-palm"),
    "1000": ("pointing", "pointing"),
    "1100": ("victory", OTHER),
    "0001": (OTHER, "call-me"),
    "1001": ("horns", "love-you"),
    "0000": ("fist", OTHER),
}
_PAIRS = np.triu_indices(21, 1)
_WEIGHT_OF_DIRECTION = 0.2


def gesture_of(hand: Points) -> str:
    gaps = _gaps(hand)
    straight = "".join(map(str, (gaps[_WRIST, _TIPS] > 1.1 * gaps[_WRIST, _JOINTS]).astype(int)))
    thumb_out = bool(gaps[_THUMB_TIP, [_INDEX_BASE, _INDEX_JOINT, *_JOINTS[1:]]].min() > 0.5)
    if straight.endswith("111") and gaps[_THUMB_TIP, _INDEX_TIP] < 0.35:
        return "ok"
    if straight == "0000" and thumb_out and abs(rise := _rise(hand, _THUMB_BASE, _THUMB_TIP)) > 0.7:
        return "thumbs-up" if rise > 0 else "thumbs-down"
    return _NAMES.get(straight, (OTHER, OTHER))[thumb_out]


def shape_of(hand: Points) -> NDArray[np.float32]:
    """The same for either hand, at any size and place. It tells a hand that points up from one that hangs."""
    rises = [_rise(hand, _WRIST, _MIDDLE_BASE), _rise(hand, _THUMB_BASE, _THUMB_TIP)]
    parts = [_gaps(hand)[_PAIRS] / len(_PAIRS[0]) ** 0.5, np.multiply(rises, _WEIGHT_OF_DIRECTION)]
    return np.concatenate(parts).astype(np.float32)


def _gaps(hand: Points) -> Points:
    """Between each two joints, in lengths of the palm."""
    gaps = np.linalg.norm(hand[:, None] - hand, axis=2)
    return np.asarray(gaps / gaps[_WRIST, _MIDDLE_BASE])


def _rise(hand: Points, start: int, end: int) -> float:
    """1 for straight up, and -1 for straight down."""
    step = hand[end] - hand[start]
    return float(-step[1] / np.linalg.norm(step, axis=0))
