"""A table's series on their even steps, and the stretches of time that they are cut into."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from noria_components.runtime.cadence import Integers
from noria_components.runtime.forecasting.panel import Panel, keys_of, positions_of
from noria_components.runtime.forecasting.settings import Known
from noria_components.runtime.manifest import Matrix
from noria_components.series.ordering import Ordered, order_series
from noria_components.tables.items import TEST_PERCENT
from noria_components.tables.schema import Goal
from noria_components.tables.table import Table

Mask = NDArray[np.bool_]

MOST_LEVELS = 12
_VALIDATION_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class History:
    panel: Panel
    is_test: Mask  # For each of the panel's entries.

    @classmethod
    def of(
        cls, table: Table, ordered: Ordered, target: str, known: Sequence[Known], is_test: Mask
    ) -> "History":
        """`is_test` is for the table's rows. A step is tested if any of its rows is."""
        keys = keys_of(ordered.series, ordered.positions)
        channels = [_channels(table.frame[one.column], one)[ordered.rows] for one in known]
        values = table.frame[target].to_numpy(np.float64)[ordered.rows]
        panel = Panel.merged(keys, values, np.column_stack([np.empty((len(keys), 0)), *channels]))
        tested = np.zeros(len(panel.keys), dtype=bool)
        tested[panel.find(keys[is_test[ordered.rows]])[0]] = True
        return cls(panel, tested)

    @property
    def filled(self) -> Mask:
        return ~np.isnan(self.panel.values)

    @property
    def training(self) -> Mask:
        return self.filled & ~self.is_test

    @property
    def test(self) -> Mask:
        return self.filled & self.is_test

    def validation(self, ahead: int) -> Mask:
        """The last fifth of the training values, cut at one time for all series, and at least a horizon."""
        positions = positions_of(self.panel.keys)
        trained = positions[self.training]
        return self.training & (
            positions >= min(_start_of_last(trained, _VALIDATION_SHARE), trained.max() + 1 - ahead)
        )


def latest_rows(table: Table, goal: Goal) -> Mask:
    """The test rows: the latest of those that have a value, and whatever follows them."""
    is_test = np.zeros(len(table.frame), dtype=bool)
    if not goal.time or not goal.target or table.frame[goal.time].dtype.kind != "M":
        return is_test
    ordered = order_series(table, goal.time, goal.series)
    if len(filled := ordered.positions[table.frame[goal.target].notna().to_numpy()[ordered.rows]]):
        is_test[ordered.rows] = ordered.positions >= _start_of_last(filled, TEST_PERCENT / 100)
    return is_test


def describe_known(cells: pd.Series) -> Known:
    if cells.dtype.kind != "f":
        return Known(column=str(cells.name), levels=tuple(cells.value_counts().index[:MOST_LEVELS]))
    return Known(column=str(cells.name), centre=cells.mean(), scale=float(cells.std(ddof=0)) or 1.0)


def _channels(cells: pd.Series, known: Known) -> Matrix:
    if not known.levels:
        return (cells.to_numpy(np.float64)[:, None] - known.centre) / known.scale
    codes = pd.Index(known.levels).get_indexer(pd.Index(cells))[:, None]
    return np.where(codes < 0, np.nan, codes == np.arange(len(known.levels)))


def _start_of_last(positions: Integers, share: float) -> int:
    return int(np.quantile(positions, 1 - share, method="higher"))
