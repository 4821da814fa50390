"""What is asked for, and what is shown, about workspaces and accounts."""

import re
import unicodedata
from datetime import datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from noria_core.accounts.permissions import Permission, Role
from noria_core.records import Input, Name, Record
from noria_core.secrets import SERVICE_USER

SELF = "me"
MAX_TOKEN_DAYS = 3650


def folded(username: str) -> str:
    return unicodedata.normalize("NFKC", username).strip().lower()


def _username(typed: str) -> str:
    username = folded(typed)
    if not re.fullmatch(r"[a-z0-9][a-z0-9._@+-]{0,99}", username):
        raise ValueError("a user name has letters, digits and . _ @ + -, and begins with a letter or a digit")
    if username in (SELF, SERVICE_USER):
        raise ValueError("that name is reserved")
    return username


def _role(typed: object) -> object:
    return re.sub(r"[\s_-]+", "-", typed.strip().lower()) if isinstance(typed, str) else typed


Username = Annotated[str, AfterValidator(_username)]
Email = Annotated[str, StringConstraints(strip_whitespace=True, max_length=254, pattern=r"^[^@\s]+@[^@\s]+$")]
TypedRole = Annotated[Role, BeforeValidator(_role)]


class NewWorkspace(Input):
    code: str = Field(max_length=100)
    name: Name | None = None


class WorkspaceChange(Input):
    name: Name


class WorkspaceView(Record):
    code: str
    name: str
    role: Role | None = Field(description="Yours. A platform admin needs none.")
    permissions: tuple[Permission, ...]


class NewMember(Input):
    """A new account is made, or one that you look after joins. Anyone else needs an invitation."""

    username: Username
    role: TypedRole
    name: Name | None = None
    email: Email | None = None
    service: bool = Field(False, description="A service account has tokens, and never signs in.")


class RoleChange(Input):
    role: TypedRole


class AccountChange(Input):
    name: Name | None = None
    active: bool | None = None
    platform_admin: bool | None = None


class PasswordChange(Input):
    current: str = Field(max_length=1000)
    new: str = Field(max_length=1000)


class Registration(Input):
    username: Username
    name: Name | None = None
    password: str


class AccountView(Record):
    username: str
    name: str
    email: str | None
    service: bool
    active: bool
    platform_admin: bool
    roles: dict[str, Role] = Field(description="By workspace. A member list gives only its own.")
    signed_in_at: datetime | None
    managed: bool = Field(description="Whether you may reset and deactivate it.")


class AddedMember(Record):
    username: str
    role: Role
    link: str | None = Field(description="Where a new person sets a password. It is shown this once.")


class Link(Record):
    """Whoever holds it can use it, once. It is shown only now."""

    id: int
    link: str
    expires_at: datetime


class NewToken(Input):
    name: Name
    days: int = Field(90, ge=1, le=MAX_TOKEN_DAYS)


class TokenView(Record):
    id: int
    name: str
    created_by: str
    created_at: datetime
    expires_at: datetime


class IssuedToken(TokenView):
    token: str = Field(description="Shown this once: Noria stores its hash.")


class NewInvitation(Input):
    role: TypedRole
    name: Name = Field(description="Whom it is for.")


class InvitationView(TokenView):
    workspace: str
    role: Role


class AuditView(Record):
    created_at: datetime
    workspace: str | None
    actor: str
    action: str
    subject: str
    details: dict[str, Any]
