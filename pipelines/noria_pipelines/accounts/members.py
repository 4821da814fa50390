"""Who belongs to a workspace, and in which role."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from noria_core.accounts.identity import Identity
from noria_core.accounts.permissions import Permission, Role
from noria_core.context import Context, needs
from noria_core.database.tables import Membership, User
from noria_core.errors import Conflict, NotFound
from noria_core.paging import Page, Search
from noria_pipelines.accounts import users
from noria_pipelines.accounts.records import AccountView, AddedMember, NewMember, folded
from noria_pipelines.market.gateway import rebuild_snapshot
from noria_pipelines.market.rights import follow_rights


@needs(Permission.PEOPLE)
def list_members(context: Context, identity: Identity, search: Search) -> Page[AccountView]:
    query = select(User).join(Membership).where(Membership.workspace == context.workspace)
    query = query.where(search.within(User.username, User.name, User.email)).order_by(User.username)
    with context.reading() as session:
        return search.of(session, query, lambda user: users.view_of(identity, user, context.workspace))


@needs(Permission.PEOPLE)
def add_members(context: Context, people: Sequence[NewMember]) -> list[AddedMember]:
    """All of them or, after a refusal, none."""
    with context.writing() as session:
        added = [_add(session, context, person) for person in people]
    for person in people:
        context.audit("member.added", person.username, role=person.role)
    rebuild_snapshot(context.settings)
    return added


@needs(Permission.PEOPLE)
def change_role(context: Context, username: str, role: Role) -> None:
    with context.writing() as session:
        _other_member(session, context, username).role = role
    context.audit("member.changed", folded(username), role=role)
    follow_rights(context.settings, folded(username))


@needs(Permission.PEOPLE)
def remove_member(context: Context, username: str) -> None:
    """Their work stays. Their keys to the workspace's models stop working."""
    with context.writing() as session:
        session.delete(_other_member(session, context, username))
    context.audit("member.removed", folded(username))
    follow_rights(context.settings, folded(username))


def _add(session: Session, context: Context, person: NewMember) -> AddedMember:
    user, link = users.find_user(session, person.username), None
    if user is None:
        if person.email and session.scalar(select(User).where(User.email == folded(person.email))):
            raise Conflict(f'Another account has the e-mail address "{person.email}".')
        user = User(
            workspace=context.workspace,
            username=person.username,
            name=person.name or person.username,
            email=person.email and folded(person.email),
            service=person.service,
            memberships=[],
        )
        session.add(user)
        session.flush()
        link = (
            None if user.service else users.password_link(session, context.settings, context.actor, user).link
        )
    elif any(membership.workspace == context.workspace for membership in user.memberships):
        raise Conflict(f'"{user.username}" is a member already.')
    elif person.service != user.service or (user.service and user.workspace != context.workspace):
        raise Conflict(f'The user name "{user.username}" is taken. Choose another.')
    elif user.workspace != context.workspace and not _manages(session, context, user):
        raise Conflict(f'The user name "{user.username}" is taken. If it is this person\'s, invite them.')
    user.memberships.append(Membership(workspace=context.workspace, role=person.role))
    return AddedMember(username=user.username, role=person.role, link=link)


def _manages(session: Session, context: Context, user: User) -> bool:
    actor = users.issuer_of(session, context.settings, context.actor)
    return users.manages(actor, user)


def _other_member(session: Session, context: Context, username: str) -> Membership:
    found = session.scalar(context.select(Membership).join(User).where(User.username == folded(username)))
    if found is None:
        raise NotFound(f'"{username}" is not a member of this workspace.')
    if found.user.username == context.actor and not found.user.platform_admin:
        raise Conflict("You cannot change your own role. Ask another admin.")
    return found
