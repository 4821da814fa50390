"""The parts that answers are made of. One page draws them all, by their types, whatever a field is called.

A part may be subclassed for more fields. Places are pixels of the upright image, and times are seconds.
"""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

__all__ = [
    "Answer",
    "Box",
    "Cell",
    "Check",
    "Classified",
    "Item",
    "KeyPoints",
    "Polygon",
    "Probabilities",
    "Segment",
    "Span",
    "Speech",
    "Table",
    "Triple",
    "Value",
]

PART = "x-part"

Corners = tuple[float, float, float, float]
Probabilities = Annotated[dict[str, float], Field(json_schema_extra={PART: "probabilities"})]
Speech = Annotated[str, Field(json_schema_extra={PART: "audio", "contentEncoding": "base64"})]
"""A WAV file in base64."""


class Answer(BaseModel):
    """Its first field is the prediction in tables and logs. Fields that are None are left out."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


def _drawn_as(part: str) -> ConfigDict:
    extra: dict[str, Any] = {PART: part}
    return ConfigDict(json_schema_extra=extra)


class Classified(Answer):
    label: str
    probabilities: Probabilities


class Box(Answer):
    model_config = _drawn_as("box")

    label: str
    score: float
    xyxy: Corners
    text: str | None = None
    page: int | None = Field(None, description="From 1.")


class Polygon(Answer):
    model_config = _drawn_as("polygon")

    points: list[tuple[float, float]]
    label: str | None = None
    text: str | None = None
    score: float | None = None
    page: int | None = Field(None, description="From 1.")


class KeyPoints(Answer):
    """Of one face, hand or body."""

    model_config = _drawn_as("key-points")

    points: list[tuple[float, float]]
    names: list[str] | None = None
    scores: list[float] | None = None
    links: list[tuple[int, int]] | None = Field(None, description="Places of the points to join.")
    label: str | None = None
    time: float | None = None


class Span(Answer):
    """`text` is `row.text[start:end]`, counted in code points."""

    model_config = _drawn_as("span")

    start: int
    end: int
    text: str
    label: str | None = None
    score: float | None = None


class Cell(Answer):
    row: int = Field(description="From 0.")
    column: int
    text: str
    rows: int = Field(1, description="How many it spans.")
    columns: int = 1
    xyxy: Corners | None = None


class Table(Answer):
    model_config = _drawn_as("table")

    cells: list[Cell]
    page: int | None = Field(None, description="From 1.")


class Segment(Answer):
    model_config = _drawn_as("segment")

    start: float
    end: float
    text: str | None = None
    label: str | None = None
    score: float | None = None


class Item(Answer):
    """One of a ranked list, the best first."""

    model_config = _drawn_as("item")

    text: str
    score: float
    id: str | None = None


class Value(Answer):
    """A field that was asked for. It has no text if it was not found."""

    model_config = _drawn_as("value")

    name: str
    text: str | None = None
    score: float | None = None
    xyxy: Corners | None = None
    page: int | None = Field(None, description="From 1.")


class Check(Answer):
    model_config = _drawn_as("check")

    name: str
    result: Literal["passed", "failed", "not made"]
    detail: str | None = None


class Triple(Answer):
    model_config = _drawn_as("triple")

    subject: str
    relation: str
    object: str
    score: float | None = None
