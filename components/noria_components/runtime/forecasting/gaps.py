"""Fills the gaps in windows of history, from nothing but the window itself."""

import numpy as np

from noria_components.runtime.manifest import Matrix


def fill_gaps(windows: Matrix, seasons: tuple[int, ...]) -> Matrix:
    """A gap gets the usual value for its time of the season, moved to meet the values on both sides.

    Every row has a value somewhere.
    """
    holed = np.isnan(windows).any(axis=1)
    if not holed.any():
        return windows
    part = windows[holed]
    usual = np.repeat(np.nanmean(part, axis=1, keepdims=True), part.shape[1], axis=1)
    for season in seasons:
        usual += by_phase(part - usual, season)[:, np.arange(-part.shape[1], 0) % season]
    filled = windows.copy()
    filled[holed] = np.where(np.isnan(part), usual + _bridged(part - usual), part)
    return filled


def by_phase(windows: Matrix, season: int) -> Matrix:
    """The mean for each time of the season, or 0. The first is that of the step after the window."""
    padded = np.pad(windows, ((0, 0), (-windows.shape[1] % season, 0)), constant_values=np.nan)
    cycles = padded.reshape(len(windows), -1, season)
    means: Matrix = np.nansum(cycles, axis=1) / np.maximum((~np.isnan(cycles)).sum(axis=1), 1)
    return means


def _bridged(windows: Matrix) -> Matrix:
    """Straight lines across the gaps, and the nearest value at both ends."""
    given, length = ~np.isnan(windows), windows.shape[1]
    steps = np.arange(length)
    before = np.maximum.accumulate(np.where(given, steps, -1), axis=1)
    after = np.minimum.accumulate(np.where(given, steps, length)[:, ::-1], axis=1)[:, ::-1]
    before, after = np.where(before < 0, after, before), np.where(after == length, before, after)
    left, right = (np.take_along_axis(windows, side, axis=1) for side in (before, after))
    bridged: Matrix = left + (right - left) * (steps - before) / np.maximum(after - before, 1)
    return bridged
