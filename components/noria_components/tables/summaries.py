"""What a preview and a comparison show of tables. This module imports no pandas."""

from collections.abc import Collection, Sequence
from typing import Self

from pydantic import Field

from noria_components.tables.masking import MASK, redact
from noria_components.tables.schema import ColumnType, Problem
from noria_core.records import Record

Row = tuple[str | None, ...]


class Bar(Record):
    label: str
    count: int


class ColumnSummary(Record):
    name: str
    type: ColumnType
    missing: int
    distinct: int
    sensitive: bool = False
    lowest: str | None = None
    highest: str | None = None
    mean: float | None = None
    median: float | None = None
    bars: tuple[Bar, ...] = Field((), description="A histogram of numbers, or else the commonest values.")

    def masked(self, sensitive: Collection[str]) -> Self:
        if self.name not in sensitive:
            return self
        return type(self)(**self.model_dump(include={"name", "type", "missing", "distinct"}), sensitive=True)


class Preview(Record):
    rows: int
    columns: tuple[ColumnSummary, ...]
    head: tuple[Row, ...] = Field(description="The first rows, as text.")
    problems: tuple[Problem, ...] = Field((), description="What was noted when it was read.")

    def masked(self, sensitive: Collection[str]) -> Self:
        head = _masked(self.head, [column.name for column in self.columns], sensitive)
        columns = tuple(column.masked(sensitive) for column in self.columns)
        problems = tuple(
            one.model_copy(update={"message": redact(one.message, sensitive)}) for one in self.problems
        )
        return self.model_copy(update={"columns": columns, "head": head, "problems": problems})


class ColumnChange(Record):
    name: str
    before: ColumnSummary | None
    after: ColumnSummary | None


class Difference(Record):
    """Rows are matched on the columns that both versions have, the target aside."""

    added: int
    removed: int
    relabelled: int
    unchanged: int
    shown: tuple[str, ...] = Field(description="The columns of the sample rows.")
    added_rows: tuple[Row, ...]
    removed_rows: tuple[Row, ...]
    columns: tuple[ColumnChange, ...] = Field(description="Those that are new, gone or different.")

    def masked(self, sensitive: Collection[str]) -> Self:
        columns = tuple(
            ColumnChange(
                name=change.name,
                before=change.before and change.before.masked(sensitive),
                after=change.after and change.after.masked(sensitive),
            )
            for change in self.columns
        )
        rows = {
            name: _masked(getattr(self, name), self.shown, sensitive)
            for name in ("added_rows", "removed_rows")
        }
        return self.model_copy(update={"columns": columns, **rows})


def _masked(rows: Sequence[Row], names: Sequence[str], sensitive: Collection[str]) -> tuple[Row, ...]:
    return tuple(
        tuple(MASK if name in sensitive else cell for name, cell in zip(names, row, strict=True))
        for row in rows
    )
