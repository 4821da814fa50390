"""Routes for a scene's loop and its cycles."""

from typing import Annotated

from fastapi import APIRouter, Query

from noria.api.access import Caller
from noria_core.paging import Page, Paging
from noria_pipelines.loop import control
from noria_pipelines.loop.records import CycleView, LoopSettings, LoopView

router = APIRouter(tags=["loop"])


@router.get("/scenes/{name}/loop")
def get_loop(context: Caller, name: str) -> LoopView:
    return control.describe_loop(context, name)


@router.patch("/scenes/{name}/loop")
def change_loop(context: Caller, name: str, change: LoopSettings) -> LoopView:
    """A field that is left out stays as it is. It switches on the log and the monitor that it needs."""
    return control.change_loop(context, name, change)


@router.get("/scenes/{name}/loop/cycles")
def list_cycles(context: Caller, name: str, paging: Annotated[Paging, Query()]) -> Page[CycleView]:
    return control.list_cycles(context, name, paging)


@router.post("/scenes/{name}/loop/start")
def start_cycle(context: Caller, name: str) -> CycleView:
    """Say yes to the cycle that asks, or begin one now."""
    return control.start_cycle(context, name)


@router.post("/scenes/{name}/loop/stop")
def stop_cycle(context: Caller, name: str) -> CycleView:
    """Say no to the cycle that asks, or end the one under way."""
    return control.stop_cycle(context, name)
