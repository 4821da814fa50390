"""What lineage tells, in both directions."""

from datetime import datetime
from enum import StrEnum

from pydantic import Field

from noria_components.training.code_version import Code
from noria_components.training.recipes import Rebuilt
from noria_components.training.records import MemberSummary, TrialSummary
from noria_core.jobs.records import JobStatus
from noria_core.paging import Paging
from noria_core.records import Id, Record
from noria_pipelines.feeds.records import SourceRead
from noria_pipelines.labelling.records import ItemHistory
from noria_pipelines.runs.status import TrainingView


class DataStep(Record):
    """A version of a dataset, and where it came from."""

    version: int
    source: str
    rows: int
    created_by: str
    created_at: datetime
    feed: str | None
    sources: tuple[SourceRead, ...] = Field(description="What the feed read.")


class DataLineage(Record):
    dataset: str
    version: int
    digest: str
    revision: str = Field(description="Its commit in the DVC repository.")
    steps: tuple[DataStep, ...] = Field(description="This version, and those that it adds rows or labels to.")


class Reproduction(Record):
    job: JobStatus
    result: Rebuilt | None = Field(description="Once the job has succeeded.")


class Member(MemberSummary):
    region: str | None = Field(None, description="Whose model it is part of. Null for the general one.")


class VersionLineage(Record):
    training: TrainingView
    code: Code | None
    seed: int | None = Field(description="Of its search, if it was trained.")
    train_rows: int | None
    members: tuple[Member, ...] = Field(description="Each with the trial whose settings it has.")
    trials: tuple[TrialSummary, ...]
    data: DataLineage | None = Field(description="Null if it came without, or it is no longer shared.")
    feature_sets: dict[str, DataLineage]
    reproduction: Reproduction | None = Field(description="The latest.")
    derived: tuple[TrainingView, ...] = Field(description="The versions that were optimised from it.")


class RequestLineage(Record):
    request_id: str
    at: datetime
    rows: int
    model: str
    version: int
    lineage: VersionLineage | None = Field(description="Null if the version has been deleted.")


class LabelLineage(Record):
    item: str
    label: str | None = Field(description="The class or number that the model learned. Null for other marks.")
    origin: str
    confidence: float | None
    request: str | None = Field(description="The logged call and row that the item came from.")
    assignments: tuple[ItemHistory, ...] = Field(description="With the votes and reviews up to the training.")


class Serving(StrEnum):
    LIVE = "live"
    CANARY = "canary"
    SHADOW = "shadow"


class DatasetSearch(Paging):
    version: Id | None = Field(None, description="Only this version, and those that add to it.")


class Affected(Record):
    model: str
    version: int
    serving: Serving | None = Field(description="Its part in the calls that name no version.")
    dataset: str
    dataset_version: int
    feature_set: str | None = Field(None, description="Through which it learned from the dataset.")
    voted_items: int | None = Field(None, description="Of those it learned, the ones that the person judged.")
    created_at: datetime
