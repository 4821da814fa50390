"""Made-up anomalies. With no labels, they are the only way to tell one detector from another."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from noria_components.runtime.cadence import Integers
from noria_components.runtime.manifest import Matrix
from noria_components.runtime.points import HUGE

_ROW_KINDS = ("extreme", "mismatch", "scatter", "stretch")
_STRETCH_KINDS = ("spike", "shift", "burst", "freeze", "misplaced")
_SCORED_ROWS = 8
_LONGEST = 200
# Stretches are this many of the longest apart, so that one is seldom in the context of the next.
_APART = 4


def planted_rows(
    frame: pd.DataFrame, count: int, seed: int
) -> tuple[pd.DataFrame, Integers, NDArray[np.str_]]:
    """Spoilt copies of rows, the place of each one's original, and its kind.

    extreme: one number lies far out, or one category is any of its levels. mismatch: half of the cells come
    from other rows. scatter: every cell is drawn evenly from its column's range. stretch: all numbers lie
    farther from their medians by one factor.
    """
    random = np.random.default_rng(seed)
    origins, kinds = np.resize(random.permutation(len(frame)), count), np.resize(_ROW_KINDS, count)
    struck, columns = random.integers(frame.shape[1], size=count), {}
    factors = random.uniform(1.5, 3, count)
    for place, (name, column) in enumerate(frame.items()):
        values = column.to_numpy()
        borrowed = (kinds == "mismatch") & ((random.random(count) < 0.5) | (struck == place))
        cells = values[np.where(borrowed, random.integers(len(frame), size=count), origins)]
        even, far = _odd_cells(column, count, random)
        cells = np.where(
            kinds == "scatter", even, np.where((kinds == "extreme") & (struck == place), far, cells)
        )
        if column.dtype.kind == "f":
            middle = column.median()
            cells = np.where(kinds == "stretch", middle + (cells.clip(-HUGE, HUGE) - middle) * factors, cells)
        columns[name] = pd.Series(cells, dtype=column.dtype)
    return pd.DataFrame(columns), origins, kinds


def _odd_cells(column: pd.Series, count: int, random: np.random.Generator) -> tuple[Matrix, Matrix]:
    known = column.dropna()
    if column.dtype.kind == "f" and len(numbers := known[known.abs() < HUGE]):
        low, middle, high = numbers.quantile([0.005, 0.5, 0.995])
        edges = random.choice([low, high], count)
        far = edges + (edges - middle) * random.uniform(0.3, 2, count)
        return random.uniform(low, high, count), far
    levels = (known if len(known) else column).drop_duplicates().to_numpy()
    return random.choice(levels, count), random.choice(levels, count)


@dataclass(frozen=True, eq=False)
class Planted:
    values: Matrix
    scored: Integers  # For each stretch, the rows at which it is scored.
    kinds: NDArray[np.str_]


class Planter:
    """Plants stretches in copies of series, whose rows are sorted by series and time."""

    def __init__(self, values: Matrix, series: Integers, open_rows: NDArray[np.bool_], seed: int) -> None:
        self._values, self._series, self._random = values, series, np.random.default_rng(seed)
        self._open, self._turn = np.flatnonzero(open_rows & ~np.isnan(values).all(axis=1)), 0
        length = np.median(np.unique(series, return_counts=True)[1])
        room = np.median(np.unique(series[open_rows], return_counts=True)[1])
        self._longest = int(np.clip(min(length / 40, room / 3), 1, _LONGEST))
        by_series = pd.DataFrame(values).groupby(series)
        self._noise = by_series.diff().abs().groupby(series).transform("mean").to_numpy()
        self._spread = by_series.transform("std").to_numpy()

    def copies(self, stretches: int, most_rows: int) -> list[Planted]:
        """Enough copies for that many stretches, within that many rows. None if no row has a value."""
        planted: list[Planted] = []
        while len(self._open) and self._turn < stretches and len(planted) * len(self._values) < most_rows:
            planted.append(self._copy())
        return planted

    def _copy(self) -> Planted:
        values, random, stride = self._values.copy(), self._random, _APART * self._longest + _SCORED_ROWS
        scored, kinds = [], []
        for start in self._open[random.integers(min(stride, len(self._open))) :: stride]:
            kind, self._turn = _STRETCH_KINDS[self._turn % len(_STRETCH_KINDS)], self._turn + 1
            length = 1 if kind == "spike" else round(self._between(min(4, self._longest), self._longest))
            rows = np.arange(
                start, min(start + length, np.searchsorted(self._series, self._series[start], "right"))
            )
            column = random.choice(np.flatnonzero(~np.isnan(values[start])))
            values[rows, column] = self._spoilt(kind, rows, column)
            scored.append(rows[np.linspace(0, len(rows) - 1, _SCORED_ROWS).round().astype(np.intp)])
            kinds.append(kind)
        return Planted(values, np.array(scored), np.array(kinds))

    def _spoilt(self, kind: str, rows: Integers, column: int) -> Matrix:
        random, values = self._random, self._values[:, column]
        noise, spread = (np.nan_to_num(one[rows[0], column]) or 1.0 for one in (self._noise, self._spread))
        if kind == "freeze":
            return np.full(len(rows), values[rows[0]])
        if kind == "misplaced":
            first, end = (
                np.searchsorted(self._series, self._series[rows[0]], side) for side in ("left", "right")
            )
            borrowed: Matrix = values[rows - rows[0] + random.integers(first, end - len(rows) + 1)]
            return borrowed
        if kind == "burst":
            shaken: Matrix = values[rows] + random.normal(size=len(rows)) * noise * self._between(1.5, 5)
            return shaken
        size = self._between(1.5 * noise, max(4 * noise, 1.5 * spread)) * (2 if kind == "spike" else 1)
        moved: Matrix = values[rows] + random.choice([-size, size])
        return moved

    def _between(self, low: float, high: float) -> float:
        return float(low * (high / low) ** self._random.random())
