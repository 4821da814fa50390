"""How often models are called, by whom, and how they are rated."""

from datetime import date, datetime

from sqlalchemy import BigInteger, Double, ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from noria_core.database.base import Owned, now, table_args
from noria_core.gateway.tallies import LATENCY_BOUNDS_MS

BANDS = tuple(f"band_{number}" for number in range(len(LATENCY_BOUNDS_MS) + 1))
"""The columns for `Tally.latencies`. As columns, the database can add them up."""


class Counted(Owned):
    """The calls to one version on one day, in UTC. The columns mean what a `Tally`'s fields do."""

    __abstract__ = True

    scene_id: Mapped[int] = mapped_column(ForeignKey("scenes.id", ondelete="CASCADE"))
    day: Mapped[date]
    version: Mapped[int] = mapped_column(default=0)
    calls: Mapped[int] = mapped_column(BigInteger, default=0)
    refused: Mapped[int] = mapped_column(BigInteger, default=0)
    failed: Mapped[int] = mapped_column(BigInteger, default=0)
    seconds: Mapped[float] = mapped_column(Double, default=0)


for _band in BANDS:
    setattr(Counted, _band, mapped_column(BigInteger, default=0, sort_order=1))


class Usage(Counted):
    """Those of one subscription, as one start of the gateway counted them."""

    __tablename__ = "usage"
    __table_args__ = table_args(
        UniqueConstraint("scene_id", "day", "source", "version", "subscription_id"),
        Index(None, "subscription_id", "day", "calls"),
    )

    source: Mapped[str]
    # 0 for Noria's own calls, so it is no foreign key.
    subscription_id: Mapped[int] = mapped_column(default=0)


class DailyUsage(Counted):
    """The sums of `Usage`, so that a chart costs the same however many subscribers there are."""

    __tablename__ = "daily_usage"
    __table_args__ = table_args(
        UniqueConstraint("scene_id", "day", "version"), Index(None, "workspace", "day", "scene_id", "calls")
    )


class Caller(Owned):
    """When a subscription made its last call."""

    __tablename__ = "callers"
    __table_args__ = table_args(UniqueConstraint("subscription_id"))

    subscription_id: Mapped[int] = mapped_column(ForeignKey("subscriptions.id", ondelete="CASCADE"))
    seen_at: Mapped[datetime]


class Visitor(Owned):
    """When an account last used the workspace's pages or its REST API."""

    __tablename__ = "visitors"
    __table_args__ = table_args(UniqueConstraint("workspace", "username"))

    username: Mapped[str]
    seen_at: Mapped[datetime]


class Rating(Owned):
    """It belongs to the listing's workspace."""

    __tablename__ = "ratings"
    __table_args__ = table_args(UniqueConstraint("listing_id", "username"))

    listing_id: Mapped[int] = mapped_column(ForeignKey("listings.id", ondelete="CASCADE"))
    username: Mapped[str]
    # The workspace that its author was in.
    rated_in: Mapped[str] = mapped_column(ForeignKey("workspaces.code"))
    function: Mapped[int]
    accuracy: Mapped[int]
    comment: Mapped[str] = mapped_column(default="")
    # The one that was live.
    version: Mapped[int]
    rated_at: Mapped[datetime] = mapped_column(default=now)
