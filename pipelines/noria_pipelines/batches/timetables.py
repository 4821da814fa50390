"""Timetables. Airflow keeps their times: each is a DAG whose one task starts a batch."""

from contextlib import suppress
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from croniter import croniter
from sqlalchemy import delete

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.base import now
from noria_core.database.tables import Batch, Scene, Timetable
from noria_core.errors import NoriaError, NotFound, Refusal
from noria_core.paging import Page
from noria_pipelines.batches import control
from noria_pipelines.batches.admission import admit
from noria_pipelines.batches.records import (
    BatchRequest,
    NewTimetable,
    Scoring,
    TimetableSearch,
    TimetableView,
)
from noria_pipelines.batches.roster import Times, dag_code, write_roster
from noria_pipelines.runs.airflow import dag_page, delete_dag
from noria_pipelines.scenes.lookup import get_scene

_SHOWN = ("version", "dataset", "dataset_version", "file", "keep")


@needs(Permission.READ)
def list_timetables(context: Context, search: TimetableSearch) -> Page[TimetableView]:
    query = context.select(Timetable).join(Scene).where(search.within(Scene.name, Scene.code))
    if search.model:
        query = query.where(Timetable.scene_id == get_scene(context, search.model).id)
    with context.reading() as session:
        return search.of(session, query.order_by(Timetable.id.desc()), lambda row: _view(context, row))


@needs(Permission.TRAIN)
def create_timetable(context: Context, new: NewTimetable) -> TimetableView:
    """What would refuse a batch now refuses the timetable."""
    if bool(new.dataset) == bool(new.file):
        raise Refusal("A timetable needs either a dataset or a file from the inbox.")
    request = BatchRequest(**new.model_dump(include=set(Scoring.model_fields)))
    timetable = Timetable(
        scene_id=admit(context, request).listing.scene_id,
        created_by=context.actor,
        request=request.model_dump(mode="json"),
        since=now(),
        **new.model_dump(include={"cron", "timezone", "retain"}),
    )
    return _changed(context, "timetable.created", context.add(timetable))


@needs(Permission.TRAIN)
def pause_timetable(context: Context, number: int) -> TimetableView:
    """A batch that it has started goes on."""
    return _changed(context, "timetable.paused", context.update(get(context, number), since=None))


@needs(Permission.TRAIN)
def resume_timetable(context: Context, number: int) -> TimetableView:
    timetable = get(context, number)
    return _changed(context, "timetable.resumed", context.update(timetable, since=timetable.since or now()))


@needs(Permission.TRAIN)
def delete_timetable(context: Context, number: int) -> None:
    """Its batches stay."""
    timetable = get(context, number)
    if timetable.created_by != context.actor:
        context.require(Permission.DELETE)
    _drop(context, timetable)
    context.audit("timetable.deleted", timetable.scene.code, timetable=number, cron=timetable.cron)


def drop_all_of(context: Context, scene: Scene) -> None:
    """The timetables and the batches of a scene that is being deleted."""
    for timetable in context.all(context.select(Timetable).filter_by(scene_id=scene.id)):
        _drop(context, timetable)
    for batch in context.all(context.select(Batch).filter_by(scene_id=scene.id)):
        control.drop(context, batch)


def get(context: Context, number: int) -> Timetable:
    try:
        return context.get(Timetable, number)
    except NotFound:
        raise NotFound(f"There is no timetable {number} in this workspace.") from None


def _drop(context: Context, timetable: Timetable) -> None:
    with context.writing() as session:
        session.execute(delete(Timetable).filter_by(id=timetable.id))
    _tell_airflow(context)
    # Otherwise Airflow hides the DAG some time after its file has stopped making it.
    with suppress(NoriaError):
        delete_dag(context, dag_code(timetable.id))


def _changed(context: Context, action: str, timetable: Timetable) -> TimetableView:
    _tell_airflow(context)
    context.audit(action, timetable.scene.code, timetable=timetable.id, cron=timetable.cron)
    return _view(context, timetable)


def _tell_airflow(context: Context) -> None:
    with context.lock("timetables"):
        rows = context.all(context.select(Timetable).order_by(Timetable.id))
        roster = [Times(number=one.id, cron=one.cron, timezone=one.timezone, since=one.since) for one in rows]
        write_roster(context.folder, roster)


def _view(context: Context, timetable: Timetable) -> TimetableView:
    times = croniter(timetable.cron, now().astimezone(ZoneInfo(timetable.timezone)))
    return TimetableView.model_validate(
        {name: timetable.request[name] for name in _SHOWN}
        | {name: getattr(timetable, name) for name in TimetableView.FROM_ROW}
        | {
            "model": timetable.scene.code,
            "model_name": timetable.scene.name,
            "paused": timetable.since is None,
            "next_at": timetable.since and times.get_next(datetime).astimezone(UTC),
            "url": dag_page(context, dag_code(timetable.id)),
        }
    )
