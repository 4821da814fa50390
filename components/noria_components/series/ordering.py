"""Sorts a table's rows into series, and gives each row its step."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from noria_components.runtime.cadence import Cadence, Integers
from noria_components.series.steps import find_cadence
from noria_components.tables.table import Table
from noria_components.tables.wording import spell


@dataclass(frozen=True, eq=False)
class Ordered:
    """The rows that have a time and a series, by series and then by time. Equal times keep their order."""

    rows: Integers  # Their places in the table.
    series: Integers  # Their places in `names`.
    times: Integers  # Seconds since 1970.
    positions: Integers  # Their steps. Rows can share one.
    names: tuple[str, ...]  # A table of one series has the one name "".
    cadence: Cadence

    @property
    def follows(self) -> NDArray[np.bool_]:
        """For each row but the first, whether the row before it is of the same series."""
        return np.equal(self.series[1:], self.series[:-1])

    @property
    def offsets(self) -> Integers:
        """How many seconds each row lies after its step."""
        return self.times - self.cadence.times(self.positions)

    def in_steps_of(self, cadence: Cadence) -> "Ordered":
        return replace(self, cadence=cadence, positions=cadence.positions(self.times))


def order_series(table: Table, time: str, series: str | None, timezone: str | None = None) -> Ordered:
    """With `timezone`, times that came with an offset are put on that zone's clock, as the others are."""
    moments = table.frame[time]
    if timezone and came_with_offsets(table, time):
        moments = moments.dt.tz_localize("UTC").dt.tz_convert(timezone).dt.tz_localize(None)
    codes, names = np.zeros(len(moments), dtype=np.int64), [""]
    if series:
        codes, values = pd.factorize(table.frame[series], sort=True)
        names = [spell(value) for value in values]
    rows = np.flatnonzero(moments.notna().to_numpy() & (codes >= 0))
    times = (moments.to_numpy("datetime64[us]")[rows].astype(np.int64) + 500_000) // 1_000_000
    order = np.lexsort((times, codes[rows]))
    rows, times = rows[order], times[order]
    codes = codes[rows].astype(np.int64)
    distances = np.diff(times)[np.diff(codes) == 0]
    cadence = find_cadence(times, distances[distances > 0])
    return Ordered(rows, codes, times, cadence.positions(times), tuple(names), cadence)


def came_with_offsets(table: Table, time: str) -> bool:
    return any(column.utc for column in table.columns if column.name == time)
