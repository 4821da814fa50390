"""Conformal intervals from the blend's out-of-fold errors, in bands of the predicted value."""

import math

import numpy as np

from noria_components.runtime.manifest import Interval, Matrix

_MOST_BANDS = 16
# A band needs so many rows beyond each of its margins.
_TAIL_ROWS = 12


def fit_interval(predicted: Matrix, truth: Matrix, coverage: float, least: float | None) -> Interval:
    tail = (1 - coverage) / 2
    bands = int(np.clip(len(truth) * tail / _TAIL_ROWS, 1, _MOST_BANDS))
    # Each edge is a predicted value above the smallest, so no band is empty.
    edges = np.unique(np.quantile(predicted, np.arange(1, bands) / bands, method="higher"))
    edges = edges[edges > predicted.min()]
    band = np.searchsorted(edges, predicted, side="right")
    errors = [(truth - predicted)[band == number] for number in range(len(edges) + 1)]
    return Interval(
        coverage=coverage,
        edges=tuple(edges.tolist()),
        below=tuple(_margin(-some, tail) for some in errors),
        above=tuple(_margin(some, tail) for some in errors),
        least=least,
    )


def _margin(errors: Matrix, tail: float) -> float:
    """A new row counts among the ranked ones. Too few rows for the coverage give their largest error."""
    rank = min(len(errors), math.ceil((len(errors) + 1) * (1 - tail)))
    return max(0.0, float(np.partition(errors, rank - 1)[rank - 1]))
