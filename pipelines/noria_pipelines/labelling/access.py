"""An annotator's or a reviewer's own work, in the portal and in Label Studio."""

from pydantic import Field
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from noria_core.accounts.identity import Identity
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs, transaction
from noria_core.database.tables import Assignment, Desk, Handout, Notice, Round
from noria_core.errors import Forbidden
from noria_core.paging import Page, Paging
from noria_core.records import Record
from noria_core.settings import Service
from noria_core.states import HandoutState
from noria_pipelines.labelling.records import NoticeView, WorkView


class StudioAccess(Record):
    """What Label Studio's guard asks the portal on each request."""

    email: str = Field(description="Label Studio knows people by one. Nothing is ever sent to it.")
    name: str
    projects: tuple[int, ...] = Field(description="Their own desks.")
    open_projects: tuple[int, ...] = Field(description="Those that still take answers.")


@needs(Permission.LABEL)
def my_work(context: Context) -> list[WorkView]:
    rounds = select(Round, Assignment).join(Assignment).where(Round.workspace == context.workspace)
    with context.reading() as session:
        found = session.execute(rounds.where(Round.closed_at.is_(None)).order_by(Round.id)).all()
        views = [_work_view(session, context, *one) for one in found]
    return [view for view in views if view.total or view.to_take]


@needs(Permission.LABEL)
def my_notices(context: Context, paging: Paging) -> Page[NoticeView]:
    query = select(Assignment.plan["name"].as_string(), Notice.message, Notice.created_at).join_from(
        Notice, Assignment
    )
    query = query.where(Notice.workspace == context.workspace, Notice.person == context.actor)
    with context.reading() as session:
        return paging.of(
            session,
            query.order_by(Notice.id.desc()),
            lambda name, message, at: NoticeView(assignment=name, message=message, created_at=at),
        )


def studio_access(identity: Identity) -> StudioAccess:
    if not identity.may_anywhere(Permission.LABEL):
        raise Forbidden("None of your roles opens this tool.")
    desks = select(Desk.studio_id, Desk.workspace, Round.level, Round.closed_at).join_from(Desk, Round)
    with transaction(identity.settings, writing=False) as session:
        found = session.execute(
            desks.where(Desk.person == identity.username, Desk.studio_id.is_not(None))
        ).all()
    own = [
        desk
        for desk in found
        if (Permission.LABEL if desk.level is None else Permission.REVIEW)
        in identity.permissions_in(desk.workspace)
    ]
    return StudioAccess(
        email=identity.username.replace("@", "=") + "@noria.localhost",
        name=identity.name,
        projects=tuple(desk.studio_id for desk in own),
        open_projects=tuple(desk.studio_id for desk in own if desk.closed_at is None),
    )


def _work_view(session: Session, context: Context, row: Round, assignment: Assignment) -> WorkView:
    desk = session.scalar(select(Desk).filter_by(round_id=row.id, person=context.actor))
    had = select(Handout.item_id).filter_by(assignment_id=assignment.id, person=context.actor, counts=True)
    free = select(func.count(Handout.item_id.distinct())).filter_by(
        round_id=row.id, person=None, state=HandoutState.OPEN
    )
    project = desk.studio_id if desk and desk.total else None
    return WorkView(
        **{name: assignment.plan[name] for name in ("name", "instructions", "ends_at")},
        assignment=assignment.id,
        round=row.number,
        review=row.level is not None,
        total=desk.total if desk else 0,
        done=desk.done if desk else 0,
        to_take=session.scalar(
            free.where(Handout.item_id.not_in(had.where(Handout.state != HandoutState.LAPSED)))
        )
        or 0,
        studio_project=project,
        url=f"{context.settings.link_to(Service.LABEL_STUDIO)}/projects/{project}/data" if project else None,
    )
