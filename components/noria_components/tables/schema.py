"""Records that describe a table. This module imports no pandas, so commands and the API can use it."""

from enum import StrEnum
from typing import Literal

from pydantic import Field

from noria_core.records import Record

CLASSIFICATION = "table-classification"
REGRESSION = "table-regression"
TEXT_CLASSIFICATION = "text-classification"
IMAGE_CLASSIFICATION = "image-classification"
OBJECT_DETECTION = "object-detection"
OCR = "ocr"
AUDIO_CLASSIFICATION = "audio-classification"
FORECASTING = "forecasting"
ANOMALY_DETECTION = "anomaly-detection"
CLUSTERING = "clustering"
RECOMMENDATION = "recommendation"
# Missing among numbers and dates. Among categories they may be real values: NA is Namibia.
PLACEHOLDER = (
    r"(?i)(n/?a|n\.a\.|<na>|[-+]?nan|nat|null|\(null\)|none|nil|[-+]?inf(inity)?|[-–—]+|\?|\."
    r"|#(n/a|div/0!|value!|ref!|num!|name\?|null!)|0000-00-00( 00:00:00)?)"
)
ALWAYS_MISSING = ("", "\\N", "NULL")


class ColumnType(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    TEXT = "text"
    DATETIME = "datetime"
    ID = "id"


class Column(Record):
    name: str
    type: ColumnType
    missing: int = 0
    utc: bool = Field(
        False, description="Times that had offsets, and were moved to UTC.", exclude_if=lambda utc: not utc
    )


class ReadOptions(Record):
    """What a file leaves open. An unset option is worked out from the file where that is safe."""

    encoding: str | None = None
    sep: str | None = None
    na: tuple[str, ...] = ()
    types: dict[str, ColumnType] = Field(default_factory=dict)
    header: tuple[str, ...] = ()
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    sheet: str | None = None

    def over(self, remembered: "ReadOptions") -> "ReadOptions":
        """These options, with the remembered ones filling in whatever is not given."""
        given = {name: value for name, value in self if value}
        return remembered.model_copy(update=given | {"types": remembered.types | self.types})


class Goal(Record):
    """What to learn from a table. Without a kind, it follows from the target's values."""

    target: str | None = None
    kind: str | None = None
    drop: tuple[str, ...] = ()
    time: str | None = Field(None, description="The latest rows are the test rows.")
    group: str | None = Field(None, description="Rows that agree here stay on one side of every split.")
    series: str | None = Field(None, description="Tells one series from another.")
    own_test: bool = Field(False, description="Whether the test rows came in a file of their own.")


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


class Problem(Record):
    severity: Severity
    message: str
    column: str | None = None


class TableCheck(Record):
    """What was read and what is wrong: the result of `noria data check`."""

    rows: int
    columns: tuple[Column, ...]
    classes: dict[str, int]
    problems: tuple[Problem, ...]
    kind: str | None = None
    inputs: tuple[str, ...] = Field((), description="The columns that a model would learn from.")
    unlabelled: int = Field(0, description="Rows without a target.")
