"""The tables. Rows point into DVC, MLflow, Label Studio and Airflow by id."""

from datetime import datetime
from typing import Any

from sqlalchemy import Enum, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from noria_core.database.base import Owned, table_args
from noria_core.jobs.records import JobState


class Dataset(Owned):
    """A dataset, and what it remembers so that every version is read and split alike."""

    __tablename__ = "datasets"
    __table_args__ = table_args(UniqueConstraint("workspace", "code"))

    code: Mapped[str]
    created_by: Mapped[str]
    read_options: Mapped[dict[str, Any]]
    goal: Mapped[dict[str, Any]]
    columns: Mapped[list[Any]]
    key_columns: Mapped[list[Any]]


class DatasetVersion(Owned):
    __tablename__ = "dataset_versions"
    __table_args__ = table_args(
        UniqueConstraint("dataset_id", "number"), UniqueConstraint("dataset_id", "digest")
    )

    dataset_id: Mapped[int] = mapped_column(ForeignKey("datasets.id"))
    number: Mapped[int]
    digest: Mapped[str]
    revision: Mapped[str]
    source: Mapped[str]
    rows: Mapped[int]
    labelled: Mapped[int]
    created_by: Mapped[str]

    dataset: Mapped[Dataset] = relationship(lazy="joined")


class Scene(Owned):
    __tablename__ = "scenes"
    __table_args__ = table_args(UniqueConstraint("workspace", "code"))

    code: Mapped[str]
    name: Mapped[str]
    kind: Mapped[str]
    created_by: Mapped[str]


class Round(Owned):
    """One Label Studio project, in which people vote on the unlabelled items of a dataset version."""

    __tablename__ = "rounds"
    __table_args__ = table_args()

    dataset_version_id: Mapped[int] = mapped_column(ForeignKey("dataset_versions.id"))
    project_id: Mapped[int | None]
    classes: Mapped[list[Any]]
    votes_per_item: Mapped[int]
    items: Mapped[int]
    items_done: Mapped[int] = mapped_column(default=0)
    items_settled: Mapped[int | None]
    closed_at: Mapped[datetime | None]


class Vote(Owned):
    __tablename__ = "votes"
    __table_args__ = table_args(UniqueConstraint("round_id", "item", "annotator"))

    round_id: Mapped[int] = mapped_column(ForeignKey("rounds.id"))
    item: Mapped[str]
    annotator: Mapped[str]
    answer: Mapped[str]


class Label(Owned):
    __tablename__ = "labels"
    __table_args__ = table_args(UniqueConstraint("dataset_id", "item"))

    dataset_id: Mapped[int] = mapped_column(ForeignKey("datasets.id"))
    round_id: Mapped[int] = mapped_column(ForeignKey("rounds.id"))
    item: Mapped[str]
    answer: Mapped[str]
    confidence: Mapped[float]


class Job(Owned):
    """Work that needs resources. Jobs with one key are tries at the same work, and share its folder."""

    __tablename__ = "jobs"
    __table_args__ = table_args()

    key: Mapped[str] = mapped_column(index=True)
    command: Mapped[list[Any]]
    needs: Mapped[dict[str, Any]]
    cancelled: Mapped[bool] = mapped_column(default=False)
    created_by: Mapped[str]

    shards: Mapped[list["JobShard"]] = relationship(
        back_populates="job", lazy="selectin", order_by="JobShard.number"
    )


class JobShard(Owned):
    __tablename__ = "job_shards"
    __table_args__ = table_args(UniqueConstraint("job_id", "number"))

    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.id"))
    number: Mapped[int]
    state: Mapped[JobState] = mapped_column(Enum(JobState, native_enum=False, length=20), index=True)
    reason: Mapped[str] = mapped_column(default="")
    slot: Mapped[dict[str, Any] | None]
    started_at: Mapped[datetime | None]
    ended_at: Mapped[datetime | None]

    job: Mapped[Job] = relationship(back_populates="shards", lazy="joined")


class Training(Owned):
    """One attempt at a model, and what each step of its DAG run has produced so far."""

    __tablename__ = "trainings"
    __table_args__ = table_args(UniqueConstraint("workspace", "dag_run_id"))

    dag_run_id: Mapped[str]
    created_by: Mapped[str]
    request: Mapped[dict[str, Any]]
    goal: Mapped[dict[str, Any] | None]
    notes: Mapped[list[Any]] = mapped_column(default=list)
    scene_id: Mapped[int | None] = mapped_column(ForeignKey("scenes.id"), index=True)
    ingested_id: Mapped[int | None] = mapped_column(ForeignKey("dataset_versions.id"))
    labelled_id: Mapped[int | None] = mapped_column(ForeignKey("dataset_versions.id"))
    round_id: Mapped[int | None] = mapped_column(ForeignKey("rounds.id"))
    mlflow_run_id: Mapped[str | None]
    model_version: Mapped[int | None]
    verdict: Mapped[dict[str, Any] | None]
    failure: Mapped[dict[str, Any] | None]

    scene: Mapped[Scene | None] = relationship(lazy="joined")
    ingested: Mapped[DatasetVersion | None] = relationship(lazy="joined", foreign_keys=ingested_id)
    labelled: Mapped[DatasetVersion | None] = relationship(lazy="joined", foreign_keys=labelled_id)
    round: Mapped[Round | None] = relationship(lazy="joined")


class Listing(Owned):
    __tablename__ = "listings"
    __table_args__ = table_args(UniqueConstraint("scene_id"))

    scene_id: Mapped[int] = mapped_column(ForeignKey("scenes.id"))
    live_version: Mapped[int]

    scene: Mapped[Scene] = relationship(lazy="joined")
    versions: Mapped[list["ListedVersion"]] = relationship(lazy="selectin", order_by="ListedVersion.version")


class ListedVersion(Owned):
    __tablename__ = "listed_versions"
    __table_args__ = table_args(UniqueConstraint("listing_id", "version"))

    listing_id: Mapped[int] = mapped_column(ForeignKey("listings.id"))
    version: Mapped[int]
    bento: Mapped[str]
    folder: Mapped[str]
    created_by: Mapped[str]


class ApiKey(Owned):
    __tablename__ = "api_keys"
    __table_args__ = table_args(UniqueConstraint("digest"))

    listing_id: Mapped[int] = mapped_column(ForeignKey("listings.id"), index=True)
    digest: Mapped[str]
    created_by: Mapped[str]

    listing: Mapped[Listing] = relationship(lazy="joined")
