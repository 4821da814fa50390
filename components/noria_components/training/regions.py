"""Divides the training rows by the values of one column."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from noria_components.algorithms.protocol import Data, Rows
from noria_components.runtime.manifest import CategoryStep
from noria_components.tables.wording import spell
from noria_components.training.preprocessing import Prepared

MOST_REGIONS = 32
FEWEST_ROWS, FEWEST_IN_A_PART = 100, 30


@dataclass(frozen=True)
class Region:
    rank: int
    cell: str | float
    code: float  # The feature that its cell gives.
    rows: Rows  # Among the training rows.
    folds: tuple[Rows, ...]  # Among its own rows. A region that is too small has none.
    places: Rows  # Of the rows that its folds hold out, among those that the general folds do.

    @property
    def value(self) -> str:
        return spell(self.cell)

    def data(self, whole: Data) -> Data:
        features, target = whole.features[self.rows], whole.target[self.rows]
        age = None if whole.age is None else whole.age[self.rows]
        return replace(whole, features=features, target=target, folds=self.folds, age=age)


def feature_of(column: str, prepared: Sequence[Prepared]) -> int:
    place = [one.step.column for one in prepared].index(column)
    return sum(one.features.shape[1] for one in prepared[:place])


def find_regions(column: str, prepared: Sequence[Prepared], data: Data) -> tuple[Region, ...]:
    """The largest. Each keeps the general folds, so both models are judged on rows that neither learned."""
    step = next(one.step for one in prepared if one.step.column == column)
    features = data.features[:, feature_of(column, prepared)]
    known = features > 0 if isinstance(step, CategoryStep) else np.isfinite(features)
    codes, counts = np.unique(features[known], return_counts=True)
    place = np.zeros(len(features), dtype=np.intp)
    place[data.held_out] = np.arange(len(data.held_out))
    regions = []
    for rank, code in enumerate(codes[np.argsort(-counts, kind="stable")][:MOST_REGIONS].tolist()):
        rows = np.flatnonzero(features == code)
        folds = _folds(rows, data)
        cell = step.levels[int(code) - 1] if isinstance(step, CategoryStep) else code
        places = place[rows[np.concatenate(folds)]] if folds else rows[:0]
        regions.append(Region(rank, cell, code, rows, folds, places))
    return tuple(regions)


def _folds(rows: Rows, data: Data) -> tuple[Rows, ...]:
    if len(rows) < FEWEST_ROWS:
        return ()
    age, folds = None if data.age is None else data.age[rows], []
    for fold in data.folds:
        if len(own := np.flatnonzero(np.isin(rows, fold))):
            learning = len(rows) - len(own) if age is None else (age > age[own[0]]).sum()
            folds += [own] if learning >= FEWEST_IN_A_PART else []
    return tuple(folds) if sum(map(len, folds)) >= FEWEST_IN_A_PART else ()
