"""What the plots of a forecaster show: one forecast among the test rows, and the error at each step."""

import numpy as np

from noria_components.forecasting.origins import Lessons
from noria_components.forecasting.scoring import Judge
from noria_components.runtime.manifest import Matrix
from noria_components.training.records import Diagnostics, Forecasts

_MOST_POINTS = 2_000
_HORIZONS_BEFORE = 3


def diagnose(testing: Lessons, judge: Judge, forecasts: Matrix, naive: Matrix) -> Diagnostics:
    truth, windows, horizon = judge.truth, testing.windows, judge.truth.shape[1]
    given = ~np.isnan(truth)
    # Of the origins with the most values after them, the one whose error is the median.
    fullest = np.flatnonzero(given.sum(axis=1) == given.sum(axis=1).max())
    errors = np.abs(forecasts[0] - truth)
    shown = fullest[np.nansum(errors / judge.units, axis=1)[fullest].argsort()[len(fullest) // 2]]
    before = np.where(windows.observed[shown], windows.past[shown], np.nan)[-_HORIZONS_BEFORE * horizon :]
    value, lower, upper = forecasts[:, shown].tolist()
    stride = 1 + int(given.sum()) // _MOST_POINTS
    predicted = forecasts[0][given][::stride]
    return Diagnostics(
        importance={},
        residuals=tuple(zip(predicted.tolist(), (truth[given][::stride] - predicted).tolist(), strict=True)),
        forecasts=Forecasts(
            truth=_numbers(np.concatenate((before, truth[shown]))),
            value=value,
            lower=lower,
            upper=upper,
            step=windows.layout.cadence.spell(),
            errors=_by_step(errors),
            baseline_errors=_by_step(np.abs(naive - truth)),
        ),
    )


def _by_step(errors: Matrix) -> tuple[float | None, ...]:
    counts = (~np.isnan(errors)).sum(axis=0)
    return _numbers(np.nansum(errors, axis=0) / np.where(counts, counts, np.nan))


def _numbers(values: Matrix) -> tuple[float | None, ...]:
    return tuple(None if np.isnan(value) else value for value in values.tolist())
