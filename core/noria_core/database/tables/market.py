"""Listings, their keys, and how often they are called."""

from datetime import date, datetime
from typing import Any

from sqlalchemy import BigInteger, ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from noria_core.database.base import Owned, table_args
from noria_core.database.tables.models import Scene
from noria_core.states import ListingState, ListingType


class Listing(Owned):
    __tablename__ = "listings"
    __table_args__ = table_args(UniqueConstraint("scene_id"))

    scene_id: Mapped[int] = mapped_column(ForeignKey("scenes.id"))
    state: Mapped[ListingState]
    type: Mapped[ListingType]
    live_version: Mapped[int]
    # The versions that were live before, oldest first. Rolling back takes the last.
    earlier: Mapped[list[Any]] = mapped_column(default=list)
    published_at: Mapped[datetime]
    closed_at: Mapped[datetime | None]
    verification: Mapped[dict[str, Any] | None]

    scene: Mapped[Scene] = relationship(lazy="joined")
    versions: Mapped[list["ListedVersion"]] = relationship(lazy="selectin", order_by="ListedVersion.version")


class ListedVersion(Owned):
    __tablename__ = "listed_versions"
    __table_args__ = table_args(UniqueConstraint("listing_id", "version"))

    listing_id: Mapped[int] = mapped_column(ForeignKey("listings.id"))
    version: Mapped[int]
    bento: Mapped[str]
    folder: Mapped[str]
    created_by: Mapped[str]


class ApiKey(Owned):
    __tablename__ = "api_keys"
    __table_args__ = table_args(UniqueConstraint("digest"))

    listing_id: Mapped[int] = mapped_column(ForeignKey("listings.id"), index=True)
    digest: Mapped[str]
    hint: Mapped[str]
    created_by: Mapped[str]

    listing: Mapped[Listing] = relationship(lazy="joined")


class Usage(Owned):
    """The calls that one start of the gateway has answered for a scene on a day, in UTC."""

    __tablename__ = "usage"
    __table_args__ = table_args(
        UniqueConstraint("scene_id", "day", "source"), Index(None, "workspace", "day", "scene_id", "calls")
    )

    scene_id: Mapped[int] = mapped_column(ForeignKey("scenes.id"))
    day: Mapped[date]
    source: Mapped[str]
    calls: Mapped[int] = mapped_column(BigInteger)
