"""What a feed declares, and what came of it. This module imports no DuckDB, so the portal can use it."""

from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, StringConstraints, ValidationError, field_validator, model_validator

from noria_components.tables.limits import MAX_COLUMNS
from noria_components.tables.schema import ColumnType
from noria_core.records import Input, Name, Record

MEMORY_MB = 2000

ColumnName = Annotated[str, StringConstraints(min_length=1, max_length=300)]
Columns = Annotated[tuple[ColumnName, ...], Field(max_length=MAX_COLUMNS)]
Sql = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=5000)]


class Join(Input):
    source: Name
    by: Columns = Field(min_length=1)
    to: Columns = Field((), description="The other source's names for them, if they differ.")
    keep: Literal["all", "first", "last"] = Field("all", description="Of several matches, by arrival.")
    unmatched: Literal["drop", "keep"] = "drop"
    prefix: str = Field("", max_length=100, description="For the names of the columns that it adds.")

    @model_validator(mode="after")
    def _paired(self) -> Self:
        if self.to and len(self.to) != len(self.by):
            raise ValueError('"to" needs as many columns as "by"')
        return self


class Deduplicate(Input):
    by: Columns = Field((), description="By default, all columns.")
    keep: Literal["first", "last"] = "first"
    order: ColumnName | None = Field(None, description="By default, the order of arrival.")


class Fill(Input):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    columns: Columns = Field(min_length=1)
    using: Literal["mean", "median", "mode", "previous"] | None = None
    value: str | None = Field(None, max_length=1000)
    by: Columns = Field((), description="The previous value comes from a row that agrees here.")
    order: ColumnName | None = Field(None, description="By default, the order of arrival.")

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if (self.using is None) == (self.value is None):
            raise ValueError('give either "using" or "value"')
        if (self.by or self.order) and self.using != "previous":
            raise ValueError('"by" and "order" go with "using: previous"')
        return self


class Normalise(Input):
    columns: Columns = Field(min_length=1)
    using: Literal["z-score", "min-max", "lower-case"] = "z-score"


class Step(Input):
    """Exactly one of these."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    join: Join | None = None
    deduplicate: Deduplicate | None = None
    fill: Fill | None = None
    normalise: Normalise | None = None
    derive: dict[ColumnName, Sql] | None = Field(None, min_length=1, max_length=100)
    filter: Sql | None = None
    drop: Columns | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(value is not None for _, value in self) != 1:
            raise ValueError(f"a step is exactly one of {', '.join(type(self).model_fields)}")
        return self

    @property
    def kind(self) -> str:
        return next(name for name, value in self if value is not None)


class Plan(Input):
    source: Name = Field(description="Its records are the rows that the steps start from.")
    types: dict[ColumnName, ColumnType] = Field({}, description="To the steps, any other column is text.")
    na: tuple[str, ...] = Field((), max_length=100, description="More cells that mean a missing value.")
    steps: tuple[Step, ...] = Field((), max_length=100)

    @field_validator("steps", mode="before")
    @classmethod
    def _counted_from_one(cls, steps: Any) -> Any:
        for number, step in enumerate(steps if isinstance(steps, list) else (), 1):
            try:
                Step.model_validate(step)
            except ValidationError as error:
                fault = error.errors()[0]
                place = ", ".join(map(str, (f"step {number}", *fault["loc"])))
                raise ValueError(f"{place}: {fault['msg'].removeprefix('Value error, ')}") from None
        return steps

    @property
    def sources(self) -> list[str]:
        return list(dict.fromkeys([self.source, *(step.join.source for step in self.steps if step.join)]))


class Statistic(Record):
    """Worked out once. If it moved as rows arrive, old rows would get new ids and could change split."""

    column: str
    using: str
    values: tuple[str, ...]


class Count(Record):
    step: str
    rows: int


class Prepared(Record):
    counts: tuple[Count, ...] = Field(description="Rows of the source, and after each step that was reached.")
    columns: tuple[str, ...]
    digest: str = Field(description="Of the rows, in any order.")
    statistics: dict[str, Statistic] = Field(description="By the column, and how its cells came about.")

    @property
    def rows(self) -> int:
        return self.counts[-1].rows
