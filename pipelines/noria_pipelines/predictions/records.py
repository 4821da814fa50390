"""What is shown of a prediction log, and what its owner sends."""

from datetime import datetime
from typing import Any

from pydantic import Field

from noria_core.gateway.log.records import Logging, Truths
from noria_core.paging import Paging
from noria_core.records import Input, Name, Record


class LogStatus(Record):
    logging: Logging
    rows: int = Field(description="Those that it holds now.")
    truths: int
    megabytes: float
    refused: int = Field(description="Sampled calls that were answered with 422.")
    dropped: int = Field(description="Sampled calls that there was no room for, in memory or on the disk.")


class PredictionSearch(Paging):
    q: str = Field("", max_length=200, description="A request's whole id.")
    with_truth: bool = False


class Prediction(Record):
    """One row of a call, with sensitive columns masked."""

    request_id: str
    row: int
    cursor: int
    at: datetime
    version: int
    subscription: int
    inputs: dict[str, Any]
    file: str | None = Field(
        description='"image", "audio" or "video", if its input is a file. That has its own route.'
    )
    answer: dict[str, Any]
    truth: Any
    truth_at: datetime | None
    truth_by: str | None


class OwnersTruths(Truths):
    new_classes: bool = Field(False, description="Whether a class may be one that the model does not know.")


class Sender(Input):
    sender: Name = Field(description='As in `truth_by`: a username, or such as "subscription 12".')


class Withdrawal(Record):
    withdrawn: int
