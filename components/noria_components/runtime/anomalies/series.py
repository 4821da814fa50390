"""The detectors for series. Each sees a row and the rows before it, with the season taken out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from noria_components.runtime.arrays import Arrays
from noria_components.runtime.cadence import Integers
from noria_components.runtime.manifest import Matrix
from noria_components.runtime.points import batches, times

LEVEL, SHIFT, SPREAD = "level", "shift", "spread"
# Until a row has this many before it, it is also judged by itself.
CONTEXT = 8
FLOOR = 0.1
# A longer window is read at this many even places, so that a row's cost does not grow with it.
_SAMPLES = 32
_LARGEST = 1e9


@dataclass(frozen=True, eq=False)
class Residuals:
    """Rows by series and then by time, with a column for each watched number."""

    values: Matrix  # The distance from the usual value, in usual changes from one row to the next.
    noise: Matrix  # How much noisier than its mean the series is at this place in the season.
    series: Integers
    before: Integers  # How many rows of the same series come earlier.

    @cached_property
    def changes(self) -> Matrix:
        changes: Matrix = np.abs(np.diff(self.values, axis=0, prepend=np.nan))
        changes[self.before == 0] = np.nan
        return changes


def rows_before(series: Integers) -> Integers:
    """For series that are sorted."""
    return np.arange(len(series)) - np.searchsorted(series, series)


def residuals_of(values: Matrix, series: Integers, positions: Integers, seasons: Arrays) -> Residuals:
    phases = positions % seasons["usual"].shape[1]
    left = (values - seasons["usual"][series, phases]) / seasons["jitter"][series]
    noise = seasons["noise"][series, phases]
    return Residuals(left.clip(-_LARGEST, _LARGEST), noise, series, rows_before(series))


def statistic(algorithm: str, window: int, reference: int, residuals: Residuals, at: Integers) -> Matrix:
    """The last `window` rows against the `reference` rows before them, or with none, against training."""
    values = residuals.changes if algorithm == SPREAD else residuals.values
    recent = _middle(values, residuals.before, at, 0, window, (window + 1) // 2)
    earlier: Matrix | None = None
    if reference:
        needed = min(reference // 2, max(CONTEXT, 2 * window))
        earlier = _middle(values, residuals.before, at, window, reference, needed)
    found: Matrix
    if algorithm == SPREAD:
        found = np.log((FLOOR + recent) / (FLOOR + (residuals.noise[at] if earlier is None else earlier)))
    else:
        found = (recent if earlier is None else recent - earlier) / residuals.noise[at]
    return np.where(np.isnan(residuals.values[at]), np.nan, found)


def measure(found: Matrix, series: Integers, arrays: Arrays) -> Matrix:
    """The logarithm of how odd the oddest column is, in its series' own units. NaN if none has a value."""
    sizes = (found - arrays["centre"][series]) / arrays["unit"][series]
    silent = np.isnan(sizes)
    sizes = np.where(silent, 0.0, sizes)
    if "lens" in arrays:
        sizes = np.where(silent, 0.0, times(sizes, arrays["lens"]))
    return np.where(silent.all(axis=1), np.nan, np.log(FLOOR + np.abs(sizes).max(axis=1)))


def _middle(values: Matrix, before: Integers, at: Integers, lag: int, window: int, needed: int) -> Matrix:
    """The mean of the middle half of a window, so that a spike does not echo in the rows after it."""
    if window == 1 and not lag:
        return values[at]
    offsets = lag + np.linspace(0, window - 1, min(window, _SAMPLES)).round().astype(np.int64)
    least, means = max(1, needed * len(offsets) // window), [np.empty((0, values.shape[1]))]
    for rows in batches(at):
        seen = values[(rows[:, None] - offsets).clip(0)]
        seen[offsets > before[rows, None]] = np.nan
        seen = np.sort(np.ascontiguousarray(seen.transpose(0, 2, 1)))
        count = (seen == seen).sum(axis=2)
        first, ranks = (count + 1) // 4, np.arange(len(offsets))
        kept = (ranks >= first[..., None]) & (ranks < (count - first)[..., None])
        total = np.where(kept, seen, 0.0).sum(axis=2)
        means.append(np.where(count >= least, total / (count - 2 * first).clip(1), np.nan))
    return np.concatenate(means)
