"""Routes for a scene's monitor."""

from typing import Annotated

from fastapi import APIRouter, Query

from noria.api.access import Caller, Who
from noria_core.paging import Page, Paging
from noria_pipelines.monitoring import monitors
from noria_pipelines.monitoring.records import Addresses, AlarmView, LookView, MonitorView, Watch, WindowView

router = APIRouter(tags=["monitoring"], prefix="/scenes/{name}/monitor")


@router.get("")
def get_monitor(context: Caller, name: str) -> MonitorView:
    return monitors.describe_monitor(context, name)


@router.put("")
def start_monitor(context: Caller, name: str, watch: Watch) -> MonitorView:
    """It switches the prediction log on. A monitor that is on takes the new settings."""
    return monitors.start_monitor(context, name, watch)


@router.delete("")
def stop_monitor(context: Caller, name: str) -> MonitorView:
    """Its alarms end. Its windows stay, and so does the log."""
    return monitors.stop_monitor(context, name)


@router.put("/addresses")
def set_alert_addresses(identity: Who, workspace: str, name: str, addresses: Addresses) -> MonitorView:
    """For platform admins."""
    return monitors.set_addresses(identity, workspace, name, addresses)


@router.post("/looks", status_code=202)
def start_look(context: Caller, name: str) -> LookView:
    """Run the `monitor` DAG for this scene now. It returns at once."""
    return monitors.start_look(context, name)


@router.get("/looks/{run}")
def get_look(context: Caller, name: str, run: str) -> LookView:
    return monitors.describe_look(context, name, run)


@router.get("/windows")
def list_monitor_windows(context: Caller, name: str, paging: Annotated[Paging, Query()]) -> Page[WindowView]:
    """The newest first."""
    return monitors.list_windows(context, name, paging)


@router.get("/alarms")
def list_monitor_alarms(context: Caller, name: str, paging: Annotated[Paging, Query()]) -> Page[AlarmView]:
    return monitors.list_alarms(context, name, paging)
