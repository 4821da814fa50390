"""Forecasts from origins: the weighted members, and margins that follow their latest errors."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from noria_components.runtime.cadence import Integers
from noria_components.runtime.forecasting.gaps import by_phase
from noria_components.runtime.forecasting.members import Forecast, open_member
from noria_components.runtime.forecasting.panel import Panel, positions_of
from noria_components.runtime.forecasting.settings import Intervals, Layout, Settings
from noria_components.runtime.forecasting.windows import Windows, cut_windows
from noria_components.runtime.manifest import Matrix

_CELLS_AT_ONCE = 1_000_000
_LEAST_ERRORS = 4
# Of a window's mean change, the share that is expected even after a run of exact forecasts.
_CALM_SHARE = 0.05


@dataclass(frozen=True, eq=False)
class Blend:
    layout: Layout
    members: list[tuple[float, Forecast]]
    # The blend before it learned from the test rows. Errors on rows that it has learned would flatter it.
    tested: "Blend | None" = None
    end: int = 0

    @classmethod
    def open(cls, settings: Settings, files: Mapping[str, bytes]) -> Self:
        latest = [(one.weight, open_member(one.format, files[one.file])) for one in settings.members]
        tested = [(one.weight, open_member(one.format, files[one.tested])) for one in settings.members]
        return cls(settings.layout, latest, cls(settings.layout, tested), settings.end)

    def forecast(
        self, panel: Panel, origins: Integers, intervals: Intervals, assumed: Matrix | None = None
    ) -> Matrix:
        """The values, the lower and the upper bounds: each with a row for an origin, a column for a step."""
        return self.spread_out(panel, origins, intervals.usual, assumed).within(intervals)

    def spread_out(
        self, panel: Panel, origins: Integers, usual: float, assumed: Matrix | None = None
    ) -> "Outlook":
        errors, counts = self._latest_errors(panel, origins)
        parts = []
        for at, windows in self._windows(panel, origins, assumed):
            lacking = np.maximum(_LEAST_ERRORS - counts[at], 0)
            level = np.abs(windows.past[:, -1])
            expected = (errors[at] * counts[at] + lacking * usual * level) / (counts[at] + lacking)
            parts.append((self._values(windows), _spreads(windows, expected), _floor(windows)))
        return Outlook(*map(np.concatenate, zip(*parts, strict=True)))

    def _values(self, windows: Windows) -> Matrix:
        return weighted(windows, ((weight, member(windows)) for weight, member in self.members))

    def _latest_errors(self, panel: Panel, origins: Integers) -> tuple[Matrix, Matrix]:
        """The mean error over the horizons before each origin, favouring the latest, and its count."""
        ahead, replays, observed = self.layout.ahead, self.layout.replays, panel.observed
        wanted = origins[:, None] - ahead * np.arange(1, replays + 1)
        nearest = observed[np.searchsorted(observed, wanted, "right") - 1]
        exists = (nearest <= wanted) & (nearest > wanted - ahead)
        earlier, places = np.unique(nearest[exists], return_inverse=True)
        misses = panel.values_at(earlier[:, None] + np.arange(1, ahead + 1))
        learned = (positions_of(earlier) < self.end) & (self.tested is not None)
        for blend, own in ((self, np.flatnonzero(~learned)), (self.tested or self, np.flatnonzero(learned))):
            for at, windows in self._windows(panel, earlier[own]):
                misses[own[at]] -= blend._values(windows)
        totals, counts = np.zeros((2, *wanted.shape))
        totals[exists] = np.nansum(np.abs(misses), axis=1)[places]
        counts[exists] = (~np.isnan(misses)).sum(axis=1)[places]
        weights = np.arange(replays, 0, -1)
        return totals @ weights / np.maximum(counts @ weights, 1), counts.sum(axis=1)

    def _windows(
        self, panel: Panel, origins: Integers, assumed: Matrix | None = None
    ) -> Iterator[tuple[slice, Windows]]:
        layout = self.layout
        size = 1 + _CELLS_AT_ONCE // (layout.back * (1 + layout.channels) + 20 * layout.ahead)
        for start in range(0, len(origins), size):
            at = slice(start, start + size)
            yield at, cut_windows(panel, layout, origins[at], None if assumed is None else assumed[at])


@dataclass(frozen=True, eq=False)
class Outlook:
    """A row for each origin."""

    values: Matrix
    spreads: Matrix  # A measure of the error to expect at each step.
    floor: Matrix

    def within(self, intervals: Intervals) -> Matrix:
        margins = self.spreads * intervals.widths
        return np.stack((self.values, np.maximum(self.values - margins, self.floor), self.values + margins))


def weighted(windows: Windows, forecasts: Iterable[tuple[float, Matrix]]) -> Matrix:
    total: Matrix = np.sum([weight * values for weight, values in forecasts], axis=0)
    return np.maximum(total, _floor(windows))


def _spreads(windows: Windows, expected: Matrix) -> Matrix:
    """Shares the expected error out among the steps, by how much their times of the season vary."""
    season = windows.layout.season
    real = windows.observed[:, season:] & windows.observed[:, :-season]
    changes = np.abs(windows.past[:, season:] - windows.past[:, :-season]) * real
    mean = changes.sum(axis=1, keepdims=True) / np.maximum(real.sum(axis=1, keepdims=True), 1)
    excess = by_phase(np.where(real, (changes - mean) / (mean + 1e-300), np.nan), season)
    # A time of the season has been seen only a few times, so half of what sets it apart is believed.
    shares = 1 + excess[:, np.arange(windows.layout.ahead) % season] / 2
    spreads: Matrix = (expected[:, None] + _CALM_SHARE * mean) * shares
    return spreads


def _floor(windows: Windows) -> Matrix:
    has_fallen = np.where(windows.observed, windows.past, 0).min(axis=1, keepdims=True) < 0
    return np.where(has_fallen | windows.layout.signed, -np.inf, 0.0)
