"""Links with which one person joins a workspace, under a user name of their choice or one that they have."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from noria_core.accounts import tokens
from noria_core.accounts.identity import Identity
from noria_core.accounts.passwords import hash_password
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs, transaction
from noria_core.database.base import now
from noria_core.database.tables import Membership, Purpose, Token, User
from noria_core.errors import Conflict, NotFound
from noria_core.paging import Page, Paging
from noria_core.settings import Service, Settings
from noria_pipelines.accounts import users
from noria_pipelines.accounts.records import InvitationView, Link, NewInvitation, Registration
from noria_pipelines.accounts.sessions import open_session
from noria_pipelines.market.gateway import rebuild_snapshot


@needs(Permission.PEOPLE)
def invite(context: Context, new: NewInvitation) -> Link:
    with context.writing() as session:
        row, secret = tokens.issue(
            session,
            Purpose.INVITATION,
            users.LINK_LIFE,
            workspace=context.workspace,
            created_by=context.actor,
            **new.model_dump(),
        )
    context.audit("invitation.created", new.name, role=new.role)
    return Link(
        id=row.id, link=f"{context.settings.link_to(Service.PORTAL)}/join/{secret}", expires_at=row.expires_at
    )


@needs(Permission.PEOPLE)
def list_invitations(context: Context, paging: Paging) -> Page[InvitationView]:
    query = select(Token).where(Token.workspace == context.workspace, Token.expires_at > now())
    with context.reading() as session:
        return paging.of(session, query.order_by(Token.id.desc()), _view)


@needs(Permission.PEOPLE)
def revoke_invitation(context: Context, invitation_id: int) -> None:
    with context.writing() as session:
        row = session.scalar(select(Token).filter_by(id=invitation_id, workspace=context.workspace))
        if row is None:
            raise NotFound(f"There is no invitation {invitation_id} in this workspace.")
        session.delete(row)
    context.audit("invitation.revoked", row.name)


def read_invitation(settings: Settings, secret: str) -> InvitationView:
    with transaction(settings, writing=False) as session:
        return _view(_valid(session, settings, secret))


def register(settings: Settings, secret: str, new: Registration) -> str:
    """Make the account, and return the secret of its first session."""
    invitation = read_invitation(settings, secret)
    hashed = hash_password(new.password)
    with transaction(settings) as session:
        if users.find_user(session, new.username):
            raise Conflict(f'The user name "{new.username}" is taken. Choose another.')
        user = User(
            workspace=invitation.workspace,
            username=new.username,
            name=new.name or new.username,
            password_hash=hashed,
            memberships=[],
        )
        session.add(user)
        _join(session, settings, secret, user)
        opened = open_session(session, settings, user, "invitation")
    _audit(settings, invitation, new.username)
    return opened


def accept(identity: Identity, secret: str) -> None:
    invitation = read_invitation(identity.settings, secret)
    if invitation.workspace in identity.roles:
        raise Conflict(f'"{identity.username}" is a member already.')
    with transaction(identity.settings) as session:
        _join(session, identity.settings, secret, users.own_or_managed(session, identity, identity.username))
    _audit(identity.settings, invitation, identity.username)
    rebuild_snapshot(identity.settings)


def _join(session: Session, settings: Settings, secret: str, user: User) -> None:
    row = _valid(session, settings, secret)
    user.memberships.append(Membership(workspace=row.workspace, role=row.role))
    session.delete(row)
    session.flush()


def _audit(settings: Settings, invitation: InvitationView, username: str) -> None:
    context = Context(settings, username, invitation.workspace)
    context.audit("member.added", username, role=invitation.role, invited_by=invitation.created_by)


def _valid(session: Session, settings: Settings, secret: str) -> Token:
    row = tokens.find(session, secret, Purpose.INVITATION)
    issuer = row and users.issuer_of(session, settings, row.created_by)
    if row and issuer and Permission.PEOPLE in issuer.permissions_in(str(row.workspace)):
        return row
    raise NotFound("This link has been used or has expired. Ask an admin for a new one.")


def _view(row: Token) -> InvitationView:
    return InvitationView.model_validate(row, from_attributes=True)
