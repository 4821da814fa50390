"""Monitors, the windows of logged rows that they have judged, and their alarms."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import BigInteger, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from noria_core.database.base import Owned, table_args
from noria_core.database.tables.models import Scene


class AlarmKind(StrEnum):
    DRIFT = "drift"
    ACCURACY = "accuracy"
    CONTRACT = "contract"
    REFUSALS = "refusals"


class Monitor(Owned):
    __tablename__ = "monitors"
    __table_args__ = table_args(UniqueConstraint("scene_id"))

    scene_id: Mapped[int] = mapped_column(ForeignKey("scenes.id", ondelete="CASCADE"))
    active: Mapped[bool] = mapped_column(default=False)
    watch: Mapped[dict[str, Any]] = mapped_column(default=dict)
    # Apprise URLs, which may hold passwords.
    addresses: Mapped[list[Any]] = mapped_column(default=list)
    looked_at: Mapped[datetime | None]
    failure: Mapped[str | None]

    scene: Mapped[Scene] = relationship(lazy="joined")


class Window(Owned):
    """The rows that one version answered between two cursors of the log, both included."""

    __tablename__ = "monitor_windows"
    __table_args__ = table_args(UniqueConstraint("scene_id", "last_cursor"))

    scene_id: Mapped[int] = mapped_column(ForeignKey("scenes.id", ondelete="CASCADE"))
    version: Mapped[int]
    # Among those of its version, from 1.
    number: Mapped[int]
    first_cursor: Mapped[int] = mapped_column(BigInteger)
    last_cursor: Mapped[int] = mapped_column(BigInteger)
    first_at: Mapped[datetime]
    last_at: Mapped[datetime]
    rows: Mapped[int]
    findings: Mapped[dict[str, Any]]
    # Null until truth comes in.
    accuracy: Mapped[dict[str, Any] | None]


class Alarm(Owned):
    """One episode, however many windows it lasts."""

    __tablename__ = "alarms"
    __table_args__ = table_args()

    scene_id: Mapped[int] = mapped_column(ForeignKey("scenes.id", ondelete="CASCADE"), index=True)
    version: Mapped[int]
    kind: Mapped[AlarmKind]
    reason: Mapped[str]
    told: Mapped[bool] = mapped_column(default=False)
    ended_at: Mapped[datetime | None]
