"""Rounds, the votes cast in them, and the labels that they settle."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from noria_core.database.base import Owned, table_args
from noria_core.database.tables.datasets import DatasetVersion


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

    version: Mapped[DatasetVersion] = relationship(lazy="joined")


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
