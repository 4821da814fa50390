"""Scenes and their trainings."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from noria_core.database.base import Owned, table_args
from noria_core.database.tables.datasets import DatasetVersion
from noria_core.database.tables.labelling import Assignment
from noria_core.states import Made, TrainingState


class Scene(Owned):
    __tablename__ = "scenes"
    __table_args__ = table_args(UniqueConstraint("workspace", "code"))

    code: Mapped[str]
    name: Mapped[str]
    kind: Mapped[str]
    description: Mapped[str] = mapped_column(default="")
    created_by: Mapped[str]
    logging: Mapped[dict[str, Any] | None]
    # Columns that were sensitive for trainings that are gone. The log and the monitor still have their cells.
    sensitive: Mapped[list[Any]] = mapped_column(default=list)


class SceneAlias(Owned):
    """A code that a scene had before. Addresses that hold it still lead to the scene."""

    __tablename__ = "scene_aliases"
    __table_args__ = table_args(UniqueConstraint("workspace", "code"))

    code: Mapped[str]
    scene_id: Mapped[int] = mapped_column(ForeignKey("scenes.id"), index=True)


class Training(Owned):
    """One attempt at a model, and what each step of its DAG run has produced so far."""

    __tablename__ = "trainings"
    __table_args__ = table_args(
        UniqueConstraint("workspace", "dag_run_id"),
        Index(None, "scene_id", "model_version", "created_at"),
        Index(None, "state", "workspace"),
    )

    dag_run_id: Mapped[str]
    created_by: Mapped[str]
    made: Mapped[Made] = mapped_column(default=Made.TRAINED)
    # What was imported or optimised. It outlasts the version that `source_id` leads to.
    source: Mapped[dict[str, Any] | None]
    source_id: Mapped[int | None] = mapped_column(ForeignKey("trainings.id", ondelete="SET NULL"), index=True)
    state: Mapped[TrainingState] = mapped_column(default=TrainingState.PENDING)
    # Airflow knows a stopped run only as a failed one.
    stopped: Mapped[bool] = mapped_column(default=False)
    started_at: Mapped[datetime | None]
    ended_at: Mapped[datetime | None]
    # A copy of Airflow's, made when the run ends.
    steps: Mapped[dict[str, Any] | None]
    request: Mapped[dict[str, Any]]
    goal: Mapped[dict[str, Any] | None]
    notes: Mapped[list[Any]] = mapped_column(default=list)
    scene_id: Mapped[int | None] = mapped_column(ForeignKey("scenes.id"))
    ingested_id: Mapped[int | None] = mapped_column(ForeignKey("dataset_versions.id"), index=True)
    labelled_id: Mapped[int | None] = mapped_column(ForeignKey("dataset_versions.id"))
    assignment_id: Mapped[int | None] = mapped_column(ForeignKey("assignments.id"))
    # Clearing the publish step in Airflow must not undo a later roll-back or closing.
    published: Mapped[bool] = mapped_column(default=False)
    mlflow_experiment_id: Mapped[str | None]
    mlflow_run_id: Mapped[str | None]
    model_version: Mapped[int | None]
    scores: Mapped[dict[str, Any] | None]
    comparison: Mapped[dict[str, Any] | None]
    verdict: Mapped[dict[str, Any] | None]
    failure: Mapped[dict[str, Any] | None]

    scene: Mapped[Scene | None] = relationship(lazy="selectin")
    ingested: Mapped[DatasetVersion | None] = relationship(lazy="selectin", foreign_keys=ingested_id)
    labelled: Mapped[DatasetVersion | None] = relationship(lazy="selectin", foreign_keys=labelled_id)
    assignment: Mapped[Assignment | None] = relationship(lazy="selectin")
