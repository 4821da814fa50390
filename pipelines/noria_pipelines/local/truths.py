"""A table of true answers, as the records that the prediction log takes."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from noria_components.labels.answers import folded
from noria_components.tables.cells import TextColumn, TextTable
from noria_components.tables.notation import Interpreter
from noria_components.tables.reading import read_cells
from noria_components.tables.schema import FORECASTING, REGRESSION, ColumnType, ReadOptions
from noria_components.tables.wording import flag, quoted, require_columns
from noria_core.errors import Refusal

_SPELLINGS = {"requestid": "request_id", "request-id": "request_id"}
_FIX = "Truths need the columns request_id and truth, and row for calls of several rows."


def read_truths(file: Path, options: ReadOptions, kind: str) -> Iterator[dict[str, Any]]:
    """A value is read as in any table. Other truths stay text, so the class 007 stays 007. A gap is None."""
    table = read_cells(file, options)
    named = {_SPELLINGS.get(folded(one.name), folded(one.name)): one for one in table.columns}
    named |= {one.name: one for one in table.columns}
    missing = [name for name in ("request_id", "truth") if name not in named]
    require_columns(table.name, [one.name for one in table.columns], missing, _FIX)
    if (lost := (named["truth"].codes >= 0) & (named["request_id"].codes < 0)).any():
        place = table.place_of(int(lost.argmax()))
        raise Refusal(f"{place} has a truth but no request_id. Fill it in, or remove the row.")
    numbers = ("row", "truth") if kind in (REGRESSION, FORECASTING) else ("row",)
    columns = {name: named[name] for name in ("request_id", "row", "truth") if name in named}
    cells = [
        [*(_numbers(table, one, options) if name in numbers else one.values.tolist()), None]
        for name, one in columns.items()
    ]
    for codes in zip(*(one.codes.tolist() for one in columns.values()), strict=True):
        yield {name: own[code] for name, own, code in zip(columns, cells, codes, strict=True)}


def _numbers(table: TextTable, column: TextColumn, options: ReadOptions) -> list[float]:
    interpreter = Interpreter(table, options)
    if (unread := interpreter.readings(column, ColumnType.NUMBER).unread).any():
        place, text = table.first_of(column, unread)
        raise Refusal(
            f"{place}: {quoted(text)} in column {quoted(column.name)} is not a number. "
            f"Correct it, or read it as missing with {flag('--na', text[:60])}."
        )
    return interpreter.values(column, ColumnType.NUMBER).tolist()
