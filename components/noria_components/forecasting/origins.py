"""Origins that roll through a stretch of time, with the values that followed each of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from noria_components.forecasting.history import Mask
from noria_components.runtime.cadence import Integers
from noria_components.runtime.forecasting.gaps import fill_gaps
from noria_components.runtime.forecasting.panel import Panel, series_of
from noria_components.runtime.forecasting.settings import Layout
from noria_components.runtime.forecasting.windows import Windows, cut_windows
from noria_components.runtime.manifest import Matrix

_MOST_LESSONS = 40_000
# In scales of its window. After a flat window any change is huge, and would outweigh all other lessons.
_FARTHEST = 12.0


@dataclass(frozen=True, eq=False)
class Lessons:
    origins: Integers
    windows: Windows
    truth: Matrix  # NaN where there is no value, or where it lies outside the stretch.

    @classmethod
    def at(cls, panel: Panel, layout: Layout, origins: Integers, stretch: Mask) -> "Lessons":
        return cls(
            origins, cut_windows(panel, layout, origins), truth_after(panel, origins, stretch, layout.ahead)
        )

    def targets(self, logarithms: bool = False, filled: bool = False) -> Matrix:
        """The truth on its windows' scale."""
        scaled = self.windows.view(logarithms).scaled(self._filled if filled else self.truth)
        return scaled.clip(-_FARTHEST, _FARTHEST)

    @cached_property
    def _filled(self) -> Matrix:
        layout, holed, filled = self.windows.layout, np.isnan(self.truth).any(axis=1), self.truth.copy()
        whole = np.hstack((self.windows.past[holed], self.truth[holed]))
        filled[holed] = fill_gaps(whole, layout.seasons)[:, layout.back :]
        return filled


def truth_after(panel: Panel, origins: Integers, stretch: Mask, ahead: int) -> Matrix:
    places, found = panel.find(origins[:, None] + np.arange(1, ahead + 1))
    return np.where(found & stretch[places], panel.values[places], np.nan)


def origins_before(panel: Panel, stretch: Mask, ahead: int, most: int) -> Integers:
    """Values whose next value lies in the stretch. The same data always gives the same sample."""
    filled = ~np.isnan(panel.values)
    keys = panel.keys[filled]
    return _sample(keys[:-1][stretch[filled][1:] & (np.diff(keys) <= ahead)], most, 0)


def lessons_in(panel: Panel, layout: Layout, stretch: Mask, cells: int, seed: int) -> Lessons:
    """Windows to learn from, of about `cells` numbers in all. They see no value outside the stretch."""
    origins = origins_before(panel, stretch, layout.ahead, len(stretch))
    keys = panel.keys[stretch]
    first = keys[np.searchsorted(series_of(keys), series_of(origins))]
    last = keys[np.searchsorted(series_of(keys), series_of(origins), "right") - 1]
    # A window near its series' start is mostly filled in, and one near the end lacks its far steps.
    grown = origins - first + 1 >= np.minimum(layout.back, (last - first) // 3)
    if (whole := grown & (origins + layout.ahead <= last)).any():
        origins = origins[whole]
    most = min(_MOST_LESSONS, 50 + cells // (layout.back * (1 + layout.channels) + 4 * layout.ahead))
    return Lessons.at(panel, layout, _sample(origins, most, seed), stretch)


def _sample(origins: Integers, most: int, seed: int) -> Integers:
    if len(origins) <= most:
        return origins
    return np.sort(np.random.default_rng(seed).choice(origins, most, replace=False))
