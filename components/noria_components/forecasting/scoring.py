"""Errors of forecasts. The scale of `mase` comes from the table alone, so any two models can be compared."""

from dataclasses import dataclass

import numpy as np

from noria_components.runtime.cadence import Cadence, Integers
from noria_components.runtime.forecasting.panel import Panel, series_of
from noria_components.runtime.manifest import Matrix

METRICS = ("mae", "rmse", "mase")


@dataclass(frozen=True, eq=False)
class Judge:
    """Holds the truth for some origins, with NaN for steps that do not count."""

    metric: str
    truth: Matrix
    units: Matrix  # A row for each origin.

    def loss(self, values: Matrix, metric: str | None = None) -> float:
        errors = np.abs(values - self.truth)
        if (metric := metric or self.metric) == "rmse":
            return float(np.sqrt(self.mean(errors**2)))
        return self.mean(errors / self.units if metric == "mase" else errors)

    def mean(self, cells: Matrix) -> float:
        return float(cells[~np.isnan(self.truth)].mean())


def units_of(trained: Panel, cadence: Cadence, origins: Integers) -> Matrix:
    """The mean change over a season in each origin's series. One that has none gets the median."""
    series = series_of(trained.keys)
    units = np.zeros(1 + max(series.max(), series_of(origins).max()))
    for lag in (*cadence.cycles[:1], 1):
        changes = np.abs(trained.values - trained.values_at(trained.keys - lag))
        counts = np.bincount(series, ~np.isnan(changes), len(units))
        means = np.bincount(series, np.nan_to_num(changes), len(units)) / np.maximum(counts, 1)
        units = np.where(units > 0, units, means)
    usual = np.median(units[units > 0]) if units.any() else 1.0
    return np.where(units > 0, units, usual)[series_of(origins), None]
