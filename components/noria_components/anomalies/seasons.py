"""What is usual for each series at each place in its season, and how much it jitters around that."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.ndimage import uniform_filter1d

from noria_components.runtime.anomalies.series import Residuals, rows_before
from noria_components.runtime.arrays import Arrays
from noria_components.runtime.cadence import DAY, WEEK, Cadence, Integers
from noria_components.runtime.manifest import Matrix

_LEAST_CYCLES = 3
# Among hundreds of lags, a wandering series repeats a few times at one of them by chance.
_LEAST_OWN_CYCLES = 8
_FOLDS = 4
_MOST_CELLS = 4_000_000
# A season must lower a column's error by this share to be used for it, and a longer one the mean error.
_GAIN, _LONGER_GAIN = 0.05, 0.02
_NOISE_PARTS, _NOISE_PRIOR = 12, 20


@dataclass(frozen=True, eq=False)
class History:
    """Rows by series and then by time. Every series from 0 up has some."""

    values: Matrix
    series: Integers
    positions: Integers

    @property
    def count(self) -> int:
        return int(self.series[-1]) + 1

    def trend(self, values: Matrix, rows: int) -> Matrix:
        """The mean of the `rows` around each row, which holds nothing of a season of that length."""
        means = pd.DataFrame(values).groupby(self.series).rolling(rows, rows * 3 // 4, center=True).mean()
        filled = means.groupby(level=0).ffill().groupby(level=0).bfill().to_numpy()
        return np.where(np.isnan(filled), self.by_series(values, 0.5)[self.series], filled)

    def by_series(self, values: Matrix, quantile: float) -> Matrix:
        return pd.DataFrame(values).groupby(self.series).quantile(quantile).to_numpy()

    def trimmed(self, values: Matrix) -> Matrix:
        low, high = (self.by_series(values, quantile)[self.series] for quantile in (0.01, 0.99))
        return values.clip(low, high)

    def size(self, values: Matrix) -> Matrix:
        """By series, the mean size of the values, with the largest cut down unless nothing else is left."""
        sizes = np.abs(values)
        cut, whole = (
            pd.DataFrame(one).groupby(self.series).mean().to_numpy() for one in (self.trimmed(sizes), sizes)
        )
        return np.where(cut > 0, cut, whole)


@dataclass(frozen=True)
class Season:
    period: int = 1
    smoothing: int = 1


def choose_season(history: History, cadence: Cadence, series_count: int) -> Season:
    """Among the calendar's cycles and the one that the values suggest, by the error on cycles left out."""
    length = np.median(np.bincount(history.series))
    longest = min(length / _LEAST_CYCLES, _MOST_CELLS / series_count / history.values.shape[1])
    calendar = [span // cadence.count for span in (DAY, WEEK) if cadence.unit == "second"]
    periods = sorted(
        {one for one in (*cadence.cycles, *calendar, _own_period(history)) if 1 < one <= longest}
    )
    best, least = Season(), 1.0
    for period in periods:
        for smoothing in sorted({1, min(period // 48, 9) | 1}):
            error = np.nanmean(np.fmin(_shape(history, Season(period, smoothing), periods[-1])[2], 1))
            if error < least - _LONGER_GAIN:
                best, least = Season(period, smoothing), float(error)
    return best


def fit_season(history: History, season: Season, scored: Matrix) -> tuple[Arrays, Residuals]:
    """The arrays, and the residuals of `scored`, each against a season that was fitted without its cycle."""
    series, phases = history.series, history.positions % season.period
    shape, apart = np.zeros((history.count, 1, scored.shape[1])), np.zeros(scored.shape)
    if season.period > 1:
        shape, apart, errors = _shape(history, season, season.period)
        helps = errors < 1 - _GAIN
        shape, apart = shape * helps[:, None], apart * helps[series]
    level = history.by_series(history.values - apart, 0.5)
    changes = pd.DataFrame(history.values - apart).groupby(series).diff().abs().to_numpy()
    # A series that never moved has no unit of its own.
    jitter = history.size(changes)
    jitter = np.where(jitter > 1e-9 * np.abs(level), jitter, np.fmax(np.abs(level) / 1000, 1e-6))
    noise = _noise(history.trimmed(changes) / jitter[series], history, season.period)
    left = ((scored - apart - level[series]) / jitter[series]).clip(-1e9, 1e9)
    arrays = {"usual": level[:, None] + shape, "jitter": jitter, "noise": noise}
    return arrays, Residuals(left, noise[series, phases], series, rows_before(series))


def _shape(history: History, season: Season, horizon: int) -> tuple[Matrix, Matrix, Matrix]:
    """The season by series and phase; by row, from other cycles; and its error over that of having none."""
    values, series, period = history.trimmed(history.values), history.series, season.period
    phases, folds = history.positions % period, history.positions // period % _FOLDS
    bare = pd.DataFrame(history.values - history.trend(values, period))

    def medians(rows: slice | np.ndarray) -> Matrix:
        found = bare[rows].groupby((series * period + phases)[rows]).median()
        full = found.reindex(range(history.count * period)).fillna(0).to_numpy()
        smooth: Matrix = uniform_filter1d(
            full.reshape(history.count, period, -1), season.smoothing, 1, mode="wrap"
        )
        return smooth

    apart = np.zeros(values.shape)
    for held in (folds == fold for fold in range(_FOLDS)):
        apart[held] = medians(~held)[series[held], phases[held]]
    without, with_it = (history.size(one - history.trend(one, horizon)) for one in (values, values - apart))
    return medians(slice(None)), apart, np.divide(with_it, without, np.ones(without.shape), where=without > 0)


def _noise(changes: Matrix, history: History, period: int) -> Matrix:
    """Busy hours are noisier. Where few rows speak for a place in the season, its noise stays near 1."""
    width, slots = max(1, period // _NOISE_PARTS), history.series * period + history.positions % period
    by_slot, every = pd.DataFrame(changes).groupby(slots), range(history.count * period)
    total, count = (
        width * uniform_filter1d(one.reshape(history.count, period, -1), width, 1, mode="wrap")
        for one in (
            part.reindex(every, fill_value=0).to_numpy(np.float64)
            for part in (by_slot.sum(), by_slot.count())
        )
    )
    noise: Matrix = ((total + _NOISE_PRIOR) / (count + _NOISE_PRIOR)).clip(0.25)
    return noise


def _own_period(history: History) -> int:
    """The shortest lag at whose multiples the longest series is most like itself, or 1."""
    rows = history.series == np.bincount(history.series).argmax()
    steps = history.positions[rows] - history.positions[rows][0]
    if steps[-1] > 2 * len(steps) or (length := int(steps[-1]) + 1) < 4 * _LEAST_OWN_CYCLES:
        return 1
    values, grid = history.trimmed(history.values), np.zeros((length, history.values.shape[1]))
    grid[steps] = np.nan_to_num(values - history.trend(values, length // _LEAST_OWN_CYCLES))[rows]
    likeness = np.fft.irfft(np.abs(np.fft.rfft(grid, 2 * length, axis=0)) ** 2, axis=0)[: length // 2]
    likeness = (likeness / likeness[0].clip(1e-300)).mean(axis=1) / (1 - np.arange(length // 2) / length)
    lags = np.arange(max(int((likeness < 0).argmax()), 2), length // _LEAST_OWN_CYCLES + 1)
    strengths = np.array([likeness[lag::lag].mean() for lag in lags])
    if not len(lags) or strengths.max() < 0.2:
        return 1
    # The lags around a period are nearly as strong as it is, and so are its multiples.
    first = lags[(strengths >= 0.9 * strengths.max()).argmax()]
    return int(lags[np.where(lags < 1.5 * first, strengths, 0).argmax()])
