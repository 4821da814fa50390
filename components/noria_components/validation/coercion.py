"""Brings cells and rules to the same types, so that one stray cell or a pair of quotes decides nothing."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_dtype, is_float_dtype, is_string_dtype

from noria_components.tables.cells import TextColumn, TextTable
from noria_components.tables.notation import Interpreter
from noria_components.tables.schema import ColumnType, ReadOptions
from noria_components.tables.wording import spell
from noria_components.validation.suite import BETWEEN, OF_TYPE, TYPE_NAMES, Rule

_BOUNDS_ARE_CELLS = (BETWEEN, "expect_column_min_to_be_between", "expect_column_max_to_be_between")


@dataclass(frozen=True)
class Cells:
    """A table's cells in the types of its contract.

    A cell that does not fit is missing in `typed`, and is still text in `mixed`, which the type rules read.
    """

    typed: pd.DataFrame
    mixed: pd.DataFrame


def coerce_cells(frame: pd.DataFrame, rules: Iterable[Rule]) -> Cells:
    typed, mixed = frame.copy(deep=False), frame.copy(deep=False)
    for name, kind in declared_types(rules).items():
        if name not in frame or kind is ColumnType.TEXT:
            continue
        if is_string_dtype(frame[name].dtype):
            typed[name], mixed[name] = _read(frame[name], kind)
        elif is_float_dtype(frame[name]) != (kind is ColumnType.NUMBER):
            typed[name], mixed[name] = _read(frame[name].map(spell, na_action="ignore").astype("str"), kind)
    # Great Expectations compares dates in any other unit one by one.
    for name in typed.select_dtypes("datetime").columns:
        if typed[name].dropna().between(pd.Timestamp.min, pd.Timestamp.max).all():
            typed[name] = typed[name].dt.as_unit("ns")
    return Cells(typed, mixed)


def declared_types(rules: Iterable[Rule]) -> dict[str, ColumnType]:
    return {rule.kwargs["column"]: TYPE_NAMES[rule.kwargs["type_"]] for rule in rules if rule.type == OF_TYPE}


def coerce_rule(rule: Rule, cells: pd.Series) -> Rule:
    """The rule with its values in the column's type: 1 matches the category "1", and text becomes a date."""
    if "value_set" in rule.kwargs:
        return rule.having(value_set=[_like(cells, value) for value in rule.kwargs["value_set"]])
    if rule.type in _BOUNDS_ARE_CELLS and is_datetime64_dtype(cells):
        ends = {key: rule.kwargs[key] for key in ("min_value", "max_value") if rule.kwargs.get(key)}
        return rule.having(**{key: _like(cells, end) for key, end in ends.items()})
    return rule


def _like(cells: pd.Series, value: Any) -> Any:
    if is_string_dtype(cells.dtype):
        return str(value).lower() if isinstance(value, bool) else spell(value)
    try:
        return float(value) if is_float_dtype(cells) else _naive(pd.Timestamp(str(value)))
    except (TypeError, ValueError):
        return value


def _naive(moment: pd.Timestamp) -> Any:
    return (moment.tz_convert(None) if moment.tz else moment).to_pydatetime(warn=False)


def _read(texts: pd.Series, kind: ColumnType) -> tuple[pd.Series, pd.Series]:
    """Uses the table reader's own notations, so that both agree on which cells are at fault."""
    codes, distinct = pd.factorize(texts)
    column = TextColumn(str(texts.name), pd.Series(distinct, dtype="str"), codes.astype(np.int32))
    readings = Interpreter(TextTable("", [column], [], None, ()), ReadOptions()).readings(column, kind)
    typed = column.spread(readings.any).set_axis(texts.index)
    mixed = np.fromiter(typed.to_numpy(), dtype=object, count=len(typed))
    unread = np.append(readings.unread, False)[codes]
    mixed[unread] = texts.to_numpy()[unread]
    return typed, pd.Series(mixed, index=texts.index, dtype=object)
