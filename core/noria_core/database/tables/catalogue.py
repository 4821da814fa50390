"""The label catalogue."""

from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from noria_core.database.base import Numbered, table_args


class Level(StrEnum):
    INDUSTRY = "industry"
    CATEGORY = "category"
    LABEL = "label"


class CatalogueEntry(Numbered):
    """One without a workspace is the system's. No row is ever deleted, so no code is used twice."""

    __tablename__ = "catalogue"
    __table_args__ = table_args(UniqueConstraint("code"))

    workspace: Mapped[str | None] = mapped_column(ForeignKey("workspaces.code"))
    level: Mapped[Level]
    parent_id: Mapped[int | None] = mapped_column(ForeignKey("catalogue.id"), index=True)
    code: Mapped[str]
    name: Mapped[str]
    aliases: Mapped[list[Any]] = mapped_column(default=list)
    exclusive: Mapped[bool] = mapped_column(default=True)
    retired: Mapped[bool] = mapped_column(default=False)
