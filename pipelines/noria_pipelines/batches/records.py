"""What a batch and a timetable are asked for, and what is shown about them."""

from datetime import datetime
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Field

from noria_components.tables.schema import ReadOptions
from noria_core.database.tables.batches import BatchState
from noria_core.errors import Refusal
from noria_core.gateway.plans import LIVE
from noria_core.jobs.records import JobStatus
from noria_core.paging import Search
from noria_core.records import MAX_ID, Record
from noria_core.timetables import Cron, TimeZone
from noria_pipelines.datasets.records import Reading, titled
from noria_pipelines.runs.records import Failure

DAG_ID = "batch_predict"
# The folders in a job's inputs.
MODEL, DATA, STORES, SHELF = "model", "data", "features", "shelf"

NumberOrAlias = Annotated[str, BeforeValidator(lambda given: str(given) if type(given) is int else given)]


class Scoring(Reading):
    """What a batch and a timetable both say. It holds no path or URL."""

    model: str = titled(..., "Model", "One that this workspace has published.", min_length=1, max_length=100)
    version: NumberOrAlias = titled(LIVE, "Version", "A number or an alias.", min_length=1, max_length=32)
    dataset: str | None = titled(None, "Dataset", "The rows or images to score.", max_length=200)
    dataset_version: int | None = titled(
        None, "Dataset version", "Its number. By default, the latest.", ge=1, le=MAX_ID
    )
    file: str | None = titled(None, "File", "Or a file or folder in the workspace's inbox.", max_length=255)
    keep: tuple[str, ...] = titled((), "Columns to keep", "Such as an id. One a line.", max_length=2000)
    intervals: bool = titled(False, "Intervals", "For regression: adds the columns lower and upper.")
    values: dict[str, Any] = titled({}, "Values", 'A capability\'s options, such as {"language": "zh"}.')

    cpus: float = titled(1, "Cores", "Only texts and images gain from more than one.", ge=0.1, le=1000)
    memory_mb: int | None = titled(
        None, "Memory in MB", "By default it follows from the model.", ge=1, le=MAX_ID
    )
    cluster: str | None = titled(None, "Cluster", "By default, inference.", max_length=100)
    priority: Literal["low", "normal", "high"] | None = titled(None, "Priority", "By default, normal.")


class BatchRequest(Scoring):
    """The parameters of `batch_predict`, and the body that starts a batch through the API."""

    upload: str | None = titled(None, "Upload", "The id of an upload, instead of a dataset or a file.")

    def require_one_source(self) -> None:
        if sum(map(bool, (self.dataset, self.file, self.upload))) != 1:
            raise Refusal("A batch needs exactly one of a dataset, a file from the inbox and an upload.")
        if self.dataset_version and not self.dataset:
            raise Refusal("A dataset version goes with the name of its dataset.")
        if self.dataset and any(value for _, value in self.read_options()):
            raise Refusal("A dataset has been read already. To read it another way, give the file again.")


class NewTimetable(Scoring):
    cron: Cron = Field(description="Minute, hour, day, month and weekday, such as 30 6 * * 1-5.")
    timezone: TimeZone = Field("UTC", description="Such as Asia/Shanghai.")
    retain: int = Field(30, ge=1, le=10_000, description="How many of its results to keep.")


class BatchSearch(Search):
    model: str | None = None
    state: BatchState | None = None
    timetable: int | None = Field(None, ge=1, le=MAX_ID)


class TimetableSearch(Search):
    model: str | None = None


class JobSpec(Record):
    """What the job is told. `source` is a name in its folder of data."""

    source: str
    stored_media: bool
    options: ReadOptions
    keep: tuple[str, ...]
    intervals: bool
    in_utc: tuple[str, ...] = Field(description="A dataset's columns whose times came with a zone.")
    most_bytes: int
    sensitive: tuple[str, ...]
    values: dict[str, Any] = Field({}, description="For every row.")


class Tally(Record):
    """How far the job is."""

    read: int = 0
    total: int | None = None
    scored: int = 0
    partly: float = 0
    format: Literal["csv", "jsonl"] = "csv"
    notes: tuple[str, ...] = ()


class BatchView(Record):
    FROM_ROW: ClassVar = ("id", "dag_run_id", "state", "source", "created_by", "created_at", "ended_at")

    id: int
    dag_run_id: str
    state: BatchState
    model: str
    model_name: str
    version: int | None = Field(description="The one that the alias stood for when the batch was made.")
    source: str = Field(description="The name of the dataset or the file.")
    dataset: str | None = Field(description="Null for a file, and once the dataset is deleted.")
    dataset_version: int | None
    keep: tuple[str, ...]
    timetable: int | None
    read: int = Field(description="Rows seen by the first pass, which counts and checks them.")
    total: int | None = Field(description="Rows or images, once that pass is over.")
    scored: int
    partly: float = Field(description="The share that is done of the long file in hand.")
    format: Literal["csv", "jsonl"] | None = Field(description="Of the result, once there is one.")
    notes: tuple[str, ...] = Field(description="What was left out of the file, or read with a doubt.")
    failure: Failure | None
    job: JobStatus | None
    url: str | None = Field(description="Its run in Airflow.")
    created_by: str
    created_at: datetime
    ended_at: datetime | None


class TimetableView(Record):
    FROM_ROW: ClassVar = ("id", "cron", "timezone", "retain", "created_by", "created_at")

    id: int
    model: str
    model_name: str
    version: str
    dataset: str | None
    dataset_version: int | None
    file: str | None
    keep: tuple[str, ...]
    cron: str
    timezone: str
    retain: int
    paused: bool
    next_at: datetime | None
    url: str = Field(description="Its DAG in Airflow.")
    created_by: str
    created_at: datetime
