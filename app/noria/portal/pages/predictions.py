"""The page of a scene's prediction log."""

from fastapi import APIRouter, Response

from noria.portal.pages.visits import Member
from noria.portal.words import N_
from noria_core.gateway.log.records import Logging
from noria_pipelines.predictions import switch, views
from noria_pipelines.predictions.records import PredictionSearch
from noria_pipelines.scenes.catalogue import describe_scene

router = APIRouter(prefix="/scenes/{name}/predictions")


@router.get("")
def predictions_page(visit: Member, name: str) -> Response:
    scene, log = describe_scene(visit.context, name), views.describe_log(visit.context, name)
    found = views.list_predictions(visit.context, name, visit.query(PredictionSearch))
    return visit.page("scenes/predictions.html", scene=scene, log=log, found=found)


@router.post("")
def save_logging(visit: Member, name: str) -> Response:
    switch.set_logging(visit.context, name, visit.filled(Logging))
    return visit.to(f"scenes/{name}/predictions", N_("Saved."))


@router.post("/clear")
def drop_predictions(visit: Member, name: str) -> Response:
    switch.clear_log(visit.context, name)
    return visit.to(f"scenes/{name}/predictions", N_("The log is empty."))
