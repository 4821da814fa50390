"""The pages of models and their versions."""

from fastapi import APIRouter, Response

from noria.api.access import Number
from noria.portal import drawings
from noria.portal.pages.visits import Member
from noria_components.training import differences
from noria_pipelines.models.versions import describe_version
from noria_pipelines.scenes.catalogue import ModelSearch, list_models

router = APIRouter(prefix="/models")


@router.get("")
def models_page(visit: Member) -> Response:
    return visit.page("models/list.html", found=list_models(visit.context, visit.query(ModelSearch)))


@router.get("/{name}/versions/{version}")
def version_page(visit: Member, name: str, version: Number) -> Response:
    described = describe_version(visit.context, name, version)
    return visit.page("models/version.html", version=described, drawings=drawings, differences=differences)
