"""Looking after accounts: their names, passwords and standing."""

from datetime import timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from noria_core.accounts import tokens
from noria_core.accounts.identity import Identity
from noria_core.accounts.passwords import hash_password
from noria_core.accounts.permissions import Permission, Role
from noria_core.context import transaction
from noria_core.database.tables import Membership, Purpose, User
from noria_core.errors import Conflict, Forbidden, NotFound, Refusal
from noria_core.names import DEFAULT_WORKSPACE
from noria_core.paging import Page, Search
from noria_core.secrets import ADMIN_USER, load_secrets
from noria_core.settings import Service, Settings
from noria_pipelines.accounts.records import SELF, AccountChange, AccountView, Link, folded
from noria_pipelines.market.rights import follow_rights

LINK_LIFE = timedelta(days=7)


def ensure_admin(settings: Settings) -> None:
    """Make the first account, with the password in the secrets file."""
    with transaction(settings) as session:
        if find_user(session, ADMIN_USER) is None:
            session.add(
                User(
                    username=ADMIN_USER,
                    name="Admin",
                    password_hash=hash_password(load_secrets(settings.paths).admin_password),
                    platform_admin=True,
                    memberships=[Membership(workspace=DEFAULT_WORKSPACE, role=Role.WORKSPACE_ADMIN)],
                )
            )


def find_user(session: Session, username: str) -> User | None:
    return session.scalar(select(User).where(User.username == folded(username)))


def manages(identity: Identity, user: User) -> bool:
    """Resetting a password gives all that the account has, so the admin must have all of that already."""
    workspaces = {user.workspace or "", *(membership.workspace for membership in user.memberships)}
    theirs = all(Permission.PEOPLE in identity.permissions_in(code) for code in workspaces)
    return identity.platform_admin or (theirs and not user.platform_admin)


def own_or_managed(session: Session, identity: Identity, username: str) -> User:
    user = find_user(session, identity.username if username == SELF else username)
    if user and (user.username == identity.username or manages(identity, user)):
        return user
    if identity.platform_admin:
        raise NotFound(f'There is no account "{username}".')
    raise Forbidden("Only a platform admin, or the admin of all its workspaces, may look after an account.")


def view_of(identity: Identity, user: User, workspace: str | None = None) -> AccountView:
    shown = {name: getattr(user, name) for name in AccountView.model_fields.keys() - {"roles", "managed"}}
    roles = {one.workspace: one.role for one in user.memberships if workspace in (None, one.workspace)}
    return AccountView(
        **shown, roles=roles, managed=manages(identity, user) and user.username != identity.username
    )


def get_account(identity: Identity, username: str) -> AccountView:
    with transaction(identity.settings, writing=False) as session:
        return view_of(identity, own_or_managed(session, identity, username))


def list_accounts(identity: Identity, search: Search) -> Page[AccountView]:
    identity.require_platform_admin()
    query = select(User).where(search.within(User.username, User.name, User.email)).order_by(User.username)
    with transaction(identity.settings, writing=False) as session:
        return search.of(session, query, lambda user: view_of(identity, user))


def change_account(identity: Identity, username: str, change: AccountChange) -> AccountView:
    """Deactivating ends the account's sessions and tokens, and pauses its keys."""
    values = change.model_dump(exclude_none=True)
    with transaction(identity.settings) as session:
        user = own_or_managed(session, identity, username)
        if change.platform_admin is not None:
            identity.require_platform_admin()
        if user.username == identity.username and False in (change.active, change.platform_admin):
            raise Conflict("You cannot deactivate or demote yourself. Ask another admin.")
        if change.platform_admin and user.service:
            raise Conflict("A service account cannot be a platform admin.")
        for name, value in values.items():
            setattr(user, name, value)
        if change.active is False:
            tokens.revoke_all(session, user.id, *Purpose)
        identity.audit(session, "account.changed", user, **values)
    if values.keys() - {"name"}:
        follow_rights(identity.settings, user.username)
    return view_of(identity, user)


def reset_link(identity: Identity, username: str) -> Link:
    """A link that sets the password. The old one holds until the link is used."""
    with transaction(identity.settings) as session:
        user = own_or_managed(session, identity, username)
        if not manages(identity, user):
            raise Forbidden("Change your own password on your account page, or ask an admin for a link.")
        if user.service or not user.active:
            raise Refusal(f'"{user.username}" cannot sign in, so it has no use for a password.')
        identity.audit(session, "account.reset-link", user)
        return password_link(session, identity.settings, identity.username, user)


def password_link(session: Session, settings: Settings, actor: str, user: User) -> Link:
    tokens.revoke_all(session, user.id, Purpose.RESET)
    row, secret = tokens.issue(session, Purpose.RESET, LINK_LIFE, user_id=user.id, created_by=actor)
    return Link(
        id=row.id, link=f"{settings.link_to(Service.PORTAL)}/reset/{secret}", expires_at=row.expires_at
    )


def issuer_of(session: Session, settings: Settings, username: str) -> Identity:
    """Who made a link, as they stand now. A link is worth no more than its maker's present rights."""
    user = find_user(session, username)
    if user and user.username == ADMIN_USER:
        return Identity(settings, ADMIN_USER, user.name, platform_admin=True)
    return Identity.of(settings, user) if user and user.active else Identity(settings, username, username)
