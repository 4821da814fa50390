"""Datasets, their versions, and who else may read them."""

from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from noria_core.database.base import Owned, table_args


class Dataset(Owned):
    """A dataset, and what it remembers so that every version is read and split alike."""

    __tablename__ = "datasets"
    __table_args__ = table_args(UniqueConstraint("workspace", "code"))

    code: Mapped[str]
    name: Mapped[str]
    description: Mapped[str] = mapped_column(default="")
    holds: Mapped[str] = mapped_column(default="table")
    sensitive: Mapped[list[Any]] = mapped_column(default=list)
    shared_with_all: Mapped[bool] = mapped_column(default=False)
    created_by: Mapped[str]
    read_options: Mapped[dict[str, Any]]
    goal: Mapped[dict[str, Any]]
    columns: Mapped[list[Any]]
    key_columns: Mapped[list[Any]]


class DatasetVersion(Owned):
    __tablename__ = "dataset_versions"
    __table_args__ = table_args(UniqueConstraint("dataset_id", "number"))

    dataset_id: Mapped[int] = mapped_column(ForeignKey("datasets.id"))
    number: Mapped[int]
    # The number of the version that this one adds rows or labels to.
    extends: Mapped[int | None]
    digest: Mapped[str]
    revision: Mapped[str]
    source: Mapped[str]
    rows: Mapped[int]
    labelled: Mapped[int]
    created_by: Mapped[str]

    dataset: Mapped[Dataset] = relationship(lazy="joined")


class DatasetShare(Owned):
    __tablename__ = "dataset_shares"
    __table_args__ = table_args(UniqueConstraint("reader", "dataset_id"))

    dataset_id: Mapped[int] = mapped_column(ForeignKey("datasets.id"))
    reader: Mapped[str] = mapped_column(ForeignKey("workspaces.code"))
