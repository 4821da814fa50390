"""Starting, stopping and reading a scene's monitor."""

import secrets
from contextlib import suppress

from noria_components.drift.records import Findings
from noria_components.tables.wording import require_columns
from noria_core.accounts.identity import Identity
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.base import now
from noria_core.database.tables import Alarm, Monitor, Scene, Window
from noria_core.errors import Conflict, NotFound, Refusal
from noria_core.paging import Page, Paging
from noria_pipelines.market.gateway import logging_of
from noria_pipelines.market.interfaces import read_manifest
from noria_pipelines.market.listings import get_served, live_folder
from noria_pipelines.messages import is_address
from noria_pipelines.monitoring import alarms, refusals, roster
from noria_pipelines.monitoring.records import Addresses, AlarmView, LookView, MonitorView, Watch, WindowView
from noria_pipelines.predictions.reading import flush_log, sensitive_columns
from noria_pipelines.predictions.switch import ensure_logging
from noria_pipelines.runs.airflow import DagRun
from noria_pipelines.scenes.lookup import get_scene


def monitor_of(context: Context, scene_id: int) -> Monitor | None:
    """None if it is off."""
    return context.first(context.select(Monitor).filter_by(scene_id=scene_id, active=True))


@needs(Permission.READ)
def describe_monitor(context: Context, name: str) -> MonitorView:
    scene = get_scene(context, name)
    monitor = _row(context, scene) or Monitor(active=False, watch={}, addresses=[])
    return MonitorView(
        **monitor.watch,
        model=scene.code,
        active=monitor.active,
        logging=logging_of(scene).sample > 0,
        addresses=len(monitor.addresses),
        looked_at=monitor.looked_at,
        failure=monitor.failure,
        alarms=tuple(map(_alarm_view, alarms.open_alarms(context, scene.id))),
        refused=refusals.lately(context, scene.id),
    )


@needs(Permission.PUBLISH)
def start_monitor(context: Context, name: str, watch: Watch) -> MonitorView:
    """One that is on takes the new settings."""
    scene = get_scene(context, name)
    manifest = read_manifest(live_folder(context, get_served(context, scene.code)))
    if manifest.get("capability"):
        raise Refusal(f'"{scene.code}" is a capability, which has no drift monitor. Its calls can be logged.')
    inputs = manifest["inputs"]
    require_columns("The model", [column["name"] for column in inputs], watch.ignore, "Ignore only inputs.")
    ensure_logging(context, scene.code)
    _change(context, scene, active=True, watch=watch.model_dump(mode="json"))
    context.audit("monitor.started", scene.code, **watch.model_dump(mode="json"))
    return describe_monitor(context, name)


@needs(Permission.PUBLISH)
def stop_monitor(context: Context, name: str) -> MonitorView:
    """Its alarms end. Its windows stay, and so does the log."""
    if monitor_of(context, (scene := get_scene(context, name)).id):
        _change(context, scene, active=False, failure=None)
        with alarms.lock(context, scene.id):
            alarms.settle(context, scene, None, {})
        context.audit("monitor.stopped", scene.code)
    return describe_monitor(context, name)


def set_addresses(identity: Identity, workspace: str, name: str, addresses: Addresses) -> MonitorView:
    context = identity.enter(workspace)
    identity.require_platform_admin()
    scene = get_scene(context, name)
    for number, url in enumerate(addresses.urls, 1):
        if not is_address(url):
            raise Refusal(f"Address {number} is not one Apprise URL, such as mailtos://user:password@host.")
    _change(context, scene, addresses=list(addresses.urls))
    context.audit("monitor.addressed", scene.code, addresses=len(addresses.urls))
    return describe_monitor(context, name)


@needs(Permission.TRAIN)
def start_look(context: Context, name: str) -> LookView:
    """Run the DAG for this scene, without waiting for its next time."""
    if not monitor_of(context, (scene := get_scene(context, name)).id):
        raise Conflict(f'The monitor of "{scene.code}" is off. Start it first.')
    flush_log(context.settings)
    run = f"look_{now():%Y%m%d_%H%M%S}_{secrets.token_hex(3)}"
    DagRun(context, run, roster.DAG_ID).start({"scene": scene.code})
    return describe_look(context, name, run)


@needs(Permission.READ)
def describe_look(context: Context, name: str, run: str) -> LookView:
    get_scene(context, name)
    found = DagRun(context, run, roster.DAG_ID)
    with suppress(NotFound):
        if run.isidentifier():
            return LookView(run=run, state=found.state(), url=found.page)
    raise NotFound("There is no such look in this workspace.")


@needs(Permission.READ)
def list_windows(context: Context, name: str, paging: Paging) -> Page[WindowView]:
    scene = get_scene(context, name)
    sensitive = sensitive_columns(context, scene.id)

    def view(window: Window) -> WindowView:
        fields = {field: getattr(window, field) for field in WindowView.model_fields}
        return WindowView(**fields | {"findings": Findings(**window.findings).masked(sensitive)})

    query = context.select(Window).filter_by(scene_id=scene.id).order_by(Window.id.desc())
    with context.reading() as session:
        return paging.of(session, query, view)


@needs(Permission.READ)
def list_alarms(context: Context, name: str, paging: Paging) -> Page[AlarmView]:
    query = context.select(Alarm).filter_by(scene_id=get_scene(context, name).id).order_by(Alarm.id.desc())
    with context.reading() as session:
        return paging.of(session, query, _alarm_view)


def tell_airflow(context: Context) -> None:
    """Also after a scene is deleted, which takes its monitor with it."""
    with context.lock("monitors"):
        count = len(context.all(context.select(Monitor).filter_by(active=True)))
        if count != (roster.read_count(context.folder) or 0):
            roster.write_count(context.folder, count)


def _row(context: Context, scene: Scene) -> Monitor | None:
    return context.first(context.select(Monitor).filter_by(scene_id=scene.id))


def _change(context: Context, scene: Scene, **values: object) -> None:
    with context.lock("monitors"):
        context.update(_row(context, scene) or context.add(Monitor(scene_id=scene.id)), **values)
    tell_airflow(context)


def _alarm_view(alarm: Alarm) -> AlarmView:
    return AlarmView.model_validate(alarm, from_attributes=True)
