"""Listings, and the versions that they offer."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from noria_core.database.base import Owned, table_args
from noria_core.database.tables.models import Scene
from noria_core.states import ListingState, ListingType, Visibility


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
    # Null while it is open. In a closed one, null says that `live_version` has never been live.
    closed_at: Mapped[datetime | None]
    verification: Mapped[dict[str, Any] | None]
    traffic: Mapped[dict[str, Any]] = mapped_column(default=dict)
    placement: Mapped[dict[str, Any]] = mapped_column(default=dict)
    category: Mapped[str] = mapped_column(default="tables")
    subcategory: Mapped[str] = mapped_column(default="")
    summary: Mapped[str] = mapped_column(default="")
    notes: Mapped[str] = mapped_column(default="")
    visibility: Mapped[Visibility] = mapped_column(default=Visibility.PRIVATE)
    approval: Mapped[bool] = mapped_column(default=False)
    # For the subscriptions that have none of their own.
    limits: Mapped[dict[str, Any]] = mapped_column(default=dict)

    scene: Mapped[Scene] = relationship(lazy="joined")
    versions: Mapped[list["ListedVersion"]] = relationship(lazy="selectin", order_by="ListedVersion.version")


class ListingShare(Owned):
    """Only a listing whose visibility is `shared` has any."""

    __tablename__ = "listing_shares"
    __table_args__ = table_args(UniqueConstraint("reader", "listing_id"))

    listing_id: Mapped[int] = mapped_column(ForeignKey("listings.id"))
    reader: Mapped[str] = mapped_column(ForeignKey("workspaces.code"))


class ListedVersion(Owned):
    __tablename__ = "listed_versions"
    __table_args__ = table_args(UniqueConstraint("listing_id", "version"))

    listing_id: Mapped[int] = mapped_column(ForeignKey("listings.id"))
    version: Mapped[int]
    bento: Mapped[str]
    folder: Mapped[str]
    created_by: Mapped[str]
