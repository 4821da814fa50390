"""A table's rows as numbered users and items, in the order of time."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from noria_components.gating.sheets import Mask
from noria_components.recommendation.checking import columns_of
from noria_components.recommendation.sections import topics_in
from noria_components.runtime.recommendation.asking import Columns
from noria_components.runtime.recommendation.ranking import Places
from noria_components.runtime.values import read_text
from noria_components.tables.table import Table
from noria_components.training.records import TrainingSpec


@dataclass(frozen=True, eq=False)
class Interactions:
    """Training rows come first. Items are numbered as they appear, so the first rows have the first ones."""

    columns: Columns
    rows: Places  # In the table.
    users: Places
    items: Places
    liked: Mask
    times: NDArray[np.float64]  # NaN where there is none.
    user_ids: list[str]
    item_ids: list[str]
    trained: int

    @classmethod
    def of(cls, table: Table, items: pd.DataFrame, spec: TrainingSpec) -> Self:
        columns, frame = columns_of(table, spec.inputs, spec.options), table.frame
        held, times = (items["split"] == "test").to_numpy(), np.full(len(frame), np.nan)
        if spec.time:
            times = (frame[spec.time] - pd.Timestamp(0)).dt.total_seconds().to_numpy()
        rows = np.lexsort((np.nan_to_num(times, nan=-np.inf), held))
        rows = rows[frame[[columns.user, columns.item]].notna().all(axis=1).to_numpy()[rows]]
        users, user_ids = _numbered(frame[columns.user].iloc[rows])
        taken, item_ids = _numbered(frame[columns.item].iloc[rows])
        liked = np.ones(len(frame), np.bool_)
        if columns.rating:
            ratings = frame[columns.rating]
            # The mean of equal ratings may be a little above them.
            liked = ~(ratings < min(ratings[~held].mean(), ratings[~held].max())).to_numpy()
        trained = int((~held[rows]).sum())
        return cls(columns, rows, users, taken, liked[rows], times[rows], user_ids, item_ids, trained)

    def latest(self, places: Places) -> Places:
        """Of these rows, the last one for each user and item."""
        pairs = self.users[places] * len(self.item_ids) + self.items[places]
        return places[~pd.Series(pairs).duplicated(keep="last").to_numpy()]

    def by_user(self, places: Places) -> list[Places]:
        """These rows of each user who has any, in the order of time."""
        places = places[np.argsort(self.users[places], kind="stable")]
        return np.split(places, np.flatnonzero(np.diff(self.users[places])) + 1) if len(places) else []

    def topics(self, table: Table) -> list[list[str]]:
        """For each item, those of its last row that has any."""
        if not self.columns.topic:
            return [[] for _ in self.item_ids]
        cells = table.frame[self.columns.topic].iloc[self.rows].groupby(self.items).last()
        return [topics_in(_spelt(cell)) for cell in cells.tolist()]


def _numbered(cells: pd.Series) -> tuple[Places, list[str]]:
    codes, values = cells.factorize()
    return codes, [_spelt(value) for value in values.tolist()]


def _spelt(cell: object) -> str:
    return read_text(cell, frozenset()) or ""
