"""A model's results on test rows, kept so that any part of them can be scored without asking it again."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from noria_components.training.records import Scores

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Sheet:
    """A result is mostly a row. A row may have several: forecasts from many origins, or planted anomalies."""

    scores: Scores
    rows: NDArray[np.intp]  # For each result, the place of its row among those that were given.
    value: Callable[[Mask], float]  # The metric on the marked results. NaN where it is undefined.
    reach: int = 1  # For how many steps in time one mistake lasts.
    right: Mask | None = None  # A classifier's hits.
    # Where a row has several classes: how often each occurs, and its part of the metric.
    classes: Mapping[str, tuple[int, float]] = field(default_factory=dict)
