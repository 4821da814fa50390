"""Feeds, and their runs."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from noria_core.database.base import Owned, table_args
from noria_core.database.tables.datasets import DatasetVersion


class FeedRunState(StrEnum):
    RUNNING = "running"
    STORED = "stored"
    UNCHANGED = "unchanged"
    FAILED = "failed"


class Feed(Owned):
    __tablename__ = "feeds"
    __table_args__ = table_args(UniqueConstraint("workspace", "code"))

    code: Mapped[str]
    definition: Mapped[dict[str, Any]]
    created_by: Mapped[str]
    changed_at: Mapped[datetime]
    # Hashes of what the last good run read, and of the rows that it made.
    read: Mapped[str] = mapped_column(default="")
    made: Mapped[str] = mapped_column(default="")


class FeedSource(Owned):
    """Keeps a source from being deleted while a feed reads it."""

    __tablename__ = "feed_sources"
    __table_args__ = table_args(UniqueConstraint("feed_id", "source_id"))

    feed_id: Mapped[int] = mapped_column(ForeignKey("feeds.id", ondelete="CASCADE"))
    source_id: Mapped[int] = mapped_column(ForeignKey("sources.id"))


class FeedRun(Owned):
    """One that stored a version outlives its feed, and says where that version came from."""

    __tablename__ = "feed_runs"
    __table_args__ = table_args(UniqueConstraint("feed_id", "dag_run_id"))

    feed_id: Mapped[int | None] = mapped_column(ForeignKey("feeds.id", ondelete="SET NULL"))
    code: Mapped[str]
    dag_run_id: Mapped[str]
    created_by: Mapped[str]
    state: Mapped[FeedRunState]
    definition: Mapped[dict[str, Any]]
    sources: Mapped[list[Any]] = mapped_column(default=list)
    counts: Mapped[list[Any]] = mapped_column(default=list)
    version_id: Mapped[int | None] = mapped_column(
        ForeignKey("dataset_versions.id", ondelete="SET NULL"), index=True
    )
    notes: Mapped[list[Any]] = mapped_column(default=list)
    failure: Mapped[dict[str, Any] | None]

    version: Mapped[DatasetVersion | None] = relationship(lazy="joined")
