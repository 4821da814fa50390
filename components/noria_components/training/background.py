"""The made-up rows that a model's explanations start from."""

import math
from collections.abc import Collection, Sequence
from functools import partial

import numpy as np
import pandas as pd

from noria_components.runtime.manifest import Row
from noria_components.tables.schema import Column, ColumnType

_MOST_ROWS, _FEWEST_ROWS = 16, 2
# An explanation asks for two scores for each of these cells.
_CELLS = 384
_SAMPLE_ROWS = 20_000


def background(train: pd.DataFrame, inputs: Sequence[Column], sensitive: Collection[str]) -> tuple[Row, ...]:
    """Each column is spread as in training, and shuffled alone. Text and sensitive columns stay empty."""
    count = max(_FEWEST_ROWS, min(_MOST_ROWS, _CELLS // len(inputs)))
    random = np.random.default_rng(0)
    train = train.iloc[:: 1 + len(train) // _SAMPLE_ROWS]
    rows: list[Row] = [{} for _ in range(count)]
    for column in inputs:
        hidden = column.name in sensitive or column.type is ColumnType.TEXT
        cells = [None] * count if hidden else _spread(train[column.name], column.type, count)
        for row, place in zip(rows, random.permutation(count), strict=True):
            row[column.name] = cells[place]
    return tuple(rows)


def _spread(cells: pd.Series, type_: ColumnType, count: int) -> list[float | str | None]:
    """Evenly spaced quantiles, with missing values in their share."""
    places = ((np.arange(count) + 0.5) * len(cells) / count).astype(int)
    picked = cells.sort_values().iloc[places]
    if type_ is ColumnType.NUMBER:
        picked = picked.where(np.isfinite(picked)).map(partial(_rounded, span=picked.max() - picked.min()))
    return [_written(cell) for cell in picked.tolist()]


def _rounded(number: float, span: float) -> float:
    """A quantile is one row's own figure. Three digits of the span keep years and latitudes apart."""
    return round(number, 2 - math.floor(math.log10(span))) if 0 < span < math.inf else number


def _written(cell: float | str | pd.Timestamp) -> float | str | None:
    if pd.isna(cell):
        return None
    return cell.floor("h").isoformat() if isinstance(cell, pd.Timestamp) else cell
