"""The page of a scene's monitor."""

from fastapi import APIRouter, Response

from noria.portal.pages.visits import Member
from noria.portal.words import N_
from noria_core.paging import Paging
from noria_pipelines.monitoring import monitors
from noria_pipelines.monitoring.records import Addresses, Watch
from noria_pipelines.scenes.catalogue import describe_scene

router = APIRouter(prefix="/scenes/{name}/monitor")

_ALARMS = 10


@router.get("")
def monitor_page(visit: Member, name: str, window: int = 0) -> Response:
    scene = describe_scene(visit.context, name)
    found = monitors.list_windows(visit.context, name, visit.query(Paging))
    return visit.page(
        "monitoring/monitor.html",
        scene=scene,
        monitor=monitors.describe_monitor(visit.context, name),
        found=found,
        chosen=min(found.items, key=lambda one: one.id != window, default=None),
        alarms=monitors.list_alarms(visit.context, name, Paging(page_size=_ALARMS)).items,
    )


@router.post("")
def save_monitor(visit: Member, name: str) -> Response:
    monitor = monitors.start_monitor(visit.context, name, visit.filled(Watch, ignore=visit.lines("ignore")))
    return visit.to(f"scenes/{monitor.model}/monitor", N_("Saved."))


@router.post("/stop")
def end_monitor(visit: Member, name: str) -> Response:
    return visit.to(f"scenes/{monitors.stop_monitor(visit.context, name).model}/monitor", N_("Saved."))


@router.post("/addresses")
def save_alert_addresses(visit: Member, name: str) -> Response:
    addresses = visit.filled(Addresses, urls=visit.lines("urls"))
    monitor = monitors.set_addresses(visit.identity, visit.context.workspace, name, addresses)
    return visit.to(f"scenes/{monitor.model}/monitor", N_("Saved."))


@router.post("/look")
def make_look(visit: Member, name: str) -> Response:
    monitors.start_look(visit.context, name)
    return visit.to(f"scenes/{name}/monitor", N_("The monitor is looking."))
