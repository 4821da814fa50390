"""What a model shows of its data to whoever calls it: a made-up row, and the commonest categories."""

from collections.abc import Collection, Iterator, Sequence
from itertools import count

import numpy as np
import pandas as pd

from noria_components.tables.schema import Column, ColumnType

Cell = float | str | None

# A category that fewer rows share could be a name or an id.
_LEAST_ROWS, _LEAST_SHARE = 10, 0.01
_MOST_CHOICES = 50
_PLACEHOLDERS = {ColumnType.TEXT: "example text", ColumnType.DATETIME: "2024-01-15"}


def common_categories(
    rows: pd.DataFrame, inputs: Sequence[Column], sensitive: Collection[str]
) -> dict[str, tuple[str, ...]]:
    shown = [one.name for one in inputs if one.type is ColumnType.CATEGORY and one.name not in sensitive]
    return {name: common for name in shown if (common := _common(rows[name]))}


def made_up_row(rows: pd.DataFrame, inputs: Sequence[Column], sensitive: Collection[str]) -> dict[str, Cell]:
    """Typical values, which differ from each of the rows even with the sensitive columns left aside."""
    shown = [column for column in inputs if column.name not in sensitive]
    row = {column.name: _typical(rows[column.name], column.type) for column in shown}
    if shown and not _matching(rows, row).empty:
        # A change shows least in the number that takes the most values.
        loose = max(shown, key=lambda one: (one.type is ColumnType.NUMBER, rows[one.name].nunique()))
        typical = row.pop(loose.name)
        taken = _matching(rows, row)[loose.name]
        row[loose.name] = next(one for one in _others(typical, loose.type) if not taken.eq(one).any())
    return {column.name: row.get(column.name) for column in inputs}


def _common(cells: pd.Series) -> tuple[str, ...]:
    counts = cells.value_counts()
    common = counts[counts >= max(_LEAST_ROWS, _LEAST_SHARE * len(cells))]
    return tuple(map(str, common.index[:_MOST_CHOICES]))


def _typical(cells: pd.Series, type_: ColumnType) -> float | str:
    if type_ is ColumnType.NUMBER:
        return _typical_number(cells[np.isfinite(cells)])
    if type_ is ColumnType.DATETIME and cells.notna().any():
        return f"{cells.max().year:04}-01-15"
    if type_ is ColumnType.CATEGORY and (common := _common(cells)):
        return common[0]
    return _PLACEHOLDERS.get(type_, "example")


def _typical_number(cells: pd.Series) -> float:
    """The median is one row's own value, so it is rounded: the more, the fewer rows it stands for."""
    if cells.empty:
        return 0.0
    digits = 3 if len(cells) >= _LEAST_ROWS else 1
    return float(f"{cells.quantile(interpolation='lower'):.{digits}g}")


def _matching(rows: pd.DataFrame, values: dict[str, float | str]) -> pd.DataFrame:
    same = np.ones(len(rows), dtype=bool)
    for name, value in values.items():
        same &= rows[name].eq(value).to_numpy(dtype=bool, na_value=False)
    return rows[same]


def _others(typical: float | str, type_: ColumnType) -> Iterator[float | str]:
    """Endless, and all different, so one of them is in no row."""
    if isinstance(typical, float):
        step = 10 ** np.floor(np.log10(abs(typical) or 1))
        yield from (float(f"{typical + step * part:.6g}") for part in (0.1, 0.2, 0.5, 0.25, 0.025))
        yield from (number + 0.5 for number in count())
    elif type_ is ColumnType.DATETIME:
        yield from (str(np.datetime64(typical) - days) for days in count(1))
    else:
        yield "another example"
        yield from (f"example {number}" for number in count(2))
