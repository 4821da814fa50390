"""Reading a column as numbers or dates, and settling what its cells leave open, as 1.234 and 03/04 do."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from noria_components.tables.cells import TextColumn, TextTable
from noria_components.tables.dates import read_dates
from noria_components.tables.numbers import read_numbers
from noria_components.tables.schema import PLACEHOLDER, ColumnType, Problem, ReadOptions
from noria_components.tables.wording import note, quoted, warning
from noria_core.errors import Refusal

_SAMPLE_VALUES = 200


class Ambiguous(Refusal):
    """Cells read two ways, and nothing says which is meant."""


@dataclass(frozen=True)
class _Notation:
    read: Callable[[pd.Series, bool], dict[str, pd.Series]]
    option: str
    choices: str


_NOTATIONS = {
    ColumnType.NUMBER: _Notation(read_numbers, "--decimal", "--decimal point or --decimal comma"),
    ColumnType.DATETIME: _Notation(read_dates, "--date-order", "--date-order dmy or --date-order mdy"),
}


@dataclass(frozen=True)
class Readings:
    """The readings of a column's distinct texts that fit most of them, by convention."""

    best: dict[str, pd.Series]
    unread: NDArray[np.bool_]
    share: float

    @property
    def any(self) -> pd.Series:
        return next(iter(self.best.values()))


class Interpreter:
    """Reads the columns of one table, each of which may settle the convention of the others."""

    def __init__(self, table: TextTable, options: ReadOptions) -> None:
        self.table = table
        self.problems: list[Problem] = []
        self._given = {ColumnType.NUMBER: options.decimal, ColumnType.DATETIME: options.date_order}
        self._cache: dict[tuple[str, ColumnType], Readings] = {}

    def readings(self, column: TextColumn, kind: ColumnType) -> Readings:
        if (column.name, kind) not in self._cache:
            self._cache[column.name, kind] = _readings(column, kind)
        return self._cache[column.name, kind]

    def share(self, column: TextColumn, kind: ColumnType) -> float:
        """The share of filled cells that read as `kind`. A sample rules out most columns cheaply."""
        if len(column.values) > _SAMPLE_VALUES:
            sample = column.values.iloc[:: len(column.values) // _SAMPLE_VALUES]
            if all(each.notna().mean() < 0.5 for each in _NOTATIONS[kind].read(sample, False).values()):
                return 0.0
        return self.readings(column, kind).share

    def values(self, column: TextColumn, kind: ColumnType) -> pd.Series:
        """One value for each distinct text. Raises Ambiguous if the readings differ and nothing decides."""
        best, given = self.readings(column, kind).best, self._given[kind]
        first, *others = best.values()
        if given and given not in best:
            message = f"{quoted(column.name)} does not fit {_NOTATIONS[kind].option} {given}"
            self.problems.append(warning(f"{message}, and is read the other way.", column.name))
        if not others or first.equals(others[0]):
            return first
        if given:
            return best[given]
        place, text = self.table.first_of(column, ((first != others[0]) & first.notna()).to_numpy())
        message = f"{place}: {quoted(text)} in column {quoted(column.name)} can be read in two ways."
        usual = self.table.decimal if kind is ColumnType.NUMBER and "," not in text else None
        convention = self._shown_elsewhere(kind) or usual
        if convention is None:
            raise Ambiguous(f"{message} Say which with {_NOTATIONS[kind].choices}.")
        if convention != ".":
            fix = f"It follows the other columns; {_NOTATIONS[kind].option} overrules that."
            self.problems.append(note(f"{message} {fix}", column.name))
        return best[convention]

    def _shown_elsewhere(self, kind: ColumnType) -> str | None:
        fitting = (
            self.readings(column, kind).best for column in self.table.columns if self.share(column, kind) == 1
        )
        shown = {convention for best in fitting if len(best) == 1 for convention in best}
        return shown.pop() if len(shown) == 1 else None


def _readings(column: TextColumn, kind: ColumnType) -> Readings:
    placeholder = column.values.str.fullmatch(PLACEHOLDER).to_numpy(bool)
    found = _NOTATIONS[kind].read(column.values[~placeholder], column.native)
    most = max(values.count() for values in found.values())
    best = {
        key: values.reindex(column.values.index) for key, values in found.items() if values.count() == most
    }
    unread = next(iter(best.values())).isna().to_numpy() & ~placeholder
    filled = column.counts[~placeholder].sum()
    return Readings(best, unread, float(1 - column.counts[unread].sum() / filled) if filled else 0.0)
