"""Conformal intervals: for each step, a quantile of past errors in units of the spread that was expected."""

import numpy as np

from noria_components.forecasting.origins import Lessons
from noria_components.runtime.forecasting.blend import Outlook
from noria_components.runtime.manifest import Matrix

# A step that has fewer errors borrows those of its neighbours.
_LEAST_ERRORS = 50


def usual_error(values: Matrix, lessons: Lessons) -> float:
    """As a share of the level."""
    levels = np.abs(lessons.windows.past).mean(axis=1)
    shares = np.nanmean(np.abs(values - lessons.truth), axis=1)[levels > 0] / levels[levels > 0]
    return float(np.median(shares)) if len(shares) else 0.0


def relative_errors(outlook: Outlook, truth: Matrix) -> Matrix:
    """No multiple of a flat window's spread holds a change, so such a window is left out."""
    return np.abs(outlook.values - truth) / np.where(outlook.spreads > 0, outlook.spreads, np.nan)


def widths_of(errors: Matrix, coverage: float) -> tuple[float, ...]:
    steps: int = errors.shape[1]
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
