"""A contract as records, in the shape of Great Expectations' own suite format, and as text."""

import json
from typing import Any, Literal

from pydantic import Field

from noria_components.tables.schema import ColumnType
from noria_core.records import Record

EXISTS = "expect_column_to_exist"
OF_TYPE = "expect_column_values_to_be_of_type"
NOT_NULL = "expect_column_values_to_not_be_null"
FILLED_SHARE = "expect_column_proportion_of_non_null_values_to_be_between"
BETWEEN = "expect_column_values_to_be_between"
IN_SET = "expect_column_values_to_be_in_set"
COLUMN_SET = "expect_table_columns_to_match_set"
ROW_COUNT = "expect_table_row_count_to_be_between"

INFERRED = {"inferred": True}
# A table holds no other types: whole numbers are float64 too.
TYPE_NAMES = {
    "float": ColumnType.NUMBER,
    "float64": ColumnType.NUMBER,
    "datetime64": ColumnType.DATETIME,
    "str": ColumnType.TEXT,
}

Level = Literal["critical", "warning", "info"]


class Rule(Record):
    """One expectation. Its arguments differ from type to type, and Great Expectations checks them."""

    type: str
    kwargs: dict[str, Any]
    severity: Level = "critical"
    description: str | None = None
    notes: str | list[str] | None = None
    meta: dict[str, Any] | None = None
    id: str | None = None

    @property
    def inferred(self) -> bool:
        return bool(self.meta and self.meta.get("inferred"))

    @property
    def columns(self) -> list[str]:
        """The columns whose cells the rule reads, or that it says exist."""
        if self.type.startswith("expect_table_"):
            return []
        single = [self.kwargs[key] for key in ("column", "column_A", "column_B") if key in self.kwargs]
        return single or list(self.kwargs.get("column_list", ()))

    def having(self, **kwargs: Any) -> "Rule":
        return self.model_copy(update={"kwargs": self.kwargs | kwargs})


class Contract(Record):
    name: str = Field("contract", min_length=1)
    notes: str | list[str] | None = None
    meta: dict[str, Any] | None = None
    id: str | None = None
    expectations: tuple[Rule, ...]

    def to_text(self) -> str:
        """One line for each field of a rule: short enough to edit, and a change shows well in a diff."""
        head = self.model_dump(exclude={"expectations"}, exclude_none=True)
        rules = ",\n".join(
            "{\n" + _fields(rule.model_dump(exclude_none=True)) + "\n}" for rule in self.expectations
        )
        return f'{{\n{_fields(head)},\n  "expectations": [\n{_indent(rules, 4)}\n  ]\n}}\n'


def _fields(fields: dict[str, Any]) -> str:
    return ",\n".join(f'  "{key}": {json.dumps(value, ensure_ascii=False)}' for key, value in fields.items())


def _indent(text: str, spaces: int) -> str:
    # Not textwrap.indent, which also splits at the Unicode line breaks that a name may hold.
    return "\n".join(" " * spaces + line for line in text.split("\n"))
