"""Accounts, their roles and credentials, and the audit log."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from noria_core.accounts.permissions import Role
from noria_core.database.base import Numbered, Owned, table_args


class User(Numbered):
    """A person or a service account. Its workspace is the one that made it, whose admins look after it."""

    __tablename__ = "users"
    __table_args__ = table_args(UniqueConstraint("username"), UniqueConstraint("oidc_subject"))

    workspace: Mapped[str | None] = mapped_column(ForeignKey("workspaces.code"))
    username: Mapped[str]
    name: Mapped[str]
    email: Mapped[str | None]
    password_hash: Mapped[str | None]
    oidc_subject: Mapped[str | None]
    service: Mapped[bool] = mapped_column(default=False)
    platform_admin: Mapped[bool] = mapped_column(default=False)
    active: Mapped[bool] = mapped_column(default=True)
    signed_in_at: Mapped[datetime | None]

    memberships: Mapped[list["Membership"]] = relationship(back_populates="user", lazy="selectin")


class Membership(Owned):
    __tablename__ = "memberships"
    __table_args__ = table_args(UniqueConstraint("user_id", "workspace"))

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    role: Mapped[Role]

    user: Mapped[User] = relationship(back_populates="memberships", lazy="joined")


class Purpose(StrEnum):
    SESSION = "session"
    API = "api"
    RESET = "reset"
    INVITATION = "invitation"


class Token(Numbered):
    """The hash of a secret that expires. An invitation has a workspace and a role, and the others a user."""

    __tablename__ = "tokens"
    __table_args__ = table_args(UniqueConstraint("digest"))

    purpose: Mapped[Purpose]
    digest: Mapped[str]
    name: Mapped[str] = mapped_column(default="")
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"), index=True)
    workspace: Mapped[str | None] = mapped_column(ForeignKey("workspaces.code"))
    role: Mapped[Role | None]
    created_by: Mapped[str]
    expires_at: Mapped[datetime]

    user: Mapped[User | None] = relationship(lazy="joined")


class SignInAttempt(Numbered):
    """One that has not succeeded."""

    __tablename__ = "sign_in_attempts"
    __table_args__ = table_args()

    username: Mapped[str]
    address: Mapped[str]


class AuditEntry(Numbered):
    """Who changed what. A change to the platform or to an account has no workspace."""

    __tablename__ = "audit_log"
    __table_args__ = table_args()

    workspace: Mapped[str | None] = mapped_column(ForeignKey("workspaces.code"), index=True)
    actor: Mapped[str]
    action: Mapped[str]
    subject: Mapped[str]
    details: Mapped[dict[str, Any]]
