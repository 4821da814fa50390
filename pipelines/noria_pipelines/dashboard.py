"""A workspace at a glance. A part that the actor may not see is null."""

from datetime import date, datetime, timedelta

from pydantic import Field
from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from noria_core.accounts.permissions import Permission
from noria_core.context import Context
from noria_core.database.base import now
from noria_core.database.tables import AssignedItem, Assignment, DailyUsage, Listing, Scene, Training
from noria_core.records import Input, Record
from noria_core.states import AssignmentState, ItemState, ListingState, TrainingState
from noria_pipelines.labelling.access import my_work
from noria_pipelines.labelling.records import AssignmentView, WorkView
from noria_pipelines.labelling.reports import AssignmentSearch, list_assignments
from noria_pipelines.market.usage import daily_calls, days_until_today
from noria_pipelines.runs.status import TrainingView
from noria_pipelines.runs.watching import TrainingSearch, list_trainings

_RANKED = 8
_RECENT = 5


class Period(Input):
    days: int = Field(7, ge=1, le=90, description="Whole days in UTC, today among them.")


class Figure(Record):
    value: float
    before: float = Field(description="Calls in the period before; anything else, as this period began.")


class RankedService(Record):
    code: str
    name: str
    calls: int
    week: tuple[int, ...] = Field(description="Calls on each of the last seven days.")


class Building(Record):
    scenes: Figure
    scenes_by_kind: dict[str, int]
    models: Figure
    publish_rate: Figure = Field(description="The share of the models that are published.")
    trainings: dict[TrainingState, int]
    recent_trainings: tuple[TrainingView, ...]


class Serving(Record):
    published: Figure
    calls: Figure
    calls_by_day: dict[date, int]
    services: tuple[RankedService, ...]


class Labelling(Record):
    """The totals are null for those who see only their own work."""

    my_work: tuple[WorkView, ...]
    assignments: int | None = None
    running: int | None = None
    items: int | None = None
    items_done: int | None = None
    recent: tuple[AssignmentView, ...] = ()


class Dashboard(Record):
    days: int
    building: Building | None
    serving: Serving | None
    labelling: Labelling | None


def read_dashboard(context: Context, period: Period) -> Dashboard:
    start = now().replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=period.days - 1)
    with context.reading() as session:
        return Dashboard(
            days=period.days,
            building=_building(session, context, start) if context.may(Permission.READ) else None,
            serving=_serving(session, context, start, period.days) if context.may(Permission.CALL) else None,
            labelling=_labelling(session, context) if context.may(Permission.LABEL) else None,
        )


def _building(session: Session, context: Context, start: datetime) -> Building:
    def scenes(*which: ColumnElement[bool]) -> int:
        return (
            session.scalar(select(func.count(Scene.id)).filter_by(workspace=context.workspace).where(*which))
            or 0
        )

    versions = select(Training.id).where(Training.scene_id == Scene.id, Training.model_version > 0)
    models = scenes(versions.exists()), scenes(versions.where(Training.created_at < start).exists())
    published = _published(session, context, start)
    kinds = select(Scene.kind, func.count()).filter_by(workspace=context.workspace).group_by(Scene.kind)
    states = (
        select(Training.state, func.count()).filter_by(workspace=context.workspace).group_by(Training.state)
    )
    return Building(
        scenes=Figure(value=scenes(), before=scenes(Scene.created_at < start)),
        scenes_by_kind=dict(session.execute(kinds).all()),
        models=Figure(value=models[0], before=models[1]),
        publish_rate=Figure(
            value=published.value / (models[0] or 1), before=published.before / (models[1] or 1)
        ),
        trainings=dict.fromkeys(TrainingState, 0) | dict(session.execute(states).all()),
        recent_trainings=tuple(list_trainings(context, TrainingSearch(page_size=_RECENT)).items),
    )


def _published(session: Session, context: Context, start: datetime) -> Figure:
    listings = select(func.count(Listing.id)).filter_by(workspace=context.workspace)
    is_open = Listing.state == ListingState.PUBLISHED
    was_open = (Listing.published_at < start) & (is_open | (Listing.closed_at >= start))
    value, before = (session.scalar(listings.where(which)) or 0 for which in (is_open, was_open))
    return Figure(value=value, before=before)


def _serving(session: Session, context: Context, start: datetime, count: int) -> Serving:
    days, calls = days_until_today(2 * count), func.sum(DailyUsage.calls)
    own = DailyUsage.workspace == context.workspace
    by_day = dict(
        session.execute(
            select(DailyUsage.day, calls).where(own, DailyUsage.day >= days[0]).group_by(DailyUsage.day)
        ).all()
    )
    totals = [int(by_day.get(day, 0)) for day in days]
    called = (
        select(DailyUsage.scene_id, calls.label("calls"))
        .where(own, DailyUsage.day >= days[count])
        .group_by(DailyUsage.scene_id)
        .subquery()
    )
    ranking = (
        select(Scene, func.coalesce(called.c.calls, 0).label("total"))
        .join(Listing)
        .outerjoin(called, called.c.scene_id == Scene.id)
        .where(Scene.workspace == context.workspace, Listing.state == ListingState.PUBLISHED)
    )
    top = session.execute(
        ranking.order_by(func.coalesce(called.c.calls, 0).desc(), Scene.code).limit(_RANKED)
    ).all()
    weeks = daily_calls(session, [scene.id for scene, _ in top], days_until_today(7))
    return Serving(
        published=_published(session, context, start),
        calls=Figure(value=sum(totals[count:]), before=sum(totals[:count])),
        calls_by_day=dict(zip(days[count:], totals[count:], strict=True)),
        services=tuple(
            RankedService(code=scene.code, name=scene.name, calls=total, week=tuple(weeks[scene.id]))
            for scene, total in top
        ),
    )


def _labelling(session: Session, context: Context) -> Labelling:
    own = tuple(my_work(context))
    if not context.may(Permission.READ):
        return Labelling(my_work=own)
    states = (
        select(Assignment.state, func.count())
        .filter_by(workspace=context.workspace)
        .group_by(Assignment.state)
    )
    items = (
        select(AssignedItem.state, func.count())
        .filter_by(workspace=context.workspace)
        .group_by(AssignedItem.state)
    )
    by_state, by_item = dict(session.execute(states).all()), dict(session.execute(items).all())
    return Labelling(
        my_work=own,
        assignments=sum(by_state.values()),
        running=by_state.get(AssignmentState.RUNNING, 0),
        items=sum(
            count for state, count in by_item.items() if state not in (ItemState.KNOWN, ItemState.POOL)
        ),
        items_done=by_item.get(ItemState.DONE, 0),
        recent=tuple(list_assignments(context, AssignmentSearch(page_size=_RECENT)).items),
    )
