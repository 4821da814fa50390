"""Jobs, their shards, and the slots that they have been granted.

People write what they want (`cancelled`, `suspended`, `move`), and only the scheduler writes what is.
"""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from noria_core.database.base import Owned, table_args
from noria_core.jobs.records import JobState, Priority
from noria_core.nodes.records import Outcome


class Job(Owned):
    """Work that needs resources. Jobs with one key are tries at the same work, and share its folder."""

    __tablename__ = "jobs"
    __table_args__ = table_args()

    key: Mapped[str] = mapped_column(index=True)
    name: Mapped[str]
    request: Mapped[dict[str, Any]]
    created_by: Mapped[str]
    cluster: Mapped[str]
    priority: Mapped[Priority]
    cancelled: Mapped[bool] = mapped_column(default=False)
    suspended: Mapped[bool] = mapped_column(default=False)
    revision: Mapped[int] = mapped_column(default=0)
    """Counts people's changes, so that the scheduler can tell when to look again."""

    state: Mapped[JobState] = mapped_column(index=True)
    reason: Mapped[str] = mapped_column(default="")
    refused: Mapped[bool] = mapped_column(default=False)
    started_at: Mapped[datetime | None]
    ended_at: Mapped[datetime | None]
    models: Mapped[list[Any] | None]
    """What it registered. Null until a script's outputs have been looked at."""

    shards: Mapped[list["JobShard"]] = relationship(
        lazy="selectin", order_by="JobShard.number", cascade="all, delete-orphan"
    )


class Grant(Owned):
    """One run of one shard in one slot. It outlives its job, as the record of who used what."""

    __tablename__ = "grants"
    __table_args__ = table_args()

    job_id: Mapped[int] = mapped_column(index=True)
    number: Mapped[int]
    cluster: Mapped[str]
    node: Mapped[str]
    slot: Mapped[dict[str, Any]]
    gpus: Mapped[float]
    cpus: Mapped[float]
    notice: Mapped[str | None]
    """Why it has been told to stop."""
    kill_at: Mapped[datetime | None]
    first_step: Mapped[float | None]
    first_step_at: Mapped[datetime | None]
    outcome: Mapped[Outcome | None]
    reason: Mapped[str] = mapped_column(default="")
    ended_at: Mapped[datetime | None] = mapped_column(index=True)


class JobShard(Owned):
    __tablename__ = "job_shards"
    __table_args__ = table_args(UniqueConstraint("job_id", "number"))

    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.id"))
    number: Mapped[int]
    move: Mapped[dict[str, Any] | None]
    """The grant to leave, as `grant`, and the node to go to or to stay off, as `to` or `from`."""

    state: Mapped[JobState]
    reason: Mapped[str] = mapped_column(default="")
    place: Mapped[int | None]
    since: Mapped[datetime]
    """When it came into its state."""
    waited_s: Mapped[float] = mapped_column(default=0)
    held_s: Mapped[float] = mapped_column(default=0)
    faults: Mapped[int] = mapped_column(default=0)
    """How often a node could not run it."""
    listens: Mapped[bool] = mapped_column(default=False)
    progress: Mapped[dict[str, Any] | None]
    progress_at: Mapped[datetime | None]
    usage: Mapped[dict[str, Any] | None]
    noted_at: Mapped[datetime | None]
    grant_id: Mapped[int | None] = mapped_column(ForeignKey("grants.id"))

    grant: Mapped[Grant | None] = relationship(lazy="joined")
    """The latest."""

    @property
    def holding(self) -> Grant | None:
        return self.grant if self.grant and self.grant.ended_at is None else None

    def seconds(self, state: JobState, now: datetime) -> float:
        """How long it has waited or run, in all."""
        before = self.held_s if state is JobState.RUNNING else self.waited_s
        return before + (max(0.0, (now - self.since).total_seconds()) if self.state is state else 0)
