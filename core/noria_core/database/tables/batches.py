"""Batches, and the timetables that start them."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from noria_core.database.base import Owned, table_args
from noria_core.database.tables.datasets import DatasetVersion
from noria_core.database.tables.models import Scene


class BatchState(StrEnum):
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Timetable(Owned):
    __tablename__ = "timetables"
    __table_args__ = table_args()

    scene_id: Mapped[int] = mapped_column(ForeignKey("scenes.id"))
    created_by: Mapped[str]
    # It names its dataset and its version as they were typed, and each batch looks them up afresh.
    request: Mapped[dict[str, Any]]
    cron: Mapped[str]
    timezone: Mapped[str]
    retain: Mapped[int]
    # Null while it is paused. No time before this is made up for.
    since: Mapped[datetime | None]

    scene: Mapped[Scene] = relationship(lazy="joined")


class Batch(Owned):
    __tablename__ = "batches"
    __table_args__ = table_args(UniqueConstraint("workspace", "dag_run_id"))

    dag_run_id: Mapped[str]
    created_by: Mapped[str]
    request: Mapped[dict[str, Any]]
    state: Mapped[BatchState]
    source: Mapped[str]
    scene_id: Mapped[int] = mapped_column(ForeignKey("scenes.id"))
    model_version: Mapped[int | None]
    data_id: Mapped[int | None] = mapped_column(ForeignKey("dataset_versions.id", ondelete="SET NULL"))
    timetable_id: Mapped[int | None] = mapped_column(ForeignKey("timetables.id", ondelete="SET NULL"))
    outcome: Mapped[dict[str, Any] | None]
    failure: Mapped[dict[str, Any] | None]
    ended_at: Mapped[datetime | None]

    scene: Mapped[Scene] = relationship(lazy="joined")
    data: Mapped[DatasetVersion | None] = relationship(lazy="joined")
