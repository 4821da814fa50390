"""Alarms. Each is one episode, with one alert."""

from collections.abc import Mapping

from filelock import FileLock
from sqlalchemy import select

from noria_core.context import Context
from noria_core.database.base import now
from noria_core.database.tables import Alarm, Listing, Scene
from noria_core.database.tables.monitoring import AlarmKind
from noria_pipelines.monitoring.alerts import alert

_TITLES = {
    AlarmKind.DRIFT: "its traffic has drifted",
    AlarmKind.ACCURACY: "its accuracy has dropped",
    AlarmKind.CONTRACT: "its calls break the contract",
    AlarmKind.REFUSALS: "its calls are refused",
}


def open_alarms(context: Context, scene_id: int) -> list[Alarm]:
    """About the live version, the newest first."""
    live = select(Listing.live_version).filter_by(scene_id=scene_id).scalar_subquery()
    query = context.select(Alarm).filter_by(scene_id=scene_id, ended_at=None).where(Alarm.version == live)
    return context.all(query.order_by(Alarm.id.desc()))


def settle(context: Context, scene: Scene, version: int | None, reasons: Mapping[AlarmKind, str]) -> None:
    """Leave one alarm open for each reason, and no other. An alert that no address took is sent again."""
    going = {}
    for alarm in context.all(context.select(Alarm).filter_by(scene_id=scene.id, ended_at=None)):
        if alarm.version == version and alarm.kind in reasons:
            going[alarm.kind] = alarm
        else:
            context.update(alarm, ended_at=now())
    for kind, reason in reasons.items():
        alarm = going.get(kind) or context.add(
            Alarm(scene_id=scene.id, version=version, kind=kind, reason=reason)
        )
        title = f"{scene.name}, version {version}: {_TITLES[kind]}"
        if not alarm.told and alert(context, scene, title, alarm.reason):
            context.update(alarm, told=True)


def lock(context: Context, scene_id: int) -> FileLock:
    """Held while a scene's windows and alarms change."""
    return context.lock(f"monitor.{scene_id}")
