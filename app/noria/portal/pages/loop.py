"""A scene's Loop page."""

from fastapi import APIRouter, Response

from noria.portal.pages.visits import Member
from noria.portal.words import N_
from noria_core.paging import Paging
from noria_pipelines.loop import control
from noria_pipelines.loop.records import LoopSettings
from noria_pipelines.scenes.catalogue import describe_scene

router = APIRouter()


@router.get("/scenes/{name}/loop")
def loop_page(visit: Member, name: str) -> Response:
    return visit.page(
        "scenes/loop.html",
        scene=describe_scene(visit.context, name),
        looping=control.describe_loop(visit.context, name),
        found=control.list_cycles(visit.context, name, visit.query(Paging)),
    )


@router.post("/scenes/{name}/loop")
def save_loop(visit: Member, name: str) -> Response:
    # The form holds every setting, so one that was emptied goes back to its default.
    settings = LoopSettings(**dict(visit.filled(LoopSettings, on=visit.fields("on"))))
    control.change_loop(visit.context, name, settings)
    return visit.to(f"scenes/{name}/loop", N_("The loop is saved."))


@router.post("/scenes/{name}/loop/start")
def begin_cycle(visit: Member, name: str) -> Response:
    control.start_cycle(visit.context, name)
    return visit.to(f"scenes/{name}/loop")


@router.post("/scenes/{name}/loop/stop")
def halt_cycle(visit: Member, name: str) -> Response:
    control.stop_cycle(visit.context, name)
    return visit.to(f"scenes/{name}/loop")
