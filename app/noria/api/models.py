"""Routes for models and their versions. A model is named by its scene's code."""

from typing import Annotated

from fastapi import APIRouter, Query

from noria.api.access import Caller, Number
from noria_core.paging import Page, Paging
from noria_pipelines.models import removal, versions
from noria_pipelines.runs.status import TrainingView
from noria_pipelines.scenes import catalogue
from noria_pipelines.scenes.records import SceneView

router = APIRouter(prefix="/models", tags=["models"])


@router.get("")
def list_models(context: Caller, search: Annotated[catalogue.ModelSearch, Query()]) -> Page[SceneView]:
    return catalogue.list_models(context, search)


@router.get("/{name}/versions")
def list_model_versions(context: Caller, name: str, paging: Annotated[Paging, Query()]) -> Page[TrainingView]:
    return versions.list_versions(context, name, paging)


@router.get("/{name}/versions/{version}")
def get_model_version(context: Caller, name: str, version: Number) -> versions.VersionDetail:
    return versions.describe_version(context, name, version)


@router.delete("/{name}/versions/{version}", status_code=204)
def delete_model_version(context: Caller, name: str, version: Number) -> None:
    removal.delete_version(context, name, version)
