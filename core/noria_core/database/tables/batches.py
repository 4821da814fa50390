"""Batch scoring."""

from sqlalchemy.orm import Mapped

from noria_core.database.base import Owned, table_args


class Batch(Owned):
    __tablename__ = "batches"
    __table_args__ = table_args()

    created_by: Mapped[str]
