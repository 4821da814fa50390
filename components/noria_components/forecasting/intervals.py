"""Conformal intervals: for each step, a quantile of past errors in units of their windows' spread."""

from collections.abc import Iterator

import numpy as np

from noria_components.forecasting.scoring import Judge
from noria_components.runtime.forecasting.blend import spread_of
from noria_components.runtime.forecasting.settings import Intervals, Spread
from noria_components.runtime.forecasting.windows import Windows
from noria_components.runtime.manifest import Matrix

# A step that has fewer errors borrows those of its neighbours.
_LEAST_ERRORS = 50
_HALF_LIVES = (0.25, 1, 4)


def choose_intervals(windows: Windows, values: Matrix, judge: Judge, coverage: float) -> Intervals:
    """Of the ways to measure the spread, the one whose intervals have the best Winkler score."""
    errors = np.abs(values - judge.truth)
    found = []
    for spread in _spreads(windows):
        spreads = spread_of(windows, spread)
        intervals = Intervals(spread=spread, widths=widths_of(relative(errors, spreads), coverage))
        margins = spreads * intervals.widths
        penalties = margins + np.maximum(errors - margins, 0) / (1 - coverage)
        found.append((judge.mean(penalties / judge.units), intervals))
    return min(found, key=lambda pair: pair[0])[1]


def relative(errors: Matrix, spreads: Matrix) -> Matrix:
    """No multiple of a flat window's spread holds a change, so such a window is left out."""
    return errors / np.where(spreads > 0, spreads, np.nan)


def widths_of(errors: Matrix, coverage: float) -> tuple[float, ...]:
    steps = errors.shape[1]
    counts = np.concatenate(([0], (~np.isnan(errors)).sum(axis=0).cumsum()))
    if not counts[-1]:
        return (1.0,) * steps
    widths, radii = [], np.arange(steps)
    for step in range(steps):
        starts, ends = np.maximum(step - radii, 0), np.minimum(step + radii + 1, steps)
        radius = np.argmax(counts[ends] - counts[starts] >= min(_LEAST_ERRORS, counts[-1]))
        near = errors[:, starts[radius] : ends[radius]]
        ranked = np.sort(near[~np.isnan(near)])
        widths.append(float(ranked[min(int(np.ceil((len(ranked) + 1) * coverage)), len(ranked)) - 1]))
    return tuple(widths)


def _spreads(windows: Windows) -> Iterator[Spread]:
    layout = windows.layout
    levels = np.abs(windows.past).mean(axis=1) + 1e-300
    for lag in (1, *layout.seasons):
        usual = float(np.median(np.abs(windows.past[:, lag:] - windows.past[:, :-lag]).mean(axis=1) / levels))
        for half_life in _HALF_LIVES:
            for by_phase in (False, True) if layout.seasons else (False,):
                yield Spread(
                    lag=lag, half_life=half_life * max(layout.season, 16), by_phase=by_phase, usual=usual
                )
