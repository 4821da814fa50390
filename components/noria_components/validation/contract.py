"""Infers a contract from a table, and widens it to accept a later one."""

from collections.abc import Collection, Iterator
from typing import Any

import pandas as pd
from pandas.api.types import is_string_dtype

from noria_components.tables.schema import (
    ANOMALY_DETECTION,
    FORECASTING,
    RECOMMENDATION,
    Column,
    ColumnType,
    Goal,
)
from noria_components.tables.table import Table
from noria_components.tables.wording import spell
from noria_components.validation import suite
from noria_components.validation.coercion import coerce_cells, coerce_rule, declared_types
from noria_components.validation.parsing import parse_contract
from noria_components.validation.suite import Contract, Level, Rule

__all__ = ["accept_warnings", "infer_contract", "known_columns", "parse_contract", "without_values"]

# A column with more values than this is an open list, such as towns, where a new one is no news.
MAX_CATEGORIES = 100
FILLED_SHARE = 0.5

_TYPE_NAMES = {ColumnType.NUMBER: "float64", ColumnType.DATETIME: "datetime64"}
_NOTES = [
    "A broken rule stops the run if its severity is critical, and is only reported if it is warning.",
    "Accepting warnings widens the warning rules that are marked inferred, and leaves all others alone.",
]


def infer_contract(table: Table, goal: Goal) -> str:
    """The same table and goal always give the same text."""
    rules = [
        _rule(suite.ROW_COUNT, "critical", min_value=1),
        _rule(suite.COLUMN_SET, "warning", column_set=[column.name for column in table.columns]),
    ]
    for column in table.columns:
        if column.name not in goal.drop:
            rules += _column_rules(column, table.frame[column.name], goal)
    return Contract(notes=_NOTES, expectations=tuple(rules)).to_text()


def accept_warnings(contract: str, table: Table) -> str:
    """Widen the inferred warning rules to cover `table`. With nothing to widen, the text stays as typed."""
    parsed = parse_contract(contract)
    frame = coerce_cells(table.frame, parsed.expectations).typed
    widened = (
        _widen(rule, frame) if rule.inferred and rule.severity != "critical" else rule
        for rule in parsed.expectations
    )
    rules = tuple(rule for rule in widened if rule)
    if rules == parsed.expectations:
        return contract
    return parsed.model_copy(update={"expectations": rules}).to_text()


def without_values(contract: str, sensitive: Collection[str]) -> str:
    """Drop the inferred rules that quote the cells of these columns. Otherwise the text stays as typed."""
    parsed = parse_contract(contract)
    rules = tuple(
        rule
        for rule in parsed.expectations
        if not (rule.inferred and rule.type in (suite.IN_SET, suite.BETWEEN) and rule.columns[0] in sensitive)
    )
    return (
        contract
        if rules == parsed.expectations
        else parsed.model_copy(update={"expectations": rules}).to_text()
    )


def known_columns(contract: str) -> tuple[Column, ...]:
    """The types that a contract implies, for `read_table` to keep when no earlier version is at hand."""
    rules = parse_contract(contract).expectations
    categories = {
        rule.kwargs["column"]: ColumnType.CATEGORY
        for rule in rules
        if rule.type == suite.IN_SET and all(isinstance(value, str) for value in rule.kwargs["value_set"])
    }
    declared = {name: kind for name, kind in declared_types(rules).items() if kind is not ColumnType.TEXT}
    return tuple(Column(name=name, type=kind) for name, kind in (categories | declared).items())


def _rule(expectation: str, severity: Level, **kwargs: Any) -> Rule:
    return Rule(type=expectation, kwargs=kwargs, severity=severity, meta=suite.INFERRED)


def _column_rules(column: Column, cells: pd.Series, goal: Goal) -> Iterator[Rule]:
    name, filled, is_target = column.name, cells.dropna(), column.name == goal.target
    yield _rule(suite.EXISTS, "critical", column=name)
    if filled.empty:
        return
    if not is_target and len(filled) == len(cells):
        yield _rule(suite.NOT_NULL, "critical", column=name, mostly=FILLED_SHARE)
    elif not is_target:
        # Every other rule skips empty cells, so none would notice a column that is no longer exported.
        yield _rule(suite.FILLED_SHARE, "warning", column=name, min_value=0, strict_min=True)
    if column.type in _TYPE_NAMES:
        yield _rule(suite.OF_TYPE, "critical", column=name, type_=_TYPE_NAMES[column.type])
    if _is_open(column, goal):
        return
    if column.type in _TYPE_NAMES:
        bounds = {"min_value": _as_json(filled.min())}
        if name != goal.time:
            bounds["max_value"] = _as_json(filled.max())
        yield _rule(suite.BETWEEN, "warning", column=name, **bounds)
    elif column.type is ColumnType.CATEGORY and (is_target or filled.nunique() <= MAX_CATEGORIES):
        yield _rule(suite.IN_SET, "warning", column=name, value_set=sorted(filled.unique()))


def _is_open(column: Column, goal: Goal) -> bool:
    """Whether new values are to be expected: groups and users come, series grow, and anomalies stand out."""
    if column.name in (goal.group, goal.series) or goal.kind == RECOMMENDATION:
        return True
    if goal.kind == FORECASTING:
        return column.name == goal.target
    return goal.kind == ANOMALY_DETECTION and column.type is ColumnType.NUMBER


def _as_json(cell: Any) -> float | str:
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() and abs(cell) < 2**53 else float(cell)
    return spell(cell)


def _widen(rule: Rule, frame: pd.DataFrame) -> Rule | None:
    """The wider rule, or None where only dropping it covers the table."""
    if rule.type == suite.COLUMN_SET:
        return rule.having(column_set=list(dict.fromkeys([*rule.kwargs["column_set"], *frame.columns])))
    if rule.kwargs.get("column") not in frame:
        return rule
    filled = frame[rule.kwargs["column"]].dropna()
    if filled.empty:
        return None if rule.type == suite.FILLED_SHARE and len(frame) else rule
    comparable = coerce_rule(rule, filled).kwargs
    if rule.type == suite.IN_SET:
        new = sorted(filled[~filled.isin(comparable["value_set"])].unique())
        return rule.having(value_set=[*rule.kwargs["value_set"], *map(_as_json, new)])
    if rule.type == suite.BETWEEN and not is_string_dtype(filled.dtype):
        return rule.having(**_wider_bounds(comparable, filled.min(), filled.max()))
    return rule


def _wider_bounds(bounds: dict[str, Any], lowest: Any, highest: Any) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    for end, cell in (("min", lowest), ("max", highest)):
        bound, strict = bounds.get(f"{end}_value"), bounds.get(f"strict_{end}")
        try:
            beyond = bound is not None and (cell < bound if end == "min" else cell > bound)
        except TypeError:
            # A date as the bound of a number, or the reverse: validation names that rule.
            continue
        if beyond or (strict and cell == bound):
            changes |= {f"{end}_value": _as_json(cell)} | ({f"strict_{end}": False} if strict else {})
    return changes
