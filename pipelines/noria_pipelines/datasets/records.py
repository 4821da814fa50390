"""What is asked for, and what is shown, about datasets."""

from datetime import datetime
from enum import StrEnum
from typing import Any, Literal

from pydantic import Field

from noria_components.tables.schema import ColumnType, Goal, Problem, ReadOptions
from noria_core.records import Description, Input, Name, Record


def titled(default: Any, title: str, description: str, **limits: Any) -> Any:
    return Field(default, title=title, description=description, **limits)


class Holds(StrEnum):
    TABLE = "table"
    MEDIA = "media"
    FILES = "files"


class Reading(Input):
    """What a file leaves open. The dataset remembers it."""

    encoding: str | None = titled(None, "Encoding", "Of a CSV file that is not UTF-8, such as gb18030.")
    sep: str | None = titled(None, "Separator", "One character. By default it is detected.")
    na: tuple[str, ...] = titled((), "Missing values", "Cells that mean a missing value, one a line.")
    types: dict[str, ColumnType] = titled({}, "Column types", 'Such as {"zip": "category"}.')
    header: tuple[str, ...] = titled((), "Header", "The column names of a file that has none, one a line.")
    decimal: Literal[".", ","] | None = titled(None, "Decimal mark", "Where 1,234 could be either.")
    date_order: Literal["dmy", "mdy"] | None = titled(None, "Date order", "Where 03/04/2024 could be either.")
    sheet: str | None = titled(None, "Sheet", "The sheet of an Excel workbook.")

    def read_options(self) -> ReadOptions:
        return ReadOptions(**self.model_dump(include=set(ReadOptions.model_fields)))


class Aim(Input):
    """What to learn from a table. The dataset remembers it."""

    target: str | None = titled(None, "Target", "The column to predict. The dataset remembers it.")
    kind: str | None = titled(None, "Kind", "By default it follows from the target's values.")
    drop: tuple[str, ...] = titled((), "Columns to leave out", "One a line. The dataset remembers them.")
    time: str | None = titled(None, "Time", "The column that orders the rows. The latest are the test rows.")
    group: str | None = titled(
        None, "Group", "Rows that agree in this column stay on one side of each split."
    )
    series: str | None = titled(None, "Series", "The column that tells one series from another.")
    test_upload: str | None = titled(None, "Test upload", "The id of an upload that holds the test rows.")

    def goal(self) -> Goal:
        return Goal(**self.model_dump(include=set(Goal.model_fields)))


class NewDataset(Reading, Aim):
    upload: str
    name: Name
    description: Description = ""
    holds: Holds | None = Field(None, description="By default a table or media. Files are stored unread.")
    sensitive: tuple[str, ...] = Field((), description="Columns to mask.")


class NewVersion(Reading, Aim):
    upload: str
    replace: bool = Field(False, description="The upload is the whole new version, and not rows to append.")


class DatasetChange(Input):
    name: Name | None = Field(None, description="The code, and so the address, stays.")
    description: Description | None = None
    sensitive: tuple[str, ...] | None = None


class Sharing(Input):
    """With neither, the dataset is private. Others can read it and train on it, and never change it."""

    all: bool = False
    workspaces: tuple[str, ...] = Field((), max_length=1000)


class VersionView(Record):
    id: int
    number: int
    items: int
    labelled: int
    source: str
    created_by: str
    created_at: datetime


class AddedVersion(VersionView):
    broken: str | None = Field(description="How it breaks the contract, if it does. A training on it stops.")
    problems: tuple[Problem, ...] = Field((), description="What was noted when it was read.")


class DatasetView(Record):
    code: str = Field(description="`workspace.code` for one that another workspace shares.")
    workspace: str
    name: str
    description: str
    holds: Holds
    target: str | None
    kind: str | None
    drop: tuple[str, ...]
    time: str | None
    group: str | None
    series: str | None
    own_test: bool = Field(description="Whether the test rows came in a file of their own.")
    sensitive: tuple[str, ...]
    sharing: Sharing | None = Field(description="Null for another workspace's dataset.")
    created_by: str
    created_at: datetime
    latest: VersionView


class Format(StrEnum):
    CSV = "csv"
    PARQUET = "parquet"
    ORIGINAL = "original"
