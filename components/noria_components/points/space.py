"""Learns how each column becomes coordinates."""

from collections.abc import Sequence

import numpy as np

from noria_components.points.patches import LEAST_PATCH, patch_centres
from noria_components.runtime.manifest import CategoryStep, DateStep, Matrix, Step
from noria_components.runtime.points import Axis, CategoryAxis, ClockAxis, NumberAxis, Space

_MOST_LEVELS = 24
_DONORS = 48
_SKEWED = 2.0
_LIGHTEST = 0.2


def fit_space(cells: Matrix, steps: Sequence[Step], *, for_anomalies: bool) -> tuple[Space, Matrix]:
    """The space, and its donors. For anomalies, a gap counts, and a date is its time of day and week."""
    axes = [_axis(column, step, for_anomalies) for column, step in zip(cells.T, steps, strict=True)]
    gaps = np.flatnonzero(np.isnan(cells).any(axis=0)).tolist() if for_anomalies else []
    space = Space(axes=tuple(axes), gaps=tuple(gaps))
    if not for_anomalies:
        space = _weighted(space, cells)
    points = np.hstack(space.parts(cells))
    whole = points[~np.isnan(points).any(axis=1)]
    rows = whole if len(whole) >= len(points) / 4 else _filled(points)
    return space, patch_centres(rows, max(LEAST_PATCH, len(rows) // _DONORS))


def _axis(cells: Matrix, step: Step, for_anomalies: bool) -> Axis:
    known = cells[~np.isnan(cells)]
    if isinstance(step, CategoryStep):
        # Levels come commonest first.
        counts = np.bincount(known.astype(np.intp))[1 : _MOST_LEVELS + 1]
        return CategoryAxis(common=int((counts >= LEAST_PATCH).sum()))
    if isinstance(step, DateStep) and for_anomalies:
        return ClockAxis()
    if not len(known):
        return NumberAxis(centre=0, spread=1)
    bend = None
    if known.min() >= 0 and _skew(_trimmed(known)) > _SKEWED and len(np.unique(known)) > _MOST_LEVELS:
        bend = float(np.median(known[known > 0])) / 4
        known = np.arcsinh(known / bend)
    trimmed = _trimmed(known)
    centre = float(trimmed.mean())
    # The mean of equal numbers can be a rounding error away from them.
    spread = next((one.std() for one in (trimmed, known) if np.ptp(one)), 0) or abs(centre) / 100 or 1
    return NumberAxis(centre=centre, spread=float(spread), bend=bend)


def _trimmed(numbers: Matrix) -> Matrix:
    low, high = np.quantile(numbers, [0.01, 0.99], method="nearest")
    trimmed: Matrix = numbers.clip(low, high)
    return trimmed


def _skew(numbers: Matrix) -> float:
    return float((((numbers - numbers.mean()) / (numbers.std() or 1)) ** 3).mean())


def _weighted(space: Space, cells: Matrix) -> Space:
    """Any category cuts the rows cleanly apart, so it weighs only as much as it goes with another column."""
    parts = [_filled(part) for part in space.parts(cells)]
    owner = np.repeat(np.arange(len(parts)), [part.shape[1] for part in parts])
    centred = np.hstack(parts) - np.hstack(parts).mean(axis=0)
    units = centred / np.linalg.norm(centred, axis=0).clip(1e-9)
    axes = list(space.axes)
    for place, axis in enumerate(axes):
        if isinstance(axis, CategoryAxis):
            strongest = np.abs(units[:, owner == place].T @ units[:, owner != place]).max(initial=_LIGHTEST)
            axes[place] = axis.model_copy(update={"weight": round(float(strongest), 2)})
    return Space(axes=tuple(axes))


def _filled(points: Matrix) -> Matrix:
    holes = np.isnan(points)
    return np.where(holes, np.nansum(points, axis=0) / (~holes).sum(axis=0).clip(1), points)
