"""Routes for scenes. A code that a scene had before still leads to it."""

from typing import Annotated

from fastapi import APIRouter, Query

from noria.api.access import Caller
from noria_core.paging import Page
from noria_pipelines.scenes import catalogue, editing, removal
from noria_pipelines.scenes.records import NewScene, SceneChange, SceneDetail, SceneSearch, SceneView

router = APIRouter(prefix="/scenes", tags=["scenes"])


@router.get("")
def list_scenes(context: Caller, search: Annotated[SceneSearch, Query()]) -> Page[SceneView]:
    return catalogue.list_scenes(context, search)


@router.post("", status_code=201)
def create_scene(context: Caller, new: NewScene) -> SceneDetail:
    return editing.create_scene(context, new)


@router.get("/{name}")
def get_scene(context: Caller, name: str) -> SceneDetail:
    return catalogue.describe_scene(context, name)


@router.patch("/{name}")
def change_scene(context: Caller, name: str, change: SceneChange) -> SceneDetail:
    return editing.change_scene(context, name, change)


@router.delete("/{name}", status_code=204)
def delete_scene(context: Caller, name: str) -> None:
    """Stop its trainings, take its model off the market and out of the registry, and delete it."""
    removal.delete_scene(context, name)
