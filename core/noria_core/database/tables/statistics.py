"""How often models are called, and how they are rated."""

from datetime import date

from sqlalchemy import BigInteger, ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from noria_core.database.base import Owned, table_args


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


class Rating(Owned):
    """It belongs to the listing's workspace."""

    __tablename__ = "ratings"
    __table_args__ = table_args(UniqueConstraint("listing_id", "username"))

    listing_id: Mapped[int] = mapped_column(ForeignKey("listings.id", ondelete="CASCADE"))
    username: Mapped[str]
    function: Mapped[int]
    accuracy: Mapped[int]
