"""The pages of scenes."""

from fastapi import APIRouter, Response

from noria.portal.pages.visits import Member
from noria.portal.words import N_
from noria_core.accounts.permissions import Permission
from noria_core.states import ListingState
from noria_pipelines.market.listings import describe_listing
from noria_pipelines.runs.watching import TrainingSearch, list_trainings
from noria_pipelines.scenes import catalogue, editing, removal
from noria_pipelines.scenes.records import NewScene, SceneChange, SceneSearch

router = APIRouter()


@router.get("/scenes")
def scenes_page(visit: Member) -> Response:
    return visit.page(
        "scenes/list.html", found=catalogue.list_scenes(visit.context, visit.query(SceneSearch))
    )


@router.get("/new-scene")
def scene_wizard(visit: Member, kind: str = "") -> Response:
    visit.context.require(Permission.EDIT)
    return visit.page("scenes/wizard.html", kind=kind, scene=None)


@router.post("/new-scene")
def make_scene(visit: Member) -> Response:
    return visit.to(f"scenes/{editing.create_scene(visit.context, visit.filled(NewScene)).code}/ready")


@router.get("/scenes/{name}/ready")
def scene_wizard_end(visit: Member, name: str) -> Response:
    scene = catalogue.describe_scene(visit.context, name)
    return visit.page("scenes/wizard.html", kind=scene.kind, scene=scene)


@router.get("/scenes/{name}")
def scene_page(visit: Member, name: str) -> Response:
    scene = catalogue.describe_scene(visit.context, name)
    trainings = list_trainings(visit.context, visit.query(TrainingSearch, scene=scene.code))
    listing = describe_listing(visit.context, name) if scene.state is ListingState.PUBLISHED else None
    return visit.page("scenes/scene.html", scene=scene, found=trainings, listing=listing)


@router.post("/scenes/{name}")
def save_scene(visit: Member, name: str) -> Response:
    change = SceneChange.checked({field: visit.field(field).strip() for field in SceneChange.model_fields})
    return visit.to(f"scenes/{editing.change_scene(visit.context, name, change).code}", N_("Saved."))


@router.post("/scenes/{name}/delete")
def drop_scene(visit: Member, name: str) -> Response:
    removal.delete_scene(visit.context, name)
    return visit.to("scenes", N_("The scene is deleted."))
