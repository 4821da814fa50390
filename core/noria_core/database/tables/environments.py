"""The environments that workspaces have named."""

from typing import Any

from sqlalchemy import UniqueConstraint
from sqlalchemy.orm import Mapped

from noria_core.database.base import Owned, table_args


class NamedEnvironment(Owned):
    __tablename__ = "environments"
    __table_args__ = table_args(UniqueConstraint("workspace", "code"))

    code: Mapped[str]
    created_by: Mapped[str]
    python: Mapped[str | None]
    standalone: Mapped[bool]
    asked: Mapped[list[Any]]
    pins: Mapped[list[Any]]
