"""From a file, or a folder of part files, to a typed table."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from noria_components.tables.cells import TextColumn, TextTable, read_text
from noria_components.tables.inference import infer_type
from noria_components.tables.notation import Ambiguous, Interpreter
from noria_components.tables.schema import Column, ColumnType, Goal, ReadOptions
from noria_components.tables.sources import find_sources
from noria_components.tables.table import Table
from noria_components.tables.target import merge_spellings, target_type
from noria_components.tables.wording import (
    counted,
    flag,
    printable,
    quoted,
    require_columns,
    require_target,
    warning,
)
from noria_core.errors import Refusal

_NO_OPTIONS = ReadOptions()
_NO_GOAL = Goal()
_NOUNS = {ColumnType.NUMBER: "number", ColumnType.DATETIME: "date"}


def read_table(
    path: Path, options: ReadOptions = _NO_OPTIONS, goal: Goal = _NO_GOAL, known: Sequence[Column] = ()
) -> Table:
    """Read and type a table. `known` holds the columns of an earlier version, or a model's inputs.

    A known column keeps its type. If its cells no longer fit, it comes back as text with a warning, and
    the caller decides what follows.
    """
    text = _read_text(Path(path), options)
    names = [column.name for column in text.columns]
    require_target(text.name, names, goal)
    known_types = {column.name: column.type for column in known}
    dropped = [name for name in goal.drop if name not in known_types]
    require_columns(text.name, names, dropped, "Correct the name given to --drop.")
    if not known:
        require_columns(text.name, names, options.types, "Correct the name given to --type.")
    typist = _Typist(text, options, goal, known_types)
    typed = {column.name: typist.convert(column) for column in text.columns}
    frame = pd.DataFrame({name: values for name, (_, values) in typed.items()}, copy=False)
    columns = tuple(
        Column(name=name, type=kind, missing=int(values.isna().sum()))
        for name, (kind, values) in typed.items()
    )
    return Table(frame, columns, (*text.problems, *typist.problems), text.name)


def _read_text(path: Path, options: ReadOptions) -> TextTable:
    name = printable(path.absolute().name)
    try:
        return read_text(name, find_sources(path, name), options)
    except OSError as cause:
        raise Refusal(f"{name} cannot be read: {cause.strerror or cause}.") from cause


class _Typist:
    """Gives each column its type: the one from --type, else the known one, else what its cells suggest."""

    def __init__(self, table: TextTable, options: ReadOptions, goal: Goal, known: dict[str, ColumnType]):
        self.table, self.given, self.goal, self.known = table, options.types, goal, known
        self.interpreter = Interpreter(table, options)
        self.problems = self.interpreter.problems

    def convert(self, column: TextColumn) -> tuple[ColumnType, pd.Series]:
        kind = self._type_of(column)
        if kind in _NOUNS and (values := self._parse(column, kind)) is not None:
            return kind, column.spread(values)
        if kind in _NOUNS:
            return ColumnType.CATEGORY, column.spread(column.values)
        if column.name != self.goal.target:
            return kind, column.spread(column.values)
        classes, problems = merge_spellings(column)
        self.problems += problems
        return kind, column.spread(classes)

    def _type_of(self, column: TextColumn) -> ColumnType:
        named = self.given.get(column.name, self.known.get(column.name))
        if column.name == self.goal.target:
            return target_type(column, self.goal.kind, named, self.interpreter)
        return named or infer_type(column, self.interpreter)

    def _parse(self, column: TextColumn, kind: ColumnType) -> pd.Series | None:
        """The values, or None for a column that does not fit and may stay text."""
        name = column.name
        needed = name in self.given or name == self.goal.target or name in self.known or not self.known
        needed = needed and name not in self.goal.drop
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

    def _misfit(self, column: TextColumn, kind: ColumnType) -> str:
        unread = self.interpreter.readings(column, kind).unread
        place, text = self.table.first_of(column, unread)
        cells = counted(int(column.counts[unread].sum()), "such cell")
        retype = flag("--type", f"{column.name}=category")
        if column.name == self.goal.target:
            retype = "--kind table-classification"
        return (
            f"{place}: {quoted(text)} in column {quoted(column.name)} is not a {_NOUNS[kind]} ({cells}). "
            f"Correct it, read it as missing with {flag('--na', text[:60])}, or pass {retype}."
        )
