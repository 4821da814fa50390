"""What is asked for, and what is shown, about sources and relays."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import Field, StringConstraints

from noria_core.database.tables.sources import SourceKind
from noria_core.records import MAX_ID, Input, Name, Record
from noria_pipelines.datasets.records import Reading

MOST_PUSHED_ROWS = 10_000

Short = Annotated[str, StringConstraints(strip_whitespace=True, max_length=1000)]
Row = dict[str, Any]


class Spec(Reading):
    """What a source reads and where it writes. The options for reading are those of its files."""

    address: Short = Field("", description="A folder, or an S3, Redis or SQLAlchemy URL. None for pushes.")
    out: Short = Field("", description="The folder, S3 URL, table or stream that may be written to.")
    every_s: int = Field(10, ge=0, le=86_400, description="Seconds between pulls. 0: only when asked.")
    settle_s: int = Field(10, ge=0, le=86_400, description="Folder: how long a file must lie unchanged.")
    endpoint: Short = Field("", description="S3: the server, if it is not Amazon's.")
    region: Short = Field("", description="S3: its region.")
    access_key: Short = Field("", description="S3: the key's id.")
    query: str = Field("", max_length=20_000, description="SQL: one SELECT.")
    cursor: Short = Field("", description="SQL: the query's column that grows, a number or a time.")
    key: tuple[Short, ...] = Field((), max_length=32, description="SQL: the columns that identify a row.")
    overlap: int = Field(
        1000, ge=0, le=MAX_ID, description="SQL: how far back, in seconds or numbers, a row may commit late."
    )
    stream: Short = Field("", description="Redis: the stream to read.")


class SourceChange(Spec):
    """Only the fields that are given change."""

    secret: Short = Field("", repr=False, description="A password or S3's secret key. It is never shown.")


class NewSource(SourceChange):
    name: Name


class LandingView(Record):
    number: int
    name: str = Field(description="The file, or the key of the push.")
    rows: int
    problem: str | None = Field(description="Why the file is left out.")
    note: str | None
    created_at: datetime


class SourceView(Record):
    code: str
    kind: SourceKind
    spec: Spec
    rows: int
    columns: tuple[str, ...]
    pulled_at: datetime | None
    problem: str | None = Field(description="Why the last pull failed.")
    broken: tuple[LandingView, ...] = Field(description="Up to 20 files that are left out.")
    created_by: str
    created_at: datetime


class Pulled(Record):
    rows: int
    problems: tuple[str, ...] = Field((), description="Files that are left out, and records that were lost.")


class Push(Input):
    key: str = Field(min_length=1, max_length=200, description="The same key again lands nothing.")
    rows: list[Row] = Field(max_length=MOST_PUSHED_ROWS)


class Pushed(Record):
    rows: int
    repeated: bool


class Results(Record):
    rows: list[Row]
    after: int = Field(description="Pass it to the next call.")


class NewRelay(Input):
    """Give a source and a model, or a dataset and a sink."""

    source: Name | None = Field(None, description="Its records are scored.")
    model: Name | None = None
    dataset: Name | None = Field(None, description="Its labels are written.")
    sink: Name | None = Field(None, description="The source to write to. By default, the one that is read.")
    keep: tuple[Short, ...] = Field((), max_length=2000, description="Columns to carry. By default, all.")


class RelayView(Record):
    id: int
    source: str | None
    model: str | None
    dataset: str | None
    sink: str
    keep: tuple[str, ...]
    rows: int
    problem: str | None
    created_by: str
    created_at: datetime
