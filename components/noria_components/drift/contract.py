"""Checks a window's inputs against those rules of the dataset's contract that a single row can break."""

from collections.abc import Collection, Mapping

import pandas as pd

from noria_components.drift.records import Violation
from noria_components.drift.signals import Cells
from noria_components.tables.schema import Column, ColumnType, Severity
from noria_components.tables.table import Table
from noria_components.validation import suite
from noria_components.validation.checking import validate
from noria_components.validation.parsing import parse_contract

_ON_ROWS = ("expect_column_value", "expect_column_pair_", "expect_multicolumn_")
# The same row may well be sent twice, and calls come in any order.
_ON_NEIGHBOURS = ("_unique", "_increasing", "_decreasing")
_DTYPES = {ColumnType.NUMBER: "float64", ColumnType.DATETIME: "datetime64[us]"}


def violations(
    contract: str, cells: Cells, types: Mapping[str, ColumnType], moving: Collection[str]
) -> tuple[Violation, ...]:
    """An input that is `moving` is bound to leave the values that were inferred for it."""
    rules = tuple(
        rule
        for rule in parse_contract(contract).expectations
        if rule.type.startswith(_ON_ROWS) and not rule.type.endswith(_ON_NEIGHBOURS)
        if all(name in cells for name in rule.columns)
        if not (rule.inferred and rule.type in (suite.BETWEEN, suite.IN_SET) and rule.columns[0] in moving)
    )
    if not rules:
        return ()
    frame = pd.DataFrame({name: _series(cells[name], types[name]) for name in cells})
    table = Table(frame, tuple(Column(name=name, type=types[name]) for name in cells))
    columns = {", ".join(rule.columns): tuple(rule.columns) for rule in rules}
    return tuple(
        Violation(
            columns=columns[finding.column or ""],
            rule=finding.rule,
            rows=finding.unexpected_count,
            critical=finding.severity is Severity.ERROR,
        )
        for finding in validate(table, suite.Contract(expectations=rules).to_text()).findings
        if finding.unexpected_count
    )


def _series(cells: list[object], kind: ColumnType) -> pd.Series:
    # JSON can carry half of a surrogate pair, and Arrow cannot.
    whole = [cell.encode(errors="replace").decode() if isinstance(cell, str) else cell for cell in cells]
    return pd.Series(whole, dtype=_DTYPES.get(kind, "str"))
