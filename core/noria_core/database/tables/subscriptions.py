"""Who may call a listing, how much, and with which keys."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from noria_core.database.base import Owned, now, table_args
from noria_core.database.tables.market import Listing
from noria_core.names import DEFAULT_WORKSPACE
from noria_core.states import SubscriptionState


class Subscription(Owned):
    """It belongs to the listing's workspace.

    An account has one for as long as the listing lasts, so its use and its limits outlive a cancellation.
    """

    __tablename__ = "subscriptions"
    __table_args__ = table_args(UniqueConstraint("listing_id", "username"))

    listing_id: Mapped[int] = mapped_column(ForeignKey("listings.id"))
    username: Mapped[str] = mapped_column(index=True)
    # The workspace from which they last asked.
    reader: Mapped[str] = mapped_column(ForeignKey("workspaces.code"), default=DEFAULT_WORKSPACE)
    state: Mapped[SubscriptionState] = mapped_column(default=SubscriptionState.ACTIVE)
    version: Mapped[int | None]
    # Null follows the listing's.
    limits: Mapped[dict[str, Any] | None]
    # The owner's last word was no, so only an approval makes it active again.
    barred: Mapped[bool] = mapped_column(default=False)
    message: Mapped[str] = mapped_column(default="")
    reply: Mapped[str] = mapped_column(default="")
    changed_at: Mapped[datetime] = mapped_column(default=now)

    listing: Mapped[Listing] = relationship(lazy="joined", innerjoin=True)


class ApiKey(Owned):
    """It belongs to the listing's workspace."""

    __tablename__ = "api_keys"
    __table_args__ = table_args(UniqueConstraint("digest"))

    listing_id: Mapped[int] = mapped_column(ForeignKey("listings.id"), index=True)
    subscription_id: Mapped[int] = mapped_column(ForeignKey("subscriptions.id"), index=True)
    # The workspace in which it was made. It works while its maker may call the model from there.
    reader: Mapped[str] = mapped_column(ForeignKey("workspaces.code"))
    name: Mapped[str] = mapped_column(default="")
    version: Mapped[int | None]
    digest: Mapped[str]
    hint: Mapped[str]
    created_by: Mapped[str]
