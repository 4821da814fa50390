"""What the prediction log takes and gives."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any

from pydantic import ConfigDict, Field, JsonValue, StringConstraints

from noria_core.records import Input, Record

REQUEST_HEADER = "noria-request-id"
"""On a logged answer whose body has no place for the id."""
MOST_TRUTHS, KEY_TRUTHS = 10_000, 1000
"""In one request: of the model's owner, and of a caller's key."""

RequestId = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class TruthFrom(StrEnum):
    NOBODY = "nobody"
    WORKSPACE = "workspace"
    EVERYONE = "everyone"


class Logging(Input):
    sample: float = Field(1, ge=0, le=1, description="The share of calls that is logged. With 0 it is off.")
    days: int = Field(30, ge=1, le=3650, description="How long a call is kept.")
    megabytes: int = Field(1024, ge=1, le=10**6, description="Past this size the oldest calls go sooner.")
    truth_from: TruthFrom = Field(TruthFrom.WORKSPACE, description="Whose keys may send truth.")


OFF = Logging(sample=0)


class Form(Record):
    """What it takes to read a version's calls and to check their truth, even after the version is deleted."""

    version: int
    columns: tuple[str, ...]
    files: bool = False
    field: str | None = Field(description="The part of an answer that a truth corrects, if any can.")
    classes: tuple[str, ...] = ()


Entry = tuple[bytes, float, int, int, str, bytes, bytes]
"""A call: id, time, subscription, number of rows, `Form` as JSON, its line, and its files end to end.

The line is JSON: each row's cells, then the answers. A file's cell is its suffix and its size.
"""


@dataclass(frozen=True, slots=True)
class Logged:
    """One row of a call."""

    request_id: str
    row: int
    """Its place among the call's predictions, from 0."""
    cursor: int
    """Rows are numbered from 1 in the order of logging, and no number is used twice."""
    at: datetime
    version: int
    subscription: int
    inputs: dict[str, Any]
    answer: dict[str, Any]
    truth: Any = None
    """A class, a number, a text, or a list of boxes with `label` and `xyxy`."""
    truth_at: datetime | None = None
    truth_by: str | None = None

    def is_history(self, target: str | None) -> bool:
        """A forecaster is sent rows that bring the target, and only echoes them."""
        return self.inputs.get(target or "") not in (None, "")


class Refused(Record):
    """Sampled calls that were answered with 422."""

    calls: int = 0
    columns: dict[str, int] = Field({}, description="How many of them each column was at fault in.")


class Truth(Input):
    request_id: RequestId
    row: int | None = Field(None, ge=0, description="From 0. A call of one row needs none.")
    truth: JsonValue


class Truths(Input):
    truths: list[Truth] = Field(max_length=MOST_TRUTHS)


class TrueBox(Input):
    # So that a box of an answer can be sent back with its score.
    model_config = ConfigDict(extra="ignore")

    label: str
    xyxy: list[Annotated[float, Field(ge=0, le=1e6)]] = Field(min_length=4, max_length=4)


class Receipt(Record):
    stored: int = Field(description="Truths that the log now holds, also those that it held before.")
    unknown: list[str] = Field(
        [], description="Ids of calls that were not sampled, are gone, or are not yours."
    )
    overruled: list[str] = Field([], description="Ids of calls whose truth the model's owner has given.")
