"""Tells an input that always moves, such as a counter or the month, from one that has drifted."""

import numpy as np

from noria_components.drift.distances import Values

_RISING = 0.98
_RARELY = 0.1


def is_clock(usual: Values, now: Values) -> bool:
    """Both are in the order of their rows. A table that is merely sorted by an input does not excuse it."""
    if _runs(usual) and _changes(now) <= _RARELY:
        return True
    if usual.dtype.kind == "U":
        return False
    usual, now = usual[~np.isnan(usual)], now[~np.isnan(now)]
    return _rises(now) or bool(len(now) and _rises(usual) and np.median(now) >= usual.max())


def _runs(values: Values) -> bool:
    """Whether it changes from row to row far less often than it would in shuffled rows."""
    _, counts = np.unique(values, return_counts=True)
    return bool(_changes(values) < _RARELY * (1 - ((counts / len(values)) ** 2).sum()))


def _changes(values: Values) -> float:
    return np.count_nonzero(np.diff(np.unique(values, return_inverse=True)[1])) / len(values)


def _rises(values: Values) -> bool:
    levels, ranks = np.unique(values, return_inverse=True)
    return len(levels) > 2 and bool(np.corrcoef(ranks, np.arange(len(ranks)))[0, 1] >= _RISING)
