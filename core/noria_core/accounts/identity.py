"""From a token to the account behind it, and from an account to its context in a workspace."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from hmac import compare_digest
from typing import Self

from sqlalchemy import select
from sqlalchemy.orm import Session

from noria_core.accounts import tokens
from noria_core.accounts.permissions import Permission, Role, permissions_of
from noria_core.context import Context, transaction
from noria_core.database.base import Workspace
from noria_core.database.tables import AuditEntry, Purpose, User
from noria_core.errors import Forbidden, NotFound, Unauthenticated
from noria_core.secrets import ADMIN_USER, SERVICE_USER, load_secrets
from noria_core.settings import Settings

known_secrets = cache(load_secrets)


@dataclass(frozen=True)
class Identity:
    settings: Settings
    username: str
    name: str
    platform_admin: bool = False
    roles: Mapping[str, Role] = field(default_factory=dict)
    is_noria: bool = False
    """Noria itself, calling one of its tools for the user that it names."""

    @classmethod
    def of(cls, settings: Settings, user: User) -> Self:
        roles = {membership.workspace: membership.role for membership in user.memberships}
        return cls(settings, user.username, user.name, user.platform_admin, roles)

    def permissions_in(self, workspace: str) -> frozenset[Permission]:
        return frozenset(Permission) if self.platform_admin else permissions_of(self.roles.get(workspace))

    def may_anywhere(self, permission: Permission) -> bool:
        return self.platform_admin or any(permission in self.permissions_in(code) for code in self.roles)

    def enter(self, workspace: str) -> Context:
        """A workspace that is not theirs looks the same as one that does not exist."""
        permissions = self.permissions_in(workspace)
        with transaction(self.settings, writing=False) as session:
            if not permissions or session.get(Workspace, workspace) is None:
                raise NotFound(f'You have no workspace "{workspace}".')
        return Context(self.settings, self.username, workspace, permissions)

    def require_platform_admin(self) -> None:
        if not self.platform_admin:
            raise Forbidden("Only a platform admin may do this.")

    def audit(self, session: Session, action: str, user: User, **details: object) -> None:
        """Note a change to an account, where the admins who look after it will see it."""
        session.add(
            AuditEntry(
                workspace=user.workspace,
                actor=self.username,
                action=action,
                subject=user.username,
                details=details,
            )
        )

    def audit_platform(self, session: Session, action: str, subject: str, /, **details: object) -> None:
        session.add(AuditEntry(actor=self.username, action=action, subject=subject, details=details))


def identify(settings: Settings, token: str) -> Identity:
    if compare_digest(token.encode(), known_secrets(settings.paths).api_token.encode()):
        return owner(settings)
    with transaction(settings, writing=False) as session:
        row = tokens.find(session, token, Purpose.SESSION, Purpose.API)
        if row is None or row.user is None or not row.user.active:
            raise Unauthenticated("This token is not known. It may be mistyped, expired or revoked.")
        return Identity.of(settings, row.user)


def owner(settings: Settings) -> Identity:
    """Whoever can read the home folder acts as `admin`, whatever has become of that account."""
    with transaction(settings, writing=False) as session:
        user = session.scalar(select(User).where(User.username == ADMIN_USER))
        identity = Identity.of(settings, user) if user else Identity(settings, ADMIN_USER, ADMIN_USER)
    return replace(identity, platform_admin=True)


def as_themselves(context: Context) -> Context:
    """A DAG's step is trusted. This is its actor with only the permissions that their role gives."""
    with transaction(context.settings, writing=False) as session:
        user = session.scalar(select(User).where(User.username == context.actor))
        if user is None or user.username == ADMIN_USER:
            return context
        return replace(
            context, permissions=Identity.of(context.settings, user).permissions_in(context.workspace)
        )


def service_token(settings: Settings, actor: str = SERVICE_USER) -> str:
    return known_secrets(settings.paths).token_for(actor)


def identify_in_tool(settings: Settings, token: str) -> Identity:
    actor = token.partition(":")[2]
    if compare_digest(token.encode(), service_token(settings, actor).encode()):
        return Identity(settings, actor, actor, platform_admin=True, is_noria=True)
    return identify(settings, token)
