"""Who may call a listing, how much, and with which keys."""

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from noria_core.database.base import Owned, table_args
from noria_core.database.tables.market import Listing


class Subscription(Owned):
    """It belongs to the listing's workspace."""

    __tablename__ = "subscriptions"
    __table_args__ = table_args()

    listing_id: Mapped[int] = mapped_column(ForeignKey("listings.id"), index=True)
    username: Mapped[str]

    listing: Mapped[Listing] = relationship(lazy="joined")


class ApiKey(Owned):
    __tablename__ = "api_keys"
    __table_args__ = table_args(UniqueConstraint("digest"))

    listing_id: Mapped[int] = mapped_column(ForeignKey("listings.id"), index=True)
    digest: Mapped[str]
    hint: Mapped[str]
    created_by: Mapped[str]

    listing: Mapped[Listing] = relationship(lazy="joined")
