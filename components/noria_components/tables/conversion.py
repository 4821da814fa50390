"""From a column of text to a column of its type."""

import pandas as pd

from noria_components.kinds.own import own_kind
from noria_components.tables.cells import TextColumn, TextTable
from noria_components.tables.dates import has_zone, read_counted_dates, read_periods
from noria_components.tables.inference import infer_type, may_be_dates, nearly, reads_as
from noria_components.tables.notation import Ambiguous, Interpreter
from noria_components.tables.schema import ColumnType, Goal, ReadOptions
from noria_components.tables.target import merge_spellings, target_type
from noria_components.tables.wording import (
    counted,
    flag,
    note,
    quoted,
    warning,
)
from noria_core.errors import Refusal

_NOUNS = {ColumnType.NUMBER: "number", ColumnType.DATETIME: "date"}


class Converter:
    """Gives each column its type: the one from --type, else the known one, else what its cells suggest."""

    def __init__(self, table: TextTable, options: ReadOptions, goal: Goal, known: dict[str, ColumnType]):
        self.table, self.given, self.goal, self.known = table, options.types, goal, known
        self.interpreter = Interpreter(table, options)
        self.problems = self.interpreter.problems
        self.in_utc: set[str] = set()

    def convert(self, column: TextColumn) -> tuple[ColumnType, pd.Series]:
        kind = self._type_of(column)
        if kind is ColumnType.NUMBER and column.name in self.known and _is_boolean(column):
            return kind, column.spread(column.values.str.lower().eq("true").astype(float))
        if kind in _NOUNS:
            values = self._parse(column, kind)
            if values is not None:
                if kind is ColumnType.DATETIME:
                    self._note_zones(column, has_zone(column.values[values.notna()]))
                return kind, column.spread(values)
            return ColumnType.CATEGORY, column.spread(column.values)
        if column.name == self.goal.target:
            classes, problems = merge_spellings(column)
            self.problems += problems
            return kind, column.spread(classes)
        if _is_boolean(column):
            return kind, column.spread(column.values.str.lower())
        return kind, column.spread(column.values)

    def _type_of(self, column: TextColumn) -> ColumnType:
        named = self.given.get(column.name, self.known.get(column.name))
        if column.name == self.goal.target:
            return target_type(column, self.goal.kind, named, self.interpreter)
        if named is not None:
            return named
        if column.name == self.goal.time and own_kind(self.goal.kind) and _plain_times(column) is not None:
            return ColumnType.DATETIME
        kind = infer_type(column, self.interpreter)
        is_time = kind is ColumnType.ID and column.name == self.goal.time
        if is_time and reads_as(column, ColumnType.NUMBER, self.interpreter):
            return ColumnType.NUMBER
        if kind is ColumnType.CATEGORY and (near := nearly(column, self.interpreter)):
            message = f"{quoted(column.name)} is read as a category. {self._misfit(column, near)}"
            self.problems.append(warning(message, column.name))
        elif kind is ColumnType.NUMBER and may_be_dates(column):
            fix = flag("--type", f"{column.name}=datetime")
            message = f"{quoted(column.name)} is read as numbers. If they stand for dates, pass {fix}."
            self.problems.append(note(message, column.name))
        return kind

    def _parse(self, column: TextColumn, kind: ColumnType) -> pd.Series | None:
        """The values, or None for a column that does not fit and may stay text."""
        name = column.name
        needed = name in self.given or name == self.goal.target or name in self.known or not self.known
        needed = needed and name not in self.goal.drop
        if kind is ColumnType.DATETIME and (dates := _plain_times(column)) is not None:
            return dates
        if self.interpreter.readings(column, kind).unread.any():
            message = self._misfit(column, kind)
            if name in self.given or (needed and name not in self.known):
                raise Refusal(message)
        else:
            try:
                return self.interpreter.values(column, kind)
            except Ambiguous as ambiguity:
                if needed:
                    raise
                message = str(ambiguity)
        self.problems.append(warning(message, name))
        return None

    def _note_zones(self, column: TextColumn, zoned: pd.Series) -> None:
        if zoned.any():
            self.in_utc.add(column.name)
            if not zoned.all():
                message = f"Only some times in {quoted(column.name)} have an offset."
                self.problems.append(warning(f"{message} The others are taken to be in UTC.", column.name))

    def _misfit(self, column: TextColumn, kind: ColumnType) -> str:
        unread = self.interpreter.readings(column, kind).unread
        place, text = self.table.first_of(column, unread)
        cells = counted(int(column.counts[unread].sum()), "such cell")
        if self.table.borrowed:
            cells = "at least 1 such cell"
        retype = flag("--type", f"{column.name}=category")
        if column.name == self.goal.target:
            retype = "--kind table-classification"
        return (
            f"{place}: {quoted(text)} in column {quoted(column.name)} is not a {_NOUNS[kind]} ({cells}). "
            f"Correct it, read it as missing with {flag('--na', text[:60])}, or pass {retype}."
        )


def _is_boolean(column: TextColumn) -> bool:
    """Each program spells booleans in its own case."""
    return 0 < len(column.values) <= 6 and bool(column.values.str.lower().isin(["true", "false"]).all())


def _plain_times(column: TextColumn) -> pd.Series | None:
    """Periods, and counts of days or seconds, are times only in a column that is said to hold times."""
    periods = read_periods(column.values)
    return read_counted_dates(column.values) if periods is None else periods
