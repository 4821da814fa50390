"""What the gate asks of a model, and what it finds. This module imports no NumPy."""

from typing import Annotated, Any

from pydantic import Field, StringConstraints, model_validator

from noria_core.records import Input, Record

SIGNIFICANCE = 0.04
# Fewer blocks all fall the same way by chance more often than that.
FEWEST_BLOCKS = 5

_Text = Annotated[str, StringConstraints(min_length=1, max_length=200)]


class Paired(Record):
    """Two models on the same rows."""

    metric: str
    ours: float
    theirs: float
    gain: float = Field(description="By how much ours is better, in the metric's unit.")
    error: float | None = Field(description="The gain's standard error. Null if the rows cannot give one.")
    p_better: float = Field(description="How often an equal model would gain as much.")
    p_worse: float = Field(description="How often an equal model would lose as much.")
    rows: int
    blocks: int


class Floor(Input):
    """Also given as text: COLUMN=VALUE:LIMIT, or COLUMN:LIMIT."""

    column: _Text = Field(description="The target for classes, or any other column for segments.")
    value: _Text | None = Field(None, description="By default, each value that has enough rows.")
    limit: float = Field(
        allow_inf_nan=False, description="The least accuracy, or else the metric's worst value."
    )

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        if not isinstance(given, str):
            return given
        rows, colon, limit = given.rpartition(":")
        if not colon:
            raise ValueError("a floor is a column, perhaps a value, and a limit, such as region=north:0.8")
        column, _, value = rows.partition("=")
        return {"column": column.strip(), "value": value.strip() or None, "limit": limit.strip()}


class FloorCheck(Record):
    column: str
    value: str | None
    limit: float
    metric: str
    rows: int
    found: float | None = Field(description="Null if there are no rows to find it on.")
    holds: bool
