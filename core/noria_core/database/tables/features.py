"""Feature sets, and the versions of them that trainings have joined."""

from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from noria_core.database.base import Owned, table_args
from noria_core.database.tables.datasets import DatasetVersion


class FeatureSet(Owned):
    __tablename__ = "feature_sets"
    __table_args__ = table_args(UniqueConstraint("workspace", "code"))

    code: Mapped[str]
    created_by: Mapped[str]
    key: Mapped[str]
    time: Mapped[str]
    # The features' names and types. Models have learned from these types, so a later version must keep them.
    columns: Mapped[list[Any]]
    timezone: Mapped[str]
    max_age_hours: Mapped[float | None]
    # The one in the store. `problem` says why a later one is not.
    version_id: Mapped[int] = mapped_column(ForeignKey("dataset_versions.id"))
    problem: Mapped[str | None]

    version: Mapped[DatasetVersion] = relationship(lazy="joined")


class FeatureJoin(Owned):
    __tablename__ = "feature_joins"
    __table_args__ = table_args(UniqueConstraint("training_id", "feature_set_id"))

    training_id: Mapped[int] = mapped_column(ForeignKey("trainings.id", ondelete="CASCADE"))
    feature_set_id: Mapped[int] = mapped_column(ForeignKey("feature_sets.id", ondelete="CASCADE"))
    version_id: Mapped[int] = mapped_column(ForeignKey("dataset_versions.id"))

    feature_set: Mapped[FeatureSet] = relationship(lazy="joined")
    version: Mapped[DatasetVersion] = relationship(lazy="joined")
