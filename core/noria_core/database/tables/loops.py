"""Each scene's loop, and its cycles."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from noria_core.database.base import Owned, table_args
from noria_core.database.tables.datasets import Dataset
from noria_core.database.tables.labelling import Assignment
from noria_core.database.tables.models import Scene, Training


class Trigger(StrEnum):
    DRIFT = "drift"
    ACCURACY = "accuracy"
    DATA = "data"
    TIMETABLE = "timetable"
    PERSON = "person"


class CycleState(StrEnum):
    ASKING = "asking"
    GATHERING = "gathering"
    LABELLING = "labelling"
    TRAINING = "training"
    ROLLING_OUT = "rolling-out"
    PROMOTED = "promoted"
    NOT_PROMOTED = "not-promoted"
    ROLLED_BACK = "rolled-back"
    SKIPPED = "skipped"
    STOPPED = "stopped"
    FAILED = "failed"


class Loop(Owned):
    __tablename__ = "loops"
    __table_args__ = table_args(UniqueConstraint("scene_id"))

    scene_id: Mapped[int] = mapped_column(ForeignKey("scenes.id", ondelete="CASCADE"))
    settings: Mapped[dict[str, Any]]
    # When its timetable was switched on. No earlier time is made up for.
    since: Mapped[datetime]
    # That of the live version, and the id of its last version that Airflow has been told of.
    dataset_id: Mapped[int | None] = mapped_column(ForeignKey("datasets.id", ondelete="SET NULL"))
    announced: Mapped[int] = mapped_column(default=0)
    # Airflow has woken it, and a cycle begins as soon as one may.
    woken_by: Mapped[Trigger | None]

    scene: Mapped[Scene] = relationship(lazy="joined")
    dataset: Mapped[Dataset | None] = relationship(lazy="joined")


class Cycle(Owned):
    __tablename__ = "cycles"
    __table_args__ = table_args()

    scene_id: Mapped[int] = mapped_column(ForeignKey("scenes.id", ondelete="CASCADE"), index=True)
    trigger: Mapped[Trigger]
    state: Mapped[CycleState]
    # Why it is in this state. The table of decisions has every step.
    reason: Mapped[str]
    assignment_id: Mapped[int | None] = mapped_column(ForeignKey("assignments.id", ondelete="SET NULL"))
    training_id: Mapped[int | None] = mapped_column(ForeignKey("trainings.id", ondelete="SET NULL"))
    # Of the present step, in a row.
    failures: Mapped[int] = mapped_column(default=0)
    retry_at: Mapped[datetime | None]
    ended_at: Mapped[datetime | None]

    assignment: Mapped[Assignment | None] = relationship(lazy="selectin")
    training: Mapped[Training | None] = relationship(lazy="selectin")
