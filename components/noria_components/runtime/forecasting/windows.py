"""What a forecast is made from: the steps up to its origin, and what is known of those that follow."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from noria_components.runtime.cadence import Integers
from noria_components.runtime.forecasting.gaps import fill_gaps
from noria_components.runtime.forecasting.panel import Panel, positions_of
from noria_components.runtime.forecasting.settings import Layout
from noria_components.runtime.manifest import Matrix

Floats = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class View:
    """Windows on a common scale, so that one model serves series of any size, also new ones."""

    past: Floats
    level: Matrix
    scale: Matrix
    offset: Matrix | None = None  # In a view of logarithms, what keeps a 0 finite.

    @classmethod
    def of(cls, past: Matrix, logarithms: bool) -> "View":
        offset = None
        if logarithms:
            offset = 0.02 * np.abs(past).mean(axis=1, keepdims=True) + 1e-12
            past = np.log(np.maximum(past, 0) + offset)
        level = past.mean(axis=1, keepdims=True)
        centred = past - level
        scale = np.abs(centred).mean(axis=1, keepdims=True) + 1e-9 * np.abs(level) + 1e-30
        return cls((centred / scale).astype(np.float32), level, scale, offset)

    def scaled(self, values: Matrix) -> Matrix:
        if self.offset is not None:
            values = np.log(np.maximum(values, 0) + self.offset)
        return (values - self.level) / self.scale

    def restored(self, scaled: Matrix | Floats) -> Matrix:
        values: Matrix = scaled * self.scale + self.level
        if self.offset is None:
            return values
        # Whatever a member makes of a wild input, it must not overflow.
        return np.exp(np.minimum(values, self.level + 20)) - self.offset


@dataclass(frozen=True, eq=False)
class Windows:
    """A row for each origin."""

    layout: Layout
    past: Matrix  # Up to the origin, without gaps.
    observed: NDArray[np.bool_]
    times: Integers  # Of the origin and of each step ahead.
    known: Floats  # By step and channel, back and ahead, less `known_level`. 0 stands for missing.
    known_level: Floats

    def view(self, logarithms: bool = False) -> View:
        return self._logarithms if logarithms else self._plain

    @cached_property
    def _plain(self) -> View:
        return View.of(self.past, False)

    @cached_property
    def _logarithms(self) -> View:
        return View.of(self.past, True)


def cut_windows(panel: Panel, layout: Layout, origins: Integers, assumed: Matrix | None = None) -> Windows:
    """Each origin is a key that has a value. `assumed` stands in for its known inputs that are missing."""
    back = layout.back
    places, found = panel.find(origins[:, None] + np.arange(1 - back, layout.ahead + 1))
    past = np.where(found[:, :back], panel.values[places[:, :back]], np.nan)
    known = panel.known[places].astype(np.float32)
    known[~found] = np.nan
    if assumed is not None:
        known[:, back:] = np.where(np.isnan(known[:, back:]), assumed[:, None], known[:, back:])
    counts = np.maximum((~np.isnan(known[:, :back])).sum(axis=1, keepdims=True), 1)
    level = (np.nansum(known[:, :back], axis=1, keepdims=True) / counts).astype(np.float32)
    times = layout.cadence.times(positions_of(origins)[:, None] + np.arange(layout.ahead + 1))
    filled = fill_gaps(past, layout.seasons)
    return Windows(layout, filled, ~np.isnan(past), times, np.nan_to_num(known - level), level)
