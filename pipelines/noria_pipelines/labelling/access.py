"""The rounds that someone may see, in the portal and in Label Studio."""

from pydantic import Field
from sqlalchemy import select

from noria_core.accounts.identity import Identity
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs, transaction
from noria_core.database.tables import Membership, Round, User
from noria_core.errors import Forbidden
from noria_core.paging import Page, Paging
from noria_core.records import Record
from noria_pipelines.labelling.records import RoundStatus, studio_email


class StudioAccess(Record):
    """What Label Studio's guard asks the portal on each request."""

    email: str
    name: str
    projects: tuple[int, ...]
    open_projects: tuple[int, ...] = Field(description="Those that still take votes.")
    reviewed_projects: tuple[int, ...] = Field(description="Those in which others' votes may be removed.")
    colleagues: tuple[str, ...] = Field(description="The only accounts that they may see.")


@needs(Permission.LABEL)
def list_rounds(context: Context, paging: Paging) -> Page[RoundStatus]:
    query = context.select(Round).order_by(Round.closed_at.is_not(None), Round.id.desc())
    with context.reading() as session:
        return paging.of(session, query, lambda row: RoundStatus.of(row, context.settings))


def studio_access(identity: Identity) -> StudioAccess:
    if not identity.may_anywhere(Permission.LABEL):
        raise Forbidden("None of your roles opens this tool.")
    rounds = select(Round.project_id, Round.workspace, Round.closed_at).where(Round.project_id.is_not(None))
    people = select(User.username).distinct()
    if not identity.platform_admin:
        theirs = [code for code in identity.roles if Permission.LABEL in identity.permissions_in(code)]
        rounds = rounds.where(Round.workspace.in_(theirs))
        people = people.join(Membership).where(Membership.workspace.in_(theirs))
    with transaction(identity.settings, writing=False) as session:
        found, names = session.execute(rounds).all(), session.scalars(people).all()
    return StudioAccess(
        email=studio_email(identity.username),
        name=identity.name,
        projects=tuple(row.project_id for row in found),
        open_projects=tuple(row.project_id for row in found if row.closed_at is None),
        reviewed_projects=tuple(
            row.project_id for row in found if Permission.REVIEW in identity.permissions_in(row.workspace)
        ),
        colleagues=tuple(map(studio_email, names)),
    )
