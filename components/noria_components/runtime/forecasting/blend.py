"""Forecasts from origins: the weighted members, and the margins around them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from noria_components.runtime.cadence import Integers
from noria_components.runtime.forecasting.gaps import by_phase
from noria_components.runtime.forecasting.members import Forecast, open_member
from noria_components.runtime.forecasting.panel import Panel
from noria_components.runtime.forecasting.settings import Intervals, Layout, Settings, Spread
from noria_components.runtime.forecasting.windows import Windows, cut_windows
from noria_components.runtime.manifest import Matrix

_CELLS_AT_ONCE = 1_000_000
_LEAST_CHANGES = 5
_CALM_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Blend:
    layout: Layout
    members: list[tuple[float, Forecast]]
    intervals: Intervals

    @classmethod
    def open(cls, settings: Settings, files: Mapping[str, bytes], tested: bool = False) -> Self:
        members = [
            (one.weight, open_member(one.format, files[one.tested if tested else one.file]))
            for one in settings.members
        ]
        return cls(settings.layout, members, settings.intervals)

    def forecast(self, panel: Panel, origins: Integers, assumed: Matrix | None = None) -> Matrix:
        """The values, the lower and the upper bounds: each with a row for an origin, a column for a step."""
        layout = self.layout
        size = 1 + _CELLS_AT_ONCE // (layout.back * (1 + layout.channels) + 20 * layout.ahead)
        parts = (slice(at, at + size) for at in range(0, len(origins), size))
        cut = (
            cut_windows(panel, layout, origins[at], None if assumed is None else assumed[at]) for at in parts
        )
        return np.concatenate([self.of(windows) for windows in cut], axis=1)

    def of(self, windows: Windows) -> Matrix:
        values = weighted(windows, ((weight, member(windows)) for weight, member in self.members))
        margins = spread_of(windows, self.intervals.spread) * self.intervals.widths
        return np.stack((values, _bounded(windows, values - margins), values + margins))


def weighted(windows: Windows, forecasts: Iterable[tuple[float, Matrix]]) -> Matrix:
    return _bounded(windows, np.sum([weight * values for weight, values in forecasts], axis=0))


def spread_of(windows: Windows, spread: Spread) -> Matrix:
    """For each window and step, a measure of the errors to expect. Filled gaps count for nothing."""
    layout, lag = windows.layout, spread.lag
    real = windows.observed[:, lag:] & windows.observed[:, :-lag]
    changes = np.abs(windows.past[:, lag:] - windows.past[:, :-lag]) * real
    count = real.sum(axis=1)
    lacking = np.maximum(_LEAST_CHANGES - count, 0)
    stand_in = lacking * spread.usual * np.abs(windows.past[:, -1])
    whole = (changes.sum(axis=1) + stand_in) / (count + lacking)
    fading = 0.5 ** (np.arange(changes.shape[1])[::-1] / spread.half_life)
    recent = (changes @ fading + whole) / (real @ fading + 1)
    overall = (recent + _CALM_SHARE * whole)[:, None]
    if not spread.by_phase:
        return overall.repeat(layout.ahead, axis=1)
    excess = by_phase(np.where(real, changes / (whole[:, None] + 1e-300) - 1, np.nan), layout.season)
    # A time of the season has been seen only a few times, so half of what sets it apart is believed.
    shaped: Matrix = overall * (1 + excess[:, np.arange(layout.ahead) % layout.season] / 2)
    return shaped


def _bounded(windows: Windows, values: Matrix) -> Matrix:
    if windows.layout.signed:
        return values
    has_fallen = np.where(windows.observed, windows.past, 0).min(axis=1, keepdims=True) < 0
    return np.where(has_fallen, values, np.maximum(values, 0))
