"""Jobs and their shards."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from noria_core.database.base import Owned, table_args
from noria_core.jobs.records import JobState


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
    state: Mapped[JobState] = mapped_column(index=True)
    reason: Mapped[str] = mapped_column(default="")
    slot: Mapped[dict[str, Any] | None]
    started_at: Mapped[datetime | None]
    ended_at: Mapped[datetime | None]

    job: Mapped[Job] = relationship(back_populates="shards", lazy="joined")
